#include "engine/meters/recorder.h"

#include <QLoggingCategory>

namespace laneway {
namespace {

Q_LOGGING_CATEGORY(logMeters, "laneway.meters", QtInfoMsg)

using namespace std::chrono_literals;
using std::chrono::microseconds;

constexpr auto sampleInterval = 10s;

std::vector<std::int64_t> listOf(const Counts &counts)
{
    return {counts.values.begin(), counts.values.end()};
}

} // namespace

QCoro::Task<> Recorder::keepRecording()
{
    m_sampledAt = now();
    m_usage = ProcessUsage::read();
    Instant nextSample = now();
    while (!m_context.background.isStopping()) {
        // Just after a second ends, so that it is written whole and soon.
        const auto rest = std::chrono::ceil<std::chrono::milliseconds>(
            1s - wallClock().time_since_epoch() % 1s + 5ms);
        const Instant due = now() + rest;
        co_await m_context.alarms.sleep(rest);
        microseconds &lag = m_context.meters.vitals.eventLoopLag;
        lag += (std::max(std::chrono::floor<microseconds>(now() - due), 0us) - lag) / 8;

        co_await recordTraffic();
        if (now() >= nextSample && !m_context.background.isStopping()) {
            nextSample = now() + sampleInterval;
            co_await recordSample();
        }
    }
    co_await recordTraffic();
}

QCoro::Task<> Recorder::recordTraffic()
{
    Meters &meters = m_context.meters;
    const Meters::Traffic traffic = meters.takeTraffic();
    Records counted;
    for (const auto &[key, counts] : traffic) {
        const auto &[second, subject] = key;
        counted.add(second, subject.tenant, subject.queueId, subject.groupId, listOf(counts),
                    counts.longestWaitMs);
    }
    Records sightings;
    for (const Meters::Sighting &sighting : meters.takeSightings())
        sightings.add(sighting.groupId, sighting.worker, std::int64_t(sighting.age.count()));
    if (counted.size() + sightings.size() == 0)
        co_return;

    const Timestamp sentAt = wallClock();
    const Result<Rows> recorded = co_await m_context.backgroundPool.query(
        "SELECT laneway.record_traffic($1, $2), laneway.record_workers($3)", sentAt, counted,
        sightings);
    report(recorded);
    // What is in doubt is dropped, so that nothing counts twice.
    if (!recorded && recorded.error().kind != Error::Kind::InDoubt)
        meters.putBack(traffic);
}

QCoro::Task<> Recorder::recordSample()
{
    Meters &meters = m_context.meters;
    const ProcessUsage usage = ProcessUsage::read();
    const ProcessUsage earlier = std::exchange(m_usage, usage);
    const auto elapsed = std::chrono::ceil<microseconds>(now() - m_sampledAt);
    m_sampledAt = now();
    const Counts totals = meters.totals();
    Counts counts;
    std::ranges::transform(totals.values, m_totals.values, counts.values.begin(), std::minus());
    m_totals = totals;

    using enum Counter;
    const double seconds = std::max(std::chrono::duration<double>(elapsed).count(), 1.0);
    meters.vitals.requestsPerSecond = double(counts[PushRequests] + counts[PopRequests]
                                             + counts[AckRequests] + counts[Transactions])
                                      / seconds;
    meters.vitals.messagesPerSecond = double(counts[Pushed] + counts[Delivered]) / seconds;

    Records waiting;
    for (const auto &[queue, pops] : meters.waitingPops())
        waiting.add(queue.first, queue.second, pops);
    Statement record("SELECT * FROM laneway.record_sample($1, $2, $3, $4, $5, $6, $7, $8, $9)",
                     m_context.brokerId, m_context.options.name, std::int64_t(elapsed.count()),
                     std::int64_t((usage.userTime - earlier.userTime).count()),
                     std::int64_t((usage.systemTime - earlier.systemTime).count()),
                     usage.residentBytes, std::int64_t(meters.vitals.eventLoopLag.count()),
                     listOf(counts), waiting);
    const Result<Rows> recorded = co_await m_context.backgroundPool.run(std::move(record));
    report(recorded);
    meters.vitals.connections = recorded ? (*recorded)[0]["connections"].integer() : 0;
    meters.vitals.idleConnections = recorded ? (*recorded)[0]["idle_connections"].integer() : 0;
}

void Recorder::report(const Result<Rows> &result)
{
    // The journal's reader reports an outage.
    const bool isFault = !result && result.error().kind == Error::Kind::Internal;
    if (!isFault || m_lastFailure == result.error().message)
        return;
    m_lastFailure = result.error().message;
    qCWarning(logMeters) << "Cannot record what was counted:" << m_lastFailure.c_str();
}

} // namespace laneway
