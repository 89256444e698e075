#include "api/admin/admininput.h"
#include "api/admin/adminreply.h"
#include "api/admin/adminroutes.h"
#include "api/admin/auditentry.h"
#include "ops/deadletters.h"

namespace laneway {
namespace {

void writeDeadLetter(JsonWriter &json, const StoredMessage &message)
{
    writeMessage(json, message);
    json.field("messageId", message.id.toString()).field("errorMessage", message.error);
}

QCoro::Task<Result<Reply>> getDeadLetters(const Call &call)
{
    AdminParameters parameters(call);
    const DeadLetterFilter filter{.queue = parameters.name("queue"),
                                  .partition = parameters.name("partition"),
                                  .group = parameters.name("consumerGroup"),
                                  .failed = parameters.period(std::chrono::milliseconds(1))};
    const Paging paging = parameters.paging(100);
    if (!parameters)
        co_return parameters.error();
    const Result<Page<StoredMessage>> page =
        co_await listDeadLetters(accessOf(call), filter, paging);
    if (!page)
        co_return page.error();
    JsonWriter json = beginPage("messages", *page, paging, writeDeadLetter);
    co_return finishReply(json);
}

JsonWriter beginOutcome(bool isSuccess, const MessageAddress &address)
{
    JsonWriter json;
    json.beginObject().field("success", isSuccess);
    json.field("partitionId", address.partitionId.toString());
    json.field("transactionId", address.transactionId);
    return json;
}

Reply failureAt(const MessageAddress &address, const Error &error)
{
    JsonWriter json = beginOutcome(false, address);
    json.field("error", error.message);
    if (error.kind == Error::Kind::NotFound) {
        json.field("message", "No dead-letter row for this address. Only a dead letter can be "
                              "deleted or retried, and only once.");
    }
    Reply reply = Reply::failure(error);
    reply.body = json.endObject().take();
    return reply;
}

QCoro::Task<Result<Reply>> removeDeadLetters(const Call &call)
{
    Input input;
    const MessageAddress address = readAddress(input, call.arguments[0], call.arguments[1]);
    if (!input)
        co_return input.error();
    const std::string audit = auditEntry(
        call, {"deleteDeadLetter", "Delete the dead letter " + std::string(address.transactionId)});
    const Result<> deleted = co_await deleteDeadLetters(accessOf(call), address, audit);
    if (!deleted)
        co_return failureAt(address, deleted.error());
    JsonWriter json = beginOutcome(true, address);
    co_return finishReply(json.field("message", "Message deleted successfully"));
}

Reply replayReply(const MessageAddress &address, const Replay &replay)
{
    const std::string id = replay.id.toString();
    JsonWriter json = beginOutcome(true, address);
    json.field("queue", replay.queue).field("partition", replay.partition);
    json.field("dlqRowRemoved", true).key("consumerGroups").beginArray();
    for (const std::string &group : replay.groups)
        json.value(group);
    json.endArray().key("replayedAs").beginObject();
    json.field("index", 0).field("message_id", id).field("transaction_id", id);
    json.field("queueName", replay.queue).field("status", "queued").endObject();
    return finishReply(json);
}

/// The action is found here because the transaction id before it may hold unescaped slashes.
QCoro::Task<Result<Reply>> postRetry(const Call &call)
{
    constexpr std::string_view action = "/retry";
    std::string_view transactionId = call.arguments[1];
    if (!transactionId.ends_with(action) || call.request.path.back() != action.substr(1))
        co_return Reply::json(R"({"error":"Not Found","code":"no_such_route"})", 404);
    transactionId.remove_suffix(action.size());

    Input input;
    const MessageAddress address = readAddress(input, call.arguments[0], transactionId);
    if (!input)
        co_return input.error();
    const std::string audit = auditEntry(
        call, {"retryDeadLetter", "Retry the dead letter " + std::string(address.transactionId)});
    const Result<Replay> replay = co_await retryDeadLetters(accessOf(call), address, audit);
    co_return replay ? replayReply(address, *replay) : failureAt(address, replay.error());
}

} // namespace

void addDeadLetterRoutes(Routes &routes)
{
    using enum Access;
    routes.insert(
        routes.end(),
        {
            {"GET", "/api/v1/dlq", ReadOnly, getDeadLetters},
            {"DELETE", "/api/v1/messages/:partitionId/*transactionId", ReadWrite,
             removeDeadLetters},
            {"POST", "/api/v1/messages/:partitionId/*transactionIdAndAction", ReadWrite, postRetry},
        });
}

} // namespace laneway
