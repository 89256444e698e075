#include "cli/bench/replyreader.h"

#include "model/text.h"

#include <simdjson.h>

namespace laneway::bench {
namespace {

namespace ondemand = simdjson::ondemand;

/// Calls `read` with the document in `body`, and turns malformed JSON into an error.
template <typename Read>
Result<> readJson(const char *request, std::string &body, Read read)
{
    thread_local ondemand::parser parser;
    body.reserve(body.size() + simdjson::SIMDJSON_PADDING);
    try {
        ondemand::document document = parser.iterate(body.data(), body.size(), body.capacity());
        return read(document);
    } catch (const simdjson::simdjson_error &) {
        return Error::internal(std::string("the reply to ") + request
                               + " is not what a broker sends: " + clipped(body, 200));
    }
}

/// Checks a reply that is an array with one result for each item sent.
template <typename IsSuccess>
Result<> readResults(const char *request, std::string &body, std::size_t count, IsSuccess isSuccess)
{
    return readJson(request, body, [&](ondemand::document &document) -> Result<> {
        std::size_t results = 0;
        for (ondemand::object result : document.get_array()) {
            if (!isSuccess(result)) {
                result.reset();
                return Error::internal(std::string("the broker did not accept ") + request + ": "
                                       + clipped(trimmed(result.raw_json().value()), 300));
            }
            ++results;
        }
        if (results != count) {
            return Error::internal(std::string("the reply to ") + request + " has "
                                   + std::to_string(results) + " results for "
                                   + std::to_string(count) + " messages");
        }
        return Done{};
    });
}

Stamp readData(ondemand::value data)
{
    ondemand::object object;
    if (data.get_object().get(object) != simdjson::SUCCESS)
        return {};
    return readStampIfIntact(trimmed(object.raw_json().value()));
}

/// Returns the message's stamp, and appends its ack. The ids are copied still escaped.
Stamp readMessage(ondemand::object message, std::string &acks)
{
    Stamp stamp;
    acks += '{';
    for (ondemand::field field : message) {
        const ondemand::raw_json_string key = field.key();
        const auto copyIfNamed = [&](std::string_view name) {
            if (!key.unsafe_is_equal(name))
                return false;
            acks.append(1, '"').append(name).append("\":").append(field.value().raw_json_token());
            acks += ',';
            return true;
        };
        if (!copyIfNamed("transactionId") && !copyIfNamed("partitionId") && !copyIfNamed("leaseId")
            && key.unsafe_is_equal(std::string_view("data"))) {
            stamp = readData(field.value());
        }
    }
    acks += R"("status":"completed"})";
    return stamp;
}

} // namespace

Result<> readPushReply(std::string &body, std::size_t count)
{
    return readResults("a push", body, count, [](ondemand::object &result) {
        return result["status"].get_string().value() == "queued";
    });
}

Result<> readPopReply(std::string &body, std::vector<Stamp> &stamps, std::string &acks)
{
    return readJson("a pop", body, [&](ondemand::document &document) -> Result<> {
        bool isFirst = true;
        for (ondemand::object message : document["messages"].get_array()) {
            if (!std::exchange(isFirst, false))
                acks += ',';
            stamps.push_back(readMessage(message, acks));
        }
        return Done{};
    });
}

Result<> readAckReply(std::string &body, std::size_t count)
{
    return readResults("an ack", body, count, [](ondemand::object &result) {
        return result["success"].get_bool().value();
    });
}

} // namespace laneway::bench
