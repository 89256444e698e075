#include "laneway/client.h"

#include "access.h"
#include "calls.h"
#include "encoding.h"

#include <array>

namespace laneway::client {

using namespace detail;

namespace {

Entry entryOf(JsonValue row)
{
    return {std::string(row["key"].text()), Access::json(row["value"].raw()),
            row["version"].toInteger().value_or(0),
            row["expiresAt"].isAbsent() ? std::nullopt : std::optional(timeOf(row["expiresAt"]))};
}

} // namespace

Client::Client(std::string_view url) : Client(ClientOptions{.urls = {std::string(url)}}) {}

Client::Client(const ClientOptions &options) : m_transport(std::make_shared<Transport>(options)) {}

std::vector<std::string> Client::configure(std::string_view queue, const Json &options) const
{
    checkName(queue, "queue");
    require(options.isObject(), "a queue's options must be a JSON object");
    const Json body = Json::object({{"queue", queue}, {"mode", "merge"}, {"options", options}});
    const Reply reply = m_transport->call({"/api/v1/configure", body.text(), Repeat::Detected});
    std::vector<std::string> warnings;
    for (const JsonValue warning : reply["warnings"])
        warnings.emplace_back(warning.text());
    return warnings;
}

Receipt Client::push(const NewMessage &message) const
{
    const PushItem item(message);
    const std::variant<Receipt, Error> outcome = detail::push(*m_transport, std::array{&item})[0];
    if (const Error *error = std::get_if<Error>(&outcome))
        throw Error(*error);
    return std::get<Receipt>(outcome);
}

std::vector<Message> Client::pop(const Subscription &subscription) const
{
    checkSubscription(subscription);
    return detail::pop(*m_transport, subscription);
}

void Client::extendLease(const Message &message, std::chrono::seconds time) const
{
    if (!extend(*m_transport, openPlaceOf(message).claim->leaseId, time))
        throw Error(Error::Kind::LeaseLost, "the lease on " + message.queue + " has ended");
}

void Client::ack(const Message &message) const
{
    settle(*m_transport, message, {});
}

void Client::fail(const Message &message, std::string_view reason) const
{
    settle(*m_transport, message, {"failed", std::string(reason)});
}

void Client::retry(const Message &message, Duration delay) const
{
    settle(*m_transport, message, {.status = "retry", .delay = delay});
}

void Client::deadLetter(const Message &message, std::string_view reason) const
{
    settle(*m_transport, message, {"dlq", std::string(reason)});
}

std::optional<Entry> Client::get(std::string_view space, std::string_view key) const
{
    const Json operation = Json::object({{"op", "get"}, {"ns", space}, {"key", key}});
    const Reply reply = m_transport->call({"/api/v1/kv", Json::array({operation}).text()});
    const JsonValue result = resultsOf(reply["results"], 1)[0];
    return result["found"].toBool() == true ? std::optional(entryOf(result)) : std::nullopt;
}

std::vector<Entry> Client::list(std::string_view space, std::string_view prefix, std::size_t limit,
                                std::string_view after) const
{
    constexpr std::size_t pageSize = 500;
    std::vector<Entry> entries;
    while (entries.size() < limit) {
        const std::string_view last =
            entries.empty() ? after : std::string_view(entries.back().key);
        const Json operation =
            Json::object({{"op", "getPrefix"},
                          {"ns", space},
                          {"prefix", prefix},
                          {"after", last.empty() ? Json() : Json(last)},
                          {"limit", std::min(limit - entries.size(), pageSize)}});
        const Reply reply = m_transport->call({"/api/v1/kv", Json::array({operation}).text()});
        const JsonValue page = resultsOf(reply["results"], 1)[0];
        for (const JsonValue row : page["rows"])
            entries.push_back(entryOf(row));
        if (page["truncated"].toBool() != true || page["rows"].size() == 0)
            break;
    }
    return entries;
}

std::optional<PendingTimer> Client::findTimer(std::string_view queue, std::string_view key) const
{
    checkName(queue, "queue");
    checkName(key, "a timer's key");
    const Reply reply =
        m_transport->call({"/api/v1/timers/" + percentEncoded(queue) + '/' + percentEncoded(key)});
    if (reply["found"].toBool() != true)
        return std::nullopt;
    const std::string payload = Access::json(reply["payload"].raw()).asString();
    return PendingTimer{timeOf(reply["deliverAt"]), std::string(reply["partition"].text()),
                        Json::parse(fromBase64(payload))};
}

} // namespace laneway::client
