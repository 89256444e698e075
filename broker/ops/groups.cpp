#include "ops/groups.h"

namespace laneway {
namespace {

QCoro::Task<Result<std::int64_t>> countChanged(Engine &engine, Statement statement)
{
    const Result<Rows> rows = co_await applyChange(engine, std::move(statement));
    if (!rows)
        co_return rows.error();
    co_return (*rows)[0][0].integer();
}

} // namespace

Report listGroups(TenantAccess access)
{
    return readReport(access.engine, Statement("SELECT laneway.list_groups($1)", access.tenant));
}

Report listLagging(TenantAccess access, std::int64_t minLagSeconds, Paging paging)
{
    return readReport(access.engine,
                      Statement("SELECT laneway.list_lagging($1, $2, $3, $4)", access.tenant,
                                minLagSeconds, paging.limit, paging.offset));
}

Report describeGroup(TenantAccess access, std::string_view group)
{
    return readReport(access.engine,
                      Statement("SELECT laneway.describe_group($1, $2)", access.tenant, group));
}

QCoro::Task<Result<SeekOutcome>> seekGroup(TenantAccess access, Seek seek, std::string_view audit)
{
    const Result<Rows> rows = co_await applyChange(
        access.engine,
        Statement("SELECT *, laneway.audit_announced($6) FROM laneway.seek($1, $2, $3, $4, $5)",
                  access.tenant, seek.group, seek.queue, seek.partition, seek.time, audit));
    if (!rows)
        co_return rows.error();
    const Rows::Row row = (*rows)[0];
    co_return SeekOutcome{row["moved"].integer(), row["is_new_group"].boolean()};
}

QCoro::Task<Result<std::int64_t>> changeSubscriptions(TenantAccess access, std::string_view group,
                                                      Timestamp startAt, std::string_view audit)
{
    return countChanged(
        access.engine,
        Statement(
            "SELECT *, laneway.audit_announced($4) FROM laneway.change_subscriptions($1, $2, $3)",
            access.tenant, group, startAt, audit));
}

QCoro::Task<Result<std::int64_t>> deleteGroup(TenantAccess access, std::string_view group,
                                              NameFilter queue, bool keepsSubscription,
                                              std::string_view audit)
{
    return countChanged(
        access.engine,
        Statement("SELECT *, laneway.audit_announced($5) FROM laneway.delete_group($1, $2, $3, $4)",
                  access.tenant, group, queue, keepsSubscription, audit));
}

} // namespace laneway
