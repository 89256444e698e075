#include "cli/bench/workload.h"

#include "cli/await.h"
#include "cli/interrupt.h"

#include <QCoreApplication>

#include <deque>

namespace laneway::bench {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using std::chrono::milliseconds;
using std::chrono::nanoseconds;

/// The longest that anything sleeps before it looks whether the run has moved on.
constexpr milliseconds tick = 100ms;

nanoseconds now()
{
    return Clock::now().time_since_epoch();
}

nanoseconds toDuration(double seconds)
{
    return std::chrono::round<nanoseconds>(Seconds(seconds));
}

Pause pauseTowards(nanoseconds time)
{
    return Pause(std::clamp(std::chrono::ceil<milliseconds>(time - now()), 0ms, tick));
}

/// CPU seconds used so far.
struct CpuSample {
    explicit CpuSample(const ServerProcesses &processes)
        : broker(processes.broker ? cpuSeconds(*processes.broker) : std::nullopt),
          database(processes.database ? treeCpuSeconds(*processes.database) : std::nullopt),
          generator(cpuSeconds(int(QCoreApplication::applicationPid())))
    {
    }

    std::optional<double> broker;
    std::optional<double> database;
    std::optional<double> generator;
};

CpuPerMessage cpuPerMessage(const CpuSample &before, const CpuSample &after, std::uint64_t messages)
{
    const auto share = [&](std::optional<double> CpuSample::*member) -> std::optional<double> {
        if (!(before.*member) || !(after.*member) || messages == 0)
            return std::nullopt;
        return (*(after.*member) - *(before.*member)) * 1e6 / double(messages);
    };
    return {share(&CpuSample::broker), share(&CpuSample::database), share(&CpuSample::generator)};
}

/// The producers and consumers of one run, all on the calling thread.
class Workload
{
public:
    Workload(Target &target, Shape shape, Timing timing, ProgressHandler onProgress)
        : m_target(target),
          m_shape(std::move(shape)),
          m_timing(timing),
          m_onProgress(std::move(onProgress)),
          m_verifier(m_shape.partitions * m_shape.groups)
    {
    }

    QCoro::Task<Result<Measurement>> run();

private:
    /// Holds a producer until the backlog has room for its push, first come first served.
    struct Room {
        Workload &workload;

        [[nodiscard]] bool await_ready() const
        {
            return workload.m_heldProducers.empty() && workload.hasRoom();
        }
        void await_suspend(std::coroutine_handle<> producer) const
        {
            workload.m_heldProducers.push_back(producer);
        }
        void await_resume() const {}
    };

    QCoro::Task<> produce(int producer);
    QCoro::Task<> consume(int consumer);
    QCoro::Task<> spend(double seconds);
    QCoro::Task<> drain();

    [[nodiscard]] bool isProducing() const { return m_phase < Phase::Draining; }
    /// For each group, on average.
    [[nodiscard]] std::uint64_t backlog() const
    {
        const auto groups = std::uint64_t(m_shape.groups);
        return (m_verifier.sent() - m_acked + groups - 1) / groups;
    }
    /// Each group's view of a partition is verified as a partition of its own.
    [[nodiscard]] std::uint32_t viewOf(std::uint32_t partition, int group) const
    {
        return partition < std::uint32_t(m_shape.partitions)
                   ? partition * std::uint32_t(m_shape.groups) + std::uint32_t(group)
                   : Stamp().partition;
    }
    [[nodiscard]] bool hasRoom() const
    {
        return !isProducing()
               || backlog() + std::uint64_t(m_shape.pushBatch) <= std::uint64_t(m_shape.backlog);
    }

    void enter(Phase phase);
    void releaseProducers();
    bool check(const Result<> &result);
    void supervise();

    Target &m_target;
    const Shape m_shape;
    const Timing m_timing;
    const ProgressHandler m_onProgress;
    const nanoseconds m_startedAt = now();

    Phase m_phase = Phase::WarmingUp;
    Verifier m_verifier;
    Measurement m_measurement;
    std::optional<Error> m_error;
    std::deque<std::coroutine_handle<>> m_heldProducers;
    std::uint64_t m_acked = 0;
    nanoseconds m_reportedAt = m_startedAt;
    std::uint64_t m_ackedAtReport = 0;
};

QCoro::Task<Result<Measurement>> Workload::run()
{
    const ServerProcesses processes = m_target.processes();
    std::vector<QCoro::Task<>> workers;
    workers.reserve(std::size_t(m_shape.consumers) + std::size_t(m_shape.producers));
    for (int consumer = 0; consumer < m_shape.consumers; ++consumer)
        workers.push_back(consume(consumer));
    for (int producer = 0; producer < m_shape.producers; ++producer)
        workers.push_back(produce(producer));
    co_await spend(m_timing.warmUpSeconds);

    const CpuSample before(processes);
    const nanoseconds measuredFrom = now();
    enter(Phase::Measuring);
    co_await spend(m_timing.seconds);
    m_measurement.seconds = Seconds(now() - measuredFrom).count();
    m_measurement.cpu = cpuPerMessage(before, CpuSample(processes), m_measurement.acked);

    enter(Phase::Draining);
    co_await drain();
    enter(Phase::Stopped);
    for (QCoro::Task<> &worker : workers)
        co_await worker;

    if (m_error)
        co_return std::move(*m_error);
    m_measurement.verified = m_verifier.sent();
    m_measurement.violations = m_verifier.violations();
    if (!m_target.keepsOrder())
        m_measurement.violations.reordered = 0;
    co_return std::move(m_measurement);
}

// A producer owns the partitions that leave its number when divided by the number of producers,
// and waits for each push before the next. So a partition's sequence is its order of arrival.
QCoro::Task<> Workload::produce(int producer)
{
    int partition = producer;
    for (std::int64_t turn = producer; isProducing(); turn += m_shape.producers) {
        std::optional<nanoseconds> lateSince;
        if (m_shape.isPaced()) {
            const nanoseconds due =
                m_startedAt + toDuration(double(turn) * m_shape.pushBatch / m_shape.rate);
            // A push that the server held up counts from when it was due, or a stall would show
            // in only one message of each producer.
            if (now() > due || !hasRoom())
                lateSince = due;
            while (now() < due && isProducing())
                co_await pauseTowards(due);
        }
        Room room{*this};
        co_await room;
        if (!isProducing())
            break;

        const nanoseconds sentAt = lateSince.value_or(now());
        Stamp first{.partition = std::uint32_t(partition), .sentAtNs = sentAt.count()};
        for (int group = 0; group < m_shape.groups; ++group)
            first.sequence = m_verifier.send(viewOf(first.partition, group), m_shape.pushBatch);
        const Result<> pushed = co_await m_target.push(producer, first);
        if (check(pushed) && m_phase == Phase::Measuring) {
            m_measurement.pushed += std::uint64_t(m_shape.pushBatch);
            m_measurement.pushLatency.record(now() - sentAt);
        }

        partition += m_shape.producers;
        if (partition >= m_shape.partitions)
            partition = producer;
    }
}

QCoro::Task<> Workload::consume(int consumer)
{
    std::vector<Stamp> stamps;
    while (m_phase != Phase::Stopped) {
        stamps.clear();
        const Result<> popped = co_await m_target.pop(consumer, stamps);
        if (!check(popped) || stamps.empty())
            continue;

        const nanoseconds deliveredAt = now();
        std::uint64_t fresh = 0;
        for (Stamp stamp : stamps) {
            stamp.partition = viewOf(stamp.partition, consumer % m_shape.groups);
            if (!m_verifier.deliver(stamp))
                continue;
            ++fresh;
            if (m_phase == Phase::Measuring)
                m_measurement.deliveryLatency.record(deliveredAt - nanoseconds(stamp.sentAtNs));
        }

        const Result<> acked = co_await m_target.ack(consumer);
        if (!check(acked))
            continue;
        m_acked += fresh;
        if (m_phase == Phase::Measuring)
            m_measurement.acked += fresh;
        releaseProducers();
    }
}

QCoro::Task<> Workload::spend(double seconds)
{
    const nanoseconds end = now() + toDuration(seconds);
    const auto hasEnough = [this] {
        return m_timing.messages > 0 && m_measurement.acked >= m_timing.messages;
    };
    while (m_phase != Phase::Stopped && now() < end && !hasEnough()) {
        co_await pauseTowards(end);
        supervise();
    }
}

QCoro::Task<> Workload::drain()
{
    const nanoseconds patience = toDuration(m_timing.drainTimeoutSeconds);
    nanoseconds deadline = now() + patience;
    while (m_phase != Phase::Stopped && backlog() > 0 && now() < deadline) {
        const std::uint64_t ackedBefore = m_acked;
        co_await pauseTowards(deadline);
        supervise();
        if (m_acked > ackedBefore)
            deadline = now() + patience;
    }
}

/// Phases only move forward, so a failure's stop is final.
void Workload::enter(Phase phase)
{
    m_phase = std::max(m_phase, phase);
    releaseProducers();
}

void Workload::releaseProducers()
{
    // A producer takes its room before it next suspends.
    while (!m_heldProducers.empty() && hasRoom()) {
        const std::coroutine_handle<> producer = m_heldProducers.front();
        m_heldProducers.pop_front();
        producer.resume();
    }
}

/// Stops the run at the first error.
bool Workload::check(const Result<> &result)
{
    if (!result && !m_error) {
        m_error = result.error();
        enter(Phase::Stopped);
    }
    return bool(result);
}

void Workload::supervise()
{
    if (wasInterrupted())
        check(Error::internal("interrupted"));

    const nanoseconds time = now();
    if (!m_onProgress || m_phase == Phase::Stopped || time - m_reportedAt < 1s - tick / 2)
        return;
    m_onProgress({.phase = m_phase,
                  .elapsedSeconds = Seconds(time - m_startedAt).count(),
                  .rate = double(m_acked - m_ackedAtReport) / Seconds(time - m_reportedAt).count(),
                  .backlog = backlog()});
    m_reportedAt = time;
    m_ackedAtReport = m_acked;
}

} // namespace

QCoro::Task<Result<Measurement>> runWorkload(Target &target, Shape shape, Timing timing,
                                             ProgressHandler onProgress)
{
    const Result<> opened = co_await target.open(shape);
    if (!opened)
        co_return opened.error();

    Workload workload(target, shape, timing, std::move(onProgress));
    Result<Measurement> measurement = co_await workload.run();

    const Result<> closed = co_await target.close();
    if (!closed && !measurement)
        co_return Error::internal(measurement.error().message + "; " + closed.error().message);
    if (!closed)
        measurement->closeError = closed.error();
    co_return std::move(measurement);
}

} // namespace laneway::bench
