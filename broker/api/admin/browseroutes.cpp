#include "api/admin/admininput.h"
#include "api/admin/adminreply.h"
#include "api/admin/adminroutes.h"
#include "ops/messages.h"

namespace laneway {
namespace {

void writeBrowsed(JsonWriter &json, const StoredMessage &message)
{
    json.field("id", message.id.toString()).field("payload", RawJson{message.payload});
    writeMessage(json, message);
}

QCoro::Task<Result<Reply>> getMessages(const Call &call)
{
    AdminParameters parameters(call);
    const BrowseFilter filter{.queue = parameters.name("queue"),
                              .namespaceLabel = parameters.namespaceLabel(),
                              .taskLabel = parameters.name("task"),
                              .partition = parameters.name("partition"),
                              .status = parameters.name("status"),
                              .written = parameters.period(std::chrono::minutes(1))};
    const Paging paging = parameters.paging(200);
    if (!parameters)
        co_return parameters.error();
    const Result<MessagePage> page = co_await listMessages(accessOf(call), filter, paging);
    if (!page)
        co_return page.error();

    JsonWriter json = beginPage("messages", *page, paging, writeBrowsed);
    co_return finishReply(json.field("mode", RawJson{page->modeJson}));
}

QCoro::Task<Result<Reply>> getMessage(const Call &call)
{
    Input input;
    const MessageAddress address = readAddress(input, call.arguments[0], call.arguments[1]);
    if (!input)
        co_return input.error();
    const Result<StoredMessage> message = co_await findMessage(accessOf(call), address);
    if (!message)
        co_return message.error();

    JsonWriter json;
    writeBrowsed(json.beginObject(), *message);
    co_return finishReply(json.field("errorMessage", message->error));
}

} // namespace

void addBrowseRoutes(Routes &routes)
{
    using enum Access;
    routes.push_back({"GET", "/api/v1/messages", ReadOnly, getMessages});
    // Some SDKs do not escape a transaction id, so it may hold slashes.
    routes.push_back({"GET", "/api/v1/messages/:partitionId/*transactionId", ReadOnly, getMessage});
}

} // namespace laneway
