#include "api/admin/admininput.h"
#include "api/admin/adminreply.h"
#include "api/auth/tenancy.h"
#include "api/monitoring/monitoringroutes.h"
#include "engine/meters/meters.h"

namespace laneway {
namespace {

/// The parameters that these reports share, as a JSON object for SQL. Others are ignored.
Result<std::string> readFilter(const Call &call)
{
    AdminParameters parameters(call);
    JsonWriter json;
    json.beginObject()
        .field("queue", call.arguments.empty() ? parameters.name("queue")
                                               : parameters.nameArgument(0, "queue"))
        .field("namespace", parameters.namespaceLabel());
    for (const char *name : {"task", "interval"})
        json.field(name, parameters.name(name));
    for (const char *name : {"hostname", "workerId"})
        json.field(name, seesCell(call) ? parameters.name(name) : std::nullopt);

    const std::optional<Timestamp> from = parameters.time("from");
    const std::optional<Timestamp> to = parameters.time("to");
    if (from && to && *from > *to)
        parameters.refuse("from must not be after to");
    // Nothing is recorded before the epoch, and PostgreSQL reads no year zero.
    if (from)
        json.field("from", formatTime(std::max(*from, Timestamp()), Fraction::Micros));
    if (to)
        json.field("to", formatTime(std::max(*to, Timestamp()), Fraction::Micros));

    const Paging paging = parameters.paging(std::nullopt);
    json.field("limit", paging.limit).field("offset", paging.offset);
    if (!parameters)
        return parameters.error();
    return withScope(call, json.endObject().take());
}

QCoro::Task<Result<Reply>> answer(const Call &call, const char *sql)
{
    const Result<std::string> filter = readFilter(call);
    if (!filter)
        co_return filter.error();
    Statement statement(sql, call.tenant, *filter);
    co_return co_await replyWith(readReport(call.engine, std::move(statement), "Queue not found"));
}

} // namespace

void addAnalyticsRoutes(Routes &routes)
{
    const auto add = [&](std::string_view pattern, decltype(Route::handler) handler) {
        routes.push_back({"GET", pattern, Access::ReadOnly, handler});
    };
    add("/api/v1/status",
        [](const Call &call) { return answer(call, "SELECT laneway.status($1, $2::jsonb)"); });
    add("/api/v1/status/queues", [](const Call &call) {
        return answer(call, "SELECT laneway.status_queues($1, $2::jsonb)");
    });
    add("/api/v1/status/queues/:queue", [](const Call &call) {
        return answer(call, "SELECT laneway.status_queue($1, $2::jsonb)");
    });
    add("/api/v1/status/analytics", [](const Call &call) {
        return answer(call, "SELECT laneway.status_analytics($1, $2::jsonb)");
    });
    add("/api/v1/analytics/queue-lag", [](const Call &call) {
        return answer(call, "SELECT laneway.analytics_queue_lag($1, $2::jsonb)");
    });
    add("/api/v1/analytics/queue-ops", [](const Call &call) {
        return answer(call, "SELECT laneway.analytics_queue_ops($1, $2::jsonb)");
    });
    add("/api/v1/analytics/queue-parked-replicas", [](const Call &call) {
        return answer(call, "SELECT laneway.analytics_parked($1, $2::jsonb)");
    });
    add("/api/v1/analytics/retention", [](const Call &call) {
        return answer(call, "SELECT laneway.analytics_retention($1, $2::jsonb)");
    });
    add("/api/v1/analytics/worker-metrics", [](const Call &call) {
        return answer(call, "SELECT laneway.analytics_workers($1, $2::jsonb)");
    });
    add("/api/v1/analytics/system-metrics", [](const Call &call) {
        return answer(call, "SELECT laneway.analytics_system($1, $2::jsonb)");
    });
    add("/api/v1/analytics/postgres-stats", [](const Call &call) {
        return answer(call, "SELECT laneway.analytics_postgres($1, $2::jsonb)");
    });
}

} // namespace laneway
