#include "api/control/controlroutes.h"

#include "api/admin/admininput.h"
#include "api/admin/adminreply.h"
#include "api/admin/auditentry.h"
#include "api/routes.h"
#include "ops/control.h"

namespace laneway {
namespace {

std::string pauseEntry(const Call &call, bool isPaused, NameFilter group, std::string_view queue,
                       NameFilter partition)
{
    return auditEntry(call, {isPaused ? "pause" : "resume",
                             (isPaused ? "Pause " : "Resume ") + scopeText(group, queue, partition),
                             queue, group});
}

template <bool IsPaused>
QCoro::Task<Result<Reply>> postQueuePause(const Call &call)
{
    Parameters parameters(call);
    const std::string_view queue = parameters.nameArgument(0, "queue");
    NameFilter partition;
    if (call.arguments.size() > 1)
        partition = parameters.nameArgument(1, "partition");
    if (!parameters)
        co_return parameters.error();
    const std::string audit = pauseEntry(call, IsPaused, std::nullopt, queue, partition);
    const Result<> changed = co_await pauseQueue(accessOf(call), queue, partition, IsPaused, audit);
    if (!changed)
        co_return changed.error();

    JsonWriter json;
    json.beginObject().field("success", true).field("queue", queue);
    if (partition)
        json.field("partition", *partition);
    co_return finishReply(json.field("paused", IsPaused));
}

CursorName readCursorName(Parameters &parameters)
{
    return {parameters.nameArgument(0, "group"), parameters.nameArgument(1, "queue"),
            parameters.nameArgument(2, "partition")};
}

JsonWriter beginOutcome(const CursorName &cursor)
{
    JsonWriter json;
    json.beginObject().field("success", true).field("consumerGroup", cursor.group);
    json.field("queue", cursor.queue).field("partition", cursor.partition);
    return json;
}

template <bool IsPaused>
QCoro::Task<Result<Reply>> postCursorPause(const Call &call)
{
    Parameters parameters(call);
    const CursorName cursor = readCursorName(parameters);
    if (!parameters)
        co_return parameters.error();
    const std::string audit =
        pauseEntry(call, IsPaused, cursor.group, cursor.queue, cursor.partition);
    const Result<> changed = co_await pauseCursor(accessOf(call), cursor, IsPaused, audit);
    if (!changed)
        co_return changed.error();
    JsonWriter json = beginOutcome(cursor);
    co_return finishReply(json.field("paused", IsPaused));
}

std::optional<ReleaseAction> releaseActionNamed(std::string_view word)
{
    if (word == "retry")
        return ReleaseAction::Retry;
    if (word == "deadLetter")
        return ReleaseAction::DeadLetter;
    if (word == "skip")
        return ReleaseAction::Skip;
    return std::nullopt;
}

QCoro::Task<Result<Reply>> postRelease(const Call &call)
{
    const Result<JsonDocument> body = parseOptionalBody(call);
    if (!body)
        co_return body.error();
    Parameters parameters(call);
    const CursorName cursor = readCursorName(parameters);
    Fields fields(parameters, body->root());
    const std::string_view word = fields.text("action").value_or("retry");
    const std::optional<ReleaseAction> action = releaseActionNamed(word);
    if (!action)
        fields.refuse("action", "must be retry, deadLetter or skip");
    if (!parameters)
        co_return parameters.error();

    const std::string audit = auditEntry(
        call, {"releaseHold",
               "Release the hold of " + scopeText(cursor.group, cursor.queue, cursor.partition)
                   + " with " + std::string(word),
               cursor.queue, cursor.group});
    const Result<bool> wasHeld = co_await releaseHold(accessOf(call), cursor, *action, audit);
    if (!wasHeld)
        co_return wasHeld.error();
    if (!*wasHeld)
        co_return Reply::failure(409, "The partition is not held for this group");
    JsonWriter json = beginOutcome(cursor);
    co_return finishReply(json.field("action", word));
}

} // namespace

void addControlRoutes(Routes &routes)
{
    using enum Access;
    routes.insert(
        routes.end(),
        {
            {"POST", "/api/v1/resources/queues/:queue/pause", Admin, postQueuePause<true>},
            {"POST", "/api/v1/resources/queues/:queue/resume", Admin, postQueuePause<false>},
            {"POST", "/api/v1/resources/queues/:queue/partitions/:partition/pause", Admin,
             postQueuePause<true>},
            {"POST", "/api/v1/resources/queues/:queue/partitions/:partition/resume", Admin,
             postQueuePause<false>},
            {"POST", "/api/v1/consumer-groups/:group/queues/:queue/partitions/:partition/pause",
             Admin, postCursorPause<true>},
            {"POST", "/api/v1/consumer-groups/:group/queues/:queue/partitions/:partition/resume",
             Admin, postCursorPause<false>},
            {"POST", "/api/v1/consumer-groups/:group/queues/:queue/partitions/:partition/release",
             Admin, postRelease},
        });
    addSettingsRoutes(routes);
}

} // namespace laneway
