#include "api/admin/admininput.h"
#include "api/admin/adminreply.h"
#include "api/admin/adminroutes.h"
#include "api/admin/auditentry.h"
#include "ops/queues.h"

namespace laneway {
namespace {

QCoro::Task<Result<Reply>> getQueues(const Call &call)
{
    AdminParameters parameters(call);
    const NameFilter namespaceLabel = parameters.namespaceLabel();
    const NameFilter taskLabel = parameters.name("task");
    const Paging paging = parameters.paging(std::nullopt);
    if (!parameters)
        co_return parameters.error();
    co_return co_await replyWith(listQueues(accessOf(call), namespaceLabel, taskLabel, paging));
}

QCoro::Task<Result<Reply>> getQueue(const Call &call)
{
    AdminParameters parameters(call);
    const std::string_view queue = parameters.nameArgument(0, "queue");
    const Paging paging = parameters.paging(std::nullopt);
    if (!parameters)
        co_return parameters.error();
    co_return co_await replyWith(describeQueue(accessOf(call), queue, paging));
}

QCoro::Task<Result<Reply>> getDepth(const Call &call)
{
    Parameters parameters(call);
    const std::string_view queue = parameters.nameArgument(0, "queue");
    const NameFilter group = parameters.name("group");
    if (!parameters)
        co_return parameters.error();
    co_return co_await replyWith(queueDepth(accessOf(call), queue, group));
}

QCoro::Task<Result<Reply>> removeQueue(const Call &call)
{
    Parameters parameters(call);
    const std::string_view queue = parameters.nameArgument(0, "queue");
    if (!parameters)
        co_return parameters.error();
    const std::string audit =
        auditEntry(call, {"deleteQueue", "Delete the queue " + std::string(queue), queue});
    const Result<bool> existed = co_await deleteQueue(accessOf(call), queue, audit);
    if (!existed)
        co_return existed.error();

    JsonWriter json;
    json.beginObject().field("deleted", *existed).field("queue", queue).field("existed", *existed);
    if (!*existed)
        json.field("message", "Queue not found, nothing was deleted");
    co_return finishReply(json);
}

template <LabelKind Kind>
QCoro::Task<Result<Reply>> getLabels(const Call &call)
{
    return replyWith(listLabels(accessOf(call), Kind));
}

QCoro::Task<Result<Reply>> getOverview(const Call &call)
{
    return replyWith(overview(accessOf(call)));
}

} // namespace

void addQueueRoutes(Routes &routes)
{
    using enum Access;
    routes.insert(
        routes.end(),
        {
            {"GET", "/api/v1/resources/queues", ReadOnly, getQueues},
            {"GET", "/api/v1/resources/queues/:queue", ReadOnly, getQueue},
            {"GET", "/api/v1/resources/queues/:queue/depth", ReadOnly, getDepth},
            {"DELETE", "/api/v1/resources/queues/:queue", Admin, removeQueue},
            {"GET", "/api/v1/resources/namespaces", ReadOnly, getLabels<LabelKind::Namespace>},
            {"GET", "/api/v1/resources/tasks", ReadOnly, getLabels<LabelKind::Task>},
            {"GET", "/api/v1/resources/overview", ReadOnly, getOverview},
        });
}

} // namespace laneway
