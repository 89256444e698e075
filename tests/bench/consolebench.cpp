#include "consolebench.h"

#include "cli/await.h"
#include "cli/bench/brokertarget.h"
#include "cli/bench/workload.h"
#include "cli/table.h"
#include "median.h"

#include <iostream>

namespace laneway::bench {
namespace {

using namespace std::chrono_literals;

constexpr int consoleCount = 20;
constexpr double mostAddedPercent = 5;
/// What the desktop console's Overview page polls. The web console asks for history less often.
constexpr std::array polled{"/api/v1/ops/summary", "/api/v1/ops/findings",
                            "/api/v1/ops/history?range=15m"};
constexpr std::chrono::milliseconds pollInterval = 2s;

/// Consoles that poll, spread over the interval, for as long as the event loop runs.
class Consoles
{
public:
    Consoles(const Endpoint &endpoint, int count)
    {
        for (int console = 0; console < count; ++console) {
            for (const char *target : polled)
                m_polls.push_back(poll(endpoint, target, pollInterval * console / count));
        }
    }

    /// Must be awaited before this is destroyed. Fails if a request did.
    QCoro::Task<Result<>> close()
    {
        m_isOpen = false;
        for (QCoro::Task<> &task : m_polls)
            co_await task;
        co_return m_outcome;
    }

private:
    QCoro::Task<> poll(Endpoint endpoint, const char *target, std::chrono::milliseconds delay)
    {
        HttpConnection connection(std::move(endpoint));
        co_await Pause(delay);
        while (m_isOpen) {
            const Result<HttpReply> reply = co_await connection.send("GET", target);
            if (!reply)
                m_outcome = reply.error();
            else if (reply->status != 200)
                m_outcome = Error::internal(target + (" failed: " + reply->body));
            co_await Pause(pollInterval);
        }
    }

    std::vector<QCoro::Task<>> m_polls;
    Result<> m_outcome = Done{};
    bool m_isOpen = true;
};

/// Milliseconds of CPU a second that the broker and the database use together.
QCoro::Task<double> measureIdle(ServerProcesses processes, Timing timing)
{
    const auto used = [&] {
        return cpuSeconds(*processes.broker).value_or(0)
               + treeCpuSeconds(*processes.database).value_or(0);
    };
    co_await Pause(pollInterval + 1s);
    const double before = used();
    co_await Pause(std::chrono::milliseconds(std::int64_t(timing.seconds * 1000)));
    co_return (used() - before) * 1000 / timing.seconds;
}

struct Costs {
    std::vector<double> idleMs;
    std::vector<double> denseMicros;
    std::vector<double> denseRates;
};

Result<> runOnce(const LanewaydTarget::Options &options, const Timing &timing, int count,
                 Costs &costs)
{
    LanewaydTarget broker(options);
    if (Result<> started = broker.start(); !started)
        return started;
    Consoles consoles(broker.endpoint(), count);
    costs.idleMs.push_back(runToEnd(measureIdle(broker.processes(), timing)));
    BrokerTarget target(broker.endpoint(), broker.processes());
    const Result<Measurement> dense =
        runToEnd(runWorkload(target, *standardShape("dense"), timing));
    if (Result<> closed = runToEnd(consoles.close()); !closed)
        return closed;
    if (!dense)
        return dense.error();
    if (dense->violations.any())
        return Error::internal(describe(dense->violations));
    if (!dense->cpu.broker || !dense->cpu.database)
        return Error::internal("the CPU time of the broker or its database cannot be read");

    costs.denseMicros.push_back(*dense->cpu.broker + *dense->cpu.database);
    costs.denseRates.push_back(dense->rate());
    std::cerr << count << " consoles: " << formatNumber(costs.idleMs.back())
              << " ms of CPU a second idle, " << formatNumber(costs.denseMicros.back(), 2)
              << " µs a dense message\n";
    return Done{};
}

} // namespace

Result<std::string> measureConsoles(const LanewaydTarget::Options &broker, const Timing &timing,
                                    int rounds, const std::function<Result<>()> &tidy)
{
    Costs alone;
    Costs watched;
    for (int round = 1; round <= rounds; ++round) {
        for (const bool isWatched : {round % 2 == 0, round % 2 != 0}) {
            Result<> step = tidy();
            if (step)
                step = runOnce(broker, timing, isWatched ? consoleCount : 0,
                               isWatched ? watched : alone);
            if (!step)
                return step.error();
        }
    }

    const auto row = [&](const char *label, std::vector<double> Costs::*figure, int decimals) {
        return TableRow{label, formatNumber(median(alone.*figure), decimals),
                        formatNumber(median(watched.*figure), decimals)};
    };
    const double added = (median(watched.denseMicros) / median(alone.denseMicros) - 1) * 100;
    return formatTable({{"", "No console", std::to_string(consoleCount) + " consoles"},
                        row("Idle, ms of CPU a second", &Costs::idleMs, 0),
                        row("Dense, messages a second", &Costs::denseRates, 0),
                        row("Dense, µs of CPU a message", &Costs::denseMicros, 2)},
                       1)
           + "They add " + formatNumber(added, 1) + "% a message. The goal of under "
           + formatNumber(mostAddedPercent) + "% is "
           + (added < mostAddedPercent ? "met" : "MISSED") + ".\n";
}

} // namespace laneway::bench
