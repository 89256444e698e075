#include "ops/queues.h"

namespace laneway {
namespace {

constexpr const char *noSuchQueue = "Queue not found";

} // namespace

Report listQueues(TenantAccess access, NameFilter namespaceLabel, NameFilter taskLabel,
                  Paging paging)
{
    return readReport(access.engine,
                      Statement("SELECT laneway.list_queues($1, $2, $3, $4, $5)", access.tenant,
                                namespaceLabel, taskLabel, paging.limit, paging.offset));
}

Report describeQueue(TenantAccess access, std::string_view queue, Paging paging)
{
    return readReport(access.engine,
                      Statement("SELECT laneway.describe_queue($1, $2, $3, $4)", access.tenant,
                                queue, paging.limit, paging.offset),
                      noSuchQueue);
}

Report queueDepth(TenantAccess access, std::string_view queue, NameFilter group)
{
    return readReport(
        access.engine,
        Statement("SELECT laneway.queue_depth($1, $2, $3)", access.tenant, queue, group),
        noSuchQueue);
}

Report listLabels(TenantAccess access, LabelKind kind)
{
    const std::string_view word = kind == LabelKind::Namespace ? "namespace" : "task";
    return readReport(access.engine,
                      Statement("SELECT laneway.list_labels($1, $2)", access.tenant, word));
}

Report overview(TenantAccess access)
{
    return readReport(access.engine, Statement("SELECT laneway.overview($1)", access.tenant));
}

QCoro::Task<Result<bool>> deleteQueue(TenantAccess access, std::string_view queue,
                                      std::string_view audit)
{
    const Result<Rows> rows = co_await applyChange(
        access.engine,
        Statement("SELECT *, laneway.audit_announced($3) FROM laneway.delete_queue($1, $2)",
                  access.tenant, queue, audit));
    if (!rows)
        co_return rows.error();
    co_return (*rows)[0][0].boolean();
}

} // namespace laneway
