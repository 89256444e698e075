#include "timerbench.h"

#include "cli/await.h"
#include "cli/bench/workload.h"
#include "cli/interrupt.h"
#include "cli/table.h"
#include "client/httpconnection.h"
#include "median.h"
#include "model/json.h"
#include "model/jsonwriter.h"
#include "model/timestamp.h"
#include "sqlconnection.h"

#include <algorithm>
#include <iostream>

namespace laneway::bench {
namespace {

using namespace std::chrono_literals;

constexpr int burstTimers = 100'000;
constexpr int burstPartitions = 1000;
constexpr int loneTimers = 50;
constexpr int pendingTimers = 1'000'000;
constexpr int opsPerCall = 250;
constexpr std::chrono::milliseconds farOff = 24h;

/// Schedules the timers numbered from `first`, each with 256 bytes of JSON, and gives the first
/// one's time.
QCoro::Task<Result<Timestamp>> schedule(HttpConnection &connection, int first, int count,
                                        std::chrono::milliseconds delay)
{
    const std::string payload = ('"' + QByteArray(254, 'x') + '"').toBase64().toStdString();
    JsonWriter json;
    json.beginArray();
    for (int number = first; number < first + count; ++number) {
        const std::string key = "t" + std::to_string(number);
        json.beginObject().field("op", "schedule").field("queue", "timed").field("timerKey", key);
        json.field("partition", "p" + std::to_string(number % burstPartitions)).field("txn", key);
        json.field("delayMs", delay.count()).field("payload", payload).endObject();
    }
    const std::string body = json.endArray().take();
    const Result<HttpReply> reply = co_await connection.send("POST", "/api/v1/timers", body);
    if (!reply)
        co_return reply.error();
    const Result<JsonDocument> results = JsonDocument::parse(reply->body);
    if (results && results->root()["results"].size() == std::size_t(count)) {
        if (const auto time = parseTime((*results->root()["results"].begin())["deliverAt"].text()))
            co_return Timestamp(*time);
    }
    co_return Error::internal("scheduling failed: " + reply->body.substr(0, 200));
}

/// Timers a second, from when all are due until the last is in its partition.
QCoro::Task<Result<double>> measureBurst(Endpoint endpoint, std::string connectionString)
{
    HttpConnection connection(endpoint);
    for (int first = 0; first < burstTimers; first += opsPerCall) {
        const Result<Timestamp> scheduled =
            co_await schedule(connection, first, opsPerCall, farOff);
        if (!scheduled)
            co_return scheduled.error();
    }

    // A delay counts from its own call, so only SQL can give them all one time.
    SqlConnection sql(connectionString);
    Result<Rows> rows = sql.run(R"(
        CREATE TEMPORARY TABLE burst AS SELECT now() + interval '5 s' AS due_at;
        UPDATE laneway.timers SET deliver_at = (TABLE burst))");
    const auto deadline = std::chrono::steady_clock::now() + 2min;
    while (rows && rows->affected() > 0) {
        if (wasInterrupted() || std::chrono::steady_clock::now() > deadline)
            co_return Error::internal("the timers did not all fire");
        co_await Pause(250ms);
        rows = sql.run("SELECT id FROM laneway.timers ORDER BY id DESC LIMIT 1");
    }
    if (rows) {
        rows = sql.run(R"(
            SELECT sum(end_offset - first_offset), min(created_at) >= (TABLE burst),
                   extract(epoch FROM max(created_at) - (TABLE burst))
            FROM laneway.segments)");
    }
    if (!rows)
        co_return rows.error();
    if (rows->text(0, 0) != std::to_string(burstTimers) || rows->text(0, 1) != "t")
        co_return Error::internal("the timers did not each fire once, after their time");
    co_return burstTimers / std::stod(std::string(rows->text(0, 2)));
}

/// Milliseconds from each timer's time until a waiting consumer has it, one timer after another.
QCoro::Task<Result<std::vector<double>>> measureLateness(Endpoint endpoint)
{
    HttpConnection connection(endpoint);
    std::vector<double> lateness;
    for (int number = 0; number < loneTimers; ++number) {
        // One in ten is far enough off to be found by the broker's idle polling.
        const auto delay = std::chrono::milliseconds(number % 10 == 9 ? 600 + 7 * number : number);
        const Result<Timestamp> due = co_await schedule(connection, number, 1, delay);
        if (!due)
            co_return due.error();
        const Result<HttpReply> reply = co_await connection.send(
            "GET", "/api/v1/pop/queue/timed?wait=true&timeout=5000&autoAck=true");
        const std::chrono::duration<double, std::milli> late =
            std::chrono::system_clock::now() - *due;
        if (!reply)
            co_return reply.error();
        if (reply->status != 200 || late < 0ms)
            co_return Error::internal("a timer was early, or did not fire");
        lateness.push_back(late.count());
    }
    co_return lateness;
}

/// A broker whose database holds many timers that are not due.
class BurdenedTarget : public LanewaydTarget
{
public:
    explicit BurdenedTarget(const Options &options)
        : LanewaydTarget(options), m_connectionString(options.connectionString)
    {
    }

    QCoro::Task<Result<>> open(Shape shape) override
    {
        const Result<> opened = co_await LanewaydTarget::open(shape);
        if (!opened)
            co_return opened;
        HttpConnection connection(endpoint());
        const Result<Timestamp> scheduled = co_await schedule(connection, 0, 1, farOff);
        if (!scheduled)
            co_return scheduled.error();

        const std::string copies = R"(
            INSERT INTO laneway.timers
                (tenant, queue, partition, timer_key, transaction_id, message_id, deliver_at, body)
            SELECT tenant, queue, partition, 't' || n, transaction_id, message_id,
                   deliver_at + n * interval '1 s', body
            FROM laneway.timers, generate_series(2, )"
                                   + std::to_string(pendingTimers) + ") n";
        SqlConnection sql(m_connectionString);
        for (const char *statement :
             {copies.c_str(), "VACUUM ANALYZE laneway.timers", "CHECKPOINT"}) {
            if (const Result<Rows> rows = sql.run(statement); !rows)
                co_return rows.error();
        }
        co_return Done{};
    }

private:
    std::string m_connectionString;
};

class TimerBench
{
public:
    TimerBench(const BenchDatabase &database, const LanewaydTarget::Options &broker,
               const Timing &timing)
        : m_database(database), m_broker(broker), m_timing(timing)
    {
    }

    Result<> runRound(int round);
    [[nodiscard]] std::string report() const;

private:
    /// Runs `measure` on the endpoint of a new broker with an empty database.
    template <typename T, typename Measure>
    Result<T> onNewBroker(Measure measure) const
    {
        LanewaydTarget broker(m_broker);
        Result<> step = m_database.reset();
        if (step)
            step = broker.start();
        return step ? runToEnd(measure(broker.endpoint())) : step.error();
    }
    Result<> runDense(bool isBurdened);

    const BenchDatabase &m_database;
    const LanewaydTarget::Options &m_broker;
    const Timing &m_timing;
    std::vector<double> m_firingRates;
    std::vector<double> m_lateness;
    std::vector<double> m_plainRates;
    std::vector<double> m_burdenedRates;
};

Result<> TimerBench::runRound(int round)
{
    const Result<double> rate = onNewBroker<double>(
        [this](const Endpoint &at) { return measureBurst(at, m_broker.connectionString); });
    if (!rate)
        return rate.error();
    m_firingRates.push_back(*rate);

    const auto lateness = onNewBroker<std::vector<double>>(measureLateness);
    if (!lateness)
        return lateness.error();
    m_lateness.insert(m_lateness.end(), lateness->begin(), lateness->end());

    const bool startsBurdened = round % 2 == 0;
    for (const bool isBurdened : {startsBurdened, !startsBurdened}) {
        if (Result<> ran = runDense(isBurdened); !ran)
            return ran;
    }
    std::cerr << "round " << round << ", timers: " << formatNumber(*rate) << " fired a second\n";
    return Done{};
}

Result<> TimerBench::runDense(bool isBurdened)
{
    if (Result<> reset = m_database.reset(); !reset)
        return reset;
    const std::unique_ptr<LanewaydTarget> target = isBurdened
                                                       ? std::make_unique<BurdenedTarget>(m_broker)
                                                       : std::make_unique<LanewaydTarget>(m_broker);
    const Result<Measurement> dense =
        runToEnd(runWorkload(*target, *standardShape("dense"), m_timing));
    if (!dense)
        return dense.error();
    if (dense->violations.any())
        return Error::internal(describe(dense->violations));
    (isBurdened ? m_burdenedRates : m_plainRates).push_back(dense->rate());
    return Done{};
}

std::string TimerBench::report() const
{
    const std::string burst = formatNumber(burstTimers) + " due at once in "
                              + formatNumber(burstPartitions) + " partitions";
    const std::string pending = "Dense with " + formatNumber(pendingTimers) + " pending";
    const std::string late = "Lateness at a consumer, idle broker";
    return formatTable(
        {{burst, "fired a second", formatNumber(median(m_firingRates))},
         {late, "median, ms", formatNumber(median(m_lateness), 1)},
         {"", "worst of " + std::to_string(m_lateness.size()) + ", ms",
          formatNumber(std::ranges::max(m_lateness), 1)},
         {"Dense with none pending", "messages a second", formatNumber(median(m_plainRates))},
         {pending, "messages a second", formatNumber(median(m_burdenedRates))},
         {"", "ratio", formatNumber(median(m_burdenedRates) / median(m_plainRates), 2)}},
        2);
}

} // namespace

Result<std::string> measureTimers(const BenchDatabase &database,
                                  const LanewaydTarget::Options &broker, const Timing &timing,
                                  int rounds)
{
    TimerBench bench(database, broker, timing);
    for (int round = 1; round <= rounds; ++round) {
        if (const Result<> ran = bench.runRound(round); !ran)
            return ran.error();
    }
    return bench.report();
}

} // namespace laneway::bench
