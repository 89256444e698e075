#include "api/admin/adminreply.h"
#include "api/monitoring/exposition.h"
#include "api/monitoring/monitoringroutes.h"
#include "engine/meters/meters.h"
#include "ops/spool/spool.h"

namespace laneway {
namespace {

using enum Counter;
using Family = Series::Family;

double secondsOf(std::chrono::duration<double> duration)
{
    return duration.count();
}

double uptimeOf(const Meters &meters)
{
    return secondsOf(std::chrono::floor<std::chrono::seconds>(wallClock() - meters.startedAt()));
}

QCoro::Task<Result<Reply>> metrics(const Call &call)
{
    const Meters::Reading reading = co_await call.engine.meters().read();
    const Counts &totals = reading.totals;
    const ProcessUsage usage = ProcessUsage::read();
    JsonWriter json;
    json.beginObject().field("uptime", std::int64_t(uptimeOf(call.engine.meters())));
    json.key("requests")
        .beginObject()
        .field("total", totals[PushRequests] + totals[PopRequests] + totals[AckRequests]
                            + totals[Transactions])
        .field("rate", reading.vitals.requestsPerSecond)
        .endObject();
    json.key("messages")
        .beginObject()
        .field("total", totals[Pushed] + totals[Delivered])
        .field("rate", reading.vitals.messagesPerSecond)
        .endObject();
    json.key("database")
        .beginObject()
        .field("poolSize", reading.vitals.connections)
        .field("idleConnections", reading.vitals.idleConnections)
        .field("waitingRequests", 0)
        .endObject();
    json.key("memory").beginObject().field("rss", usage.residentBytes.value_or(0));
    // Clients expect the fields of a JavaScript heap.
    for (const char *name : {"heapTotal", "heapUsed", "external", "arrayBuffers"})
        json.field(name, 0);
    json.endObject().key("cpu").beginObject().field("user", usage.userTime.count());
    co_return finishReply(json.field("system", usage.systemTime.count()).endObject());
}

void writeProcess(Exposition &out, const Meters &meters, const Meters::Reading &reading)
{
    const auto one = [&](std::string_view name, std::string_view help, auto value) {
        out.family(name, help).sample(double(value));
    };
    const Counts &totals = reading.totals;
    one("queen_process_push_requests_total", "Push requests.", totals[PushRequests]);
    one("queen_process_push_messages_total", "Messages stored.", totals[Pushed]);
    one("queen_process_pop_requests_total", "Pop requests.", totals[PopRequests]);
    one("queen_process_pop_messages_total", "Messages delivered.", totals[Delivered]);
    one("queen_process_ack_requests_total", "Ack requests.", totals[AckRequests]);
    one("queen_process_ack_messages_total", "Acks that took effect.",
        totals[Completed] + totals[Failed]);

    const ProcessUsage usage = ProcessUsage::read();
    if (usage.residentBytes)
        one("queen_process_resident_memory_bytes", "Resident memory.", *usage.residentBytes);
    one("laneway_process_cpu_seconds_total", "CPU time.",
        secondsOf(usage.userTime + usage.systemTime));
    one("queen_uptime_seconds", "Since the broker started.", uptimeOf(meters));
    out.family("laneway_build_info", "The broker's version.")
        .sample(1, {{"version", LANEWAY_VERSION}});

    const Vitals &vitals = reading.vitals;
    one("queen_event_loop_lag_avg_milliseconds", "How late the engine's timers ring.",
        double(vitals.eventLoopLag.count()) / 1000);
    one("queen_db_pool_size", "Open database connections.", vitals.connections);
    one("queen_db_pool_idle", "Idle database connections.", vitals.idleConnections);
    one("queen_db_pool_active", "Busy database connections.",
        vitals.connections - vitals.idleConnections);
    one("queen_timers_dlq_total", "Always 0: a timer is tried until it fires.", 0);

    out.family("queen_parked_long_polls", "Pops that wait on this broker.");
    for (const auto &[queue, pops] : reading.waitingPops) {
        const std::string tenant = queue.first.toString();
        Exposition::Labels labels{{"queue", queue.second}};
        if (queue.first != defaultTenant)
            labels.emplace_back("tenant", tenant);
        out.sample(double(pops), labels);
    }
}

struct Description {
    Family family;
    std::string_view name;
    std::string_view help;
    std::vector<std::string_view> labelNames;

    [[nodiscard]] Exposition::Labels labelsOf(const Series &series) const
    {
        Exposition::Labels labels;
        for (const std::string_view label : labelNames)
            labels.emplace_back(label, series.labels.at(labels.size()));
        return labels;
    }
};

void writeTallies(Exposition &out, const Meters::Reading &reading)
{
    static const std::vector<Description> descriptions{
        {Family::KvOps, "queen_kv_ops_total", "Key/value operations.", {"op", "result"}},
        {Family::KvBytes, "queen_kv_bytes_total", "Bytes of key/value calls.", {"dir"}},
        {Family::KvReadsRejected, "queen_kv_read_rejected_total", "Reads refused.", {"reason"}},
        {Family::TimersFired, "queen_timers_fired_total", "Timers fired.", {"result"}},
        {Family::TimerFailures, "queen_timers_fire_failures_total", "Failed firings.", {"class"}},
        {Family::TimersRejected,
         "queen_timers_schedule_rejected_total",
         "Calls refused.",
         {"reason"}}};
    for (const Description &description : descriptions) {
        out.family(description.name, description.help);
        for (const auto &[series, count] : reading.tallies) {
            if (series.family == description.family)
                out.sample(double(count), description.labelsOf(series));
        }
    }
}

void writeHistograms(Exposition &out, const Meters::Reading &reading)
{
    static const std::vector<Description> descriptions{
        {Family::Operation, "laneway_operation_duration_seconds", "In the engine.", {"operation"}},
        {Family::DeliveryWait, "laneway_delivery_wait_seconds", "From push to delivery."},
        {Family::KvDuration, "laneway_kv_duration_seconds", "Key/value operations.", {"op"}},
        {Family::TimerLateness, "laneway_timer_lateness_seconds", "From due to stored."}};
    for (const Description &description : descriptions) {
        out.histogramFamily(description.name, description.help);
        for (const auto &[series, latencies] : reading.latencies) {
            if (series.family == description.family)
                out.histogram(latencies, description.labelsOf(series));
        }
    }
}

/// The median and one higher quantile, in units of which `perSecond` make a second.
void writeQuantiles(Exposition &out, const Meters::Reading &reading, const Description &description,
                    double higher, double perSecond)
{
    out.family(description.name, description.help);
    for (const auto &[series, latencies] : reading.latencies) {
        if (series.family != description.family)
            continue;
        for (const double share : {0.5, higher}) {
            const std::string quantile = decimalText(share);
            Exposition::Labels labels = description.labelsOf(series);
            labels.emplace_back("quantile", quantile);
            out.sample(latencies.quantile(share) * perSecond, labels);
        }
    }
}

void writeStored(Exposition &out, const Rows &rows)
{
    for (const Rows::Row row : rows) {
        if (row["family"].text() != out.currentFamily())
            out.family(row["family"].text(), row["help"].text());
        const std::vector<Field> words = row["labels"].elements();
        Exposition::Labels labels;
        for (std::size_t i = 0; i + 1 < words.size(); i += 2)
            labels.emplace_back(words[i].text(), words[i + 1].text());
        out.sample(row["value"].text(), labels);
    }
}

void writeSpool(Exposition &out, const SpoolStatus &spool)
{
    out.family("queen_maintenance_mode_enabled", "Whether pushes are in maintenance.")
        .sample(spool.isMaintenance ? 1 : 0);
    out.family("queen_file_buffer_pending", "Messages in this broker's spool.")
        .sample(double(spool.messages));
    out.family("queen_file_buffer_failed", "Spooled pushes that could not be replayed.")
        .sample(double(spool.unreplayable));
    out.family("laneway_spool_bytes", "The size of this broker's spool.")
        .sample(double(spool.bytes));
}

Reply render(const Meters &meters, const Meters::Reading &reading, const SpoolStatus &spool,
             const Result<Rows> &stored)
{
    Exposition out;
    writeProcess(out, meters, reading);
    writeSpool(out, spool);
    for (const char *name : {"laneway_database_up", "queen_file_buffer_db_healthy"})
        out.family(name, "Whether this broker reaches the database.").sample(stored ? 1 : 0);
    writeTallies(out, reading);
    writeHistograms(out, reading);
    writeQuantiles(
        out, reading,
        {Family::KvDuration, "queen_kv_op_duration_milliseconds", "Since the start.", {"op"}}, 0.99,
        1000);
    writeQuantiles(out, reading,
                   {Family::TimerLateness, "queen_timers_fire_lag_seconds", "Since the start."},
                   0.95, 1);
    if (stored)
        writeStored(out, *stored);
    return {.body = out.take(),
            .contentType = "text/plain; version=0.0.4; charset=utf-8",
            .headers = {{"Cache-Control", "no-cache"}}};
}

QCoro::Task<Result<Reply>> prometheus(const Call &call)
{
    Meters &meters = call.engine.meters();
    Result<Rows> stored = Error::unavailable("the database is away");
    if (meters.database().isUp)
        stored = co_await call.engine.adminPool().query("SELECT * FROM laneway.metric_series()");
    if (!stored && stored.error().kind == Error::Kind::Internal)
        co_return stored.error();
    const Meters::Reading reading = co_await meters.read();
    co_return render(meters, reading, call.ops.service<Spool>().status(), stored);
}

} // namespace

void addMetricsRoutes(Routes &routes)
{
    routes.push_back({"GET", "/metrics", Access::Public, metrics});
    routes.push_back({"GET", "/metrics/prometheus", Access::Public, prometheus});
}

} // namespace laneway
