#include "api/admin/admininput.h"
#include "api/admin/adminreply.h"
#include "api/admin/adminroutes.h"
#include "api/admin/auditentry.h"
#include "model/text.h"
#include "ops/groups.h"

namespace laneway {
namespace {

QCoro::Task<Result<Reply>> getGroups(const Call &call)
{
    return replyWith(listGroups(accessOf(call)));
}

QCoro::Task<Result<Reply>> getLagging(const Call &call)
{
    AdminParameters parameters(call);
    const std::int64_t minLagSeconds = parameters.count("minLagSeconds").value_or(3600);
    const Paging paging = parameters.paging(std::nullopt);
    if (!parameters)
        co_return parameters.error();
    co_return co_await replyWith(listLagging(accessOf(call), minLagSeconds, paging));
}

QCoro::Task<Result<Reply>> getGroup(const Call &call)
{
    Parameters parameters(call);
    const std::string_view group = parameters.nameArgument(0, "group");
    if (!parameters)
        co_return parameters.error();
    co_return co_await replyWith(describeGroup(accessOf(call), group));
}

QCoro::Task<Result<Reply>> postSubscription(const Call &call)
{
    const Result<JsonDocument> body = parseBody(call);
    if (!body)
        co_return body.error();
    Parameters parameters(call);
    const std::string_view group = parameters.nameArgument(0, "group");
    Fields fields(parameters, body->root());
    const std::optional<Timestamp> startAt = fields.time("subscriptionTimestamp");
    if (!parameters)
        co_return parameters.error();
    if (!startAt)
        co_return Error::invalid("subscriptionTimestamp is required");

    const std::string summary = "Start " + groupTitle(group) + " at "
                                + formatTime(*startAt, Fraction::Millis) + " in new partitions";
    const std::string audit = auditEntry(call, {"changeSubscription", summary, {}, group});
    const Result<std::int64_t> changed =
        co_await changeSubscriptions(accessOf(call), group, *startAt, audit);
    if (!changed)
        co_return changed.error();
    JsonWriter json;
    json.beginObject()
        .field("success", true)
        .field("consumerGroup", group)
        .field("newTimestamp", fields["subscriptionTimestamp"].text())
        .field("rowsUpdated", *changed)
        .field("note", "No cursor moved: the new time applies only to partitions made from now on. "
                       "Use seek to replay or skip messages.");
    co_return finishReply(json);
}

Result<Seek> parseSeek(const Call &call)
{
    Parameters parameters(call);
    Seek seek{parameters.nameArgument(0, "group"), parameters.nameArgument(1, "queue")};
    if (seek.group.empty())
        parameters.refuse("group must not be empty");
    if (call.arguments.size() > 2)
        seek.partition = parameters.nameArgument(2, "partition");

    if (!seek.partition || !trimmed(call.request.body).empty()) {
        const Result<JsonDocument> body = parseBody(call);
        if (!body)
            return body.error();
        Fields fields(parameters, body->root());
        if (!fields.flag("toEnd").value_or(false)) {
            seek.time = fields.time("timestamp");
            if (!seek.time)
                parameters.refuse("Must specify toEnd=true or a timestamp");
        }
    }
    if (!parameters)
        return parameters.error();
    return seek;
}

Reply seekReply(const Seek &seek, const SeekOutcome &outcome)
{
    const bool isFound = outcome.cursorsMoved > 0;
    JsonWriter json;
    json.beginObject().field("success", isFound);
    json.field("consumerGroup", seek.group).field("queueName", seek.queue);
    if (seek.partition)
        json.field("partitionName", *seek.partition).field("updated", isFound);
    else
        json.field("partitionsUpdated", outcome.cursorsMoved);
    if (!isFound) {
        json.field("error",
                   seek.partition ? "Partition not found" : "Queue not found or has no partitions");
        return finishReply(json, 404);
    }

    json.field("seekToEnd", !seek.time).key("targetTimestamp");
    if (seek.time)
        json.value(formatTime(*seek.time, Fraction::Millis));
    else
        json.value(nullptr);
    if (outcome.isNewGroup) {
        json.field("warning",
                   "This seek created the group, which had never read this queue. If its "
                   "name is a mistake, delete it: it holds up `pending` and the retention of "
                   "completed messages.");
    }
    return finishReply(json);
}

QCoro::Task<Result<Reply>> postSeek(const Call &call)
{
    const Result<Seek> seek = parseSeek(call);
    if (!seek)
        co_return seek.error();
    const std::string summary =
        "Seek " + scopeText(seek->group, seek->queue, seek->partition) + " to "
        + (seek->time ? formatTime(*seek->time, Fraction::Millis) : "the end");
    const std::string audit = auditEntry(call, {"seek", summary, seek->queue, seek->group});
    const Result<SeekOutcome> outcome = co_await seekGroup(accessOf(call), *seek, audit);
    if (!outcome)
        co_return outcome.error();
    co_return seekReply(*seek, *outcome);
}

QCoro::Task<Result<Reply>> removeGroup(const Call &call)
{
    Parameters parameters(call);
    const std::string_view group = parameters.nameArgument(0, "group");
    NameFilter queue;
    if (call.arguments.size() > 1)
        queue = parameters.nameArgument(1, "queue");
    const bool deletesMetadata = parameters.flag("deleteMetadata").value_or(true);
    if (!parameters)
        co_return parameters.error();

    const std::string summary = (deletesMetadata ? "Delete the group " : "Delete the cursors of ")
                                + scopeText(group, queue.value_or("every queue"));
    const std::string audit = auditEntry(call, {"deleteGroup", summary, queue, group});
    const Result<std::int64_t> cursors =
        co_await deleteGroup(accessOf(call), group, queue, !deletesMetadata, audit);
    if (!cursors)
        co_return cursors.error();
    JsonWriter json;
    json.beginObject().field("success", true).field("consumerGroup", group);
    if (queue)
        json.field("queueName", *queue);
    json.field("deletedPartitions", *cursors).field("metadataDeleted", deletesMetadata);
    co_return finishReply(json);
}

} // namespace

void addGroupRoutes(Routes &routes)
{
    using enum Access;
    routes.insert(
        routes.end(),
        {
            {"GET", "/api/v1/consumer-groups", ReadOnly, getGroups},
            {"GET", "/api/v1/consumer-groups/lagging", ReadOnly, getLagging},
            {"GET", "/api/v1/consumer-groups/:group", ReadOnly, getGroup},
            {"POST", "/api/v1/consumer-groups/:group/subscription", ReadWrite, postSubscription},
            {"POST", "/api/v1/consumer-groups/:group/queues/:queue/seek", ReadWrite, postSeek},
            {"POST", "/api/v1/consumer-groups/:group/queues/:queue/partitions/:partition/seek",
             ReadWrite, postSeek},
            {"DELETE", "/api/v1/consumer-groups/:group", Admin, removeGroup},
            {"DELETE", "/api/v1/consumer-groups/:group/queues/:queue", Admin, removeGroup},
        });
}

} // namespace laneway
