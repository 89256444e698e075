#include "ops/traces.h"

#include "model/jsonwriter.h"

namespace laneway {
namespace {

QCoro::Task<Result<Page<Trace>>> readTraces(TenantAccess access, NameFilter name,
                                            MessageAddress address, Paging paging)
{
    const IdHash hash = IdHash::of(address.transactionId);
    const Bytes hashBytes{hash.view()};
    const Result<Rows> rows = co_await access.engine.adminPool().query(
        "SELECT * FROM laneway.list_traces($1, $2, $3, $4, $5, $6, $7)", access.tenant, name,
        address.partitionId, hashBytes, paging.limit, paging.offset, pageBytes);
    if (!rows)
        co_return rows.error();

    Page<Trace> page;
    page.total = (*rows)[0]["total"].integer();
    for (const Rows::Row row : *rows) {
        if (row["data"].isNull())
            break;
        page.items.push_back({std::string(row["transaction_id"].text()),
                              std::string(row["event_type"].text()),
                              std::string(row["data"].text()), minified(row["facts"].text())});
    }
    page.isTruncated = endsEarly(page.items.size(), page.total, paging);
    co_return page;
}

} // namespace

QCoro::Task<Result<Uuid>> recordTrace(TenantAccess access, const NewTrace &trace)
{
    const MessageAddress &address = trace.address;
    const IdHash hash = IdHash::of(address.transactionId);
    Statement statement("SELECT laneway.record_trace($1, $2, $3, $4, $5, $6, $7, $8, $9)",
                        access.tenant, address.partitionId,
                        access.engine.partitionIds().toKey(address.partitionId),
                        Bytes{address.transactionId}, Bytes{hash.view()}, trace.group,
                        Bytes{trace.eventType}, trace.names, trace.data);
    const Result<Rows> rows = co_await access.engine.adminPool().run(std::move(statement));
    if (!rows)
        co_return rows.error();
    co_return (*rows)[0][0].uuid();
}

QCoro::Task<Result<Page<Trace>>> tracesAt(TenantAccess access, MessageAddress address,
                                          Paging paging)
{
    return readTraces(access, std::nullopt, address, paging);
}

QCoro::Task<Result<Page<Trace>>> tracesNamed(TenantAccess access, std::string_view name,
                                             Paging paging)
{
    return readTraces(access, name, {}, paging);
}

Report listTraceNames(TenantAccess access, Paging paging)
{
    return readReport(access.engine, Statement("SELECT laneway.list_trace_names($1, $2, $3)",
                                               access.tenant, paging.limit, paging.offset));
}

} // namespace laneway
