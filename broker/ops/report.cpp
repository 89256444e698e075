#include "ops/report.h"

#include "model/jsonwriter.h"

#include <algorithm>

namespace laneway {

bool endsEarly(std::size_t count, std::int64_t total, const Paging &paging)
{
    return std::int64_t(count) < std::min(total - paging.offset, paging.limit.value_or(total));
}

Report readReport(Engine &engine, Statement statement, const char *missing)
{
    const Result<Rows> rows = co_await engine.adminPool().run(std::move(statement));
    if (!rows)
        co_return rows.error();
    const Field report = (*rows)[0][0];
    if (report.isNull())
        co_return Error::notFound(missing);
    co_return minified(report.text());
}

QCoro::Task<Result<Rows>> applyChange(Engine &engine, Statement statement)
{
    Result<Rows> rows = co_await engine.adminPool().run(std::move(statement));
    // The change is committed even if catching up fails, and the journal will still bring it.
    if (rows)
        std::ignore = co_await engine.catchUp();
    co_return rows;
}

} // namespace laneway
