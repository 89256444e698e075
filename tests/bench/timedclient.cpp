#include "timedclient.h"

#include "cli/await.h"
#include "cli/interrupt.h"
#include "model/json.h"
#include "model/text.h"

namespace laneway::bench {

std::string TimedClient::Answer::at(std::initializer_list<std::string_view> path) const
{
    const Result<JsonDocument> document = JsonDocument::parse(body);
    if (!document)
        return {};
    JsonValue value = document->root();
    for (const std::string_view name : path) {
        if (value.isArray())
            value = value.size() > 0 ? *value.begin() : JsonValue();
        value = value[name];
    }
    return value.isAbsent() ? "" : std::string(value.isString() ? value.text() : value.raw());
}

Result<TimedClient::Answer> TimedClient::call(const char *method, const std::string &target,
                                              const std::string &body)
{
    if (wasInterrupted())
        return Error::internal("interrupted");
    const auto sentAt = std::chrono::steady_clock::now();
    Result<HttpReply> reply =
        runToEnd(m_connection.send(method, target, body, std::chrono::minutes(2)));
    const std::chrono::duration<double, std::milli> taken =
        std::chrono::steady_clock::now() - sentAt;
    if (!reply)
        return reply.error();
    if (reply->status / 100 != 2) {
        return Error::internal(target + " failed with status " + std::to_string(reply->status)
                               + ": " + clipped(reply->body, 200));
    }
    return Answer{std::move(reply->body), taken.count()};
}

} // namespace laneway::bench
