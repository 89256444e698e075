#include "engine/movers/courier.h"

#include "engine/push/pusher.h"

#include <algorithm>

namespace laneway {
namespace {

using namespace std::chrono_literals;

constexpr auto batchPatience = 250ms;
constexpr std::size_t mostLanes = 2000;
constexpr std::size_t mostCarriedBytes = std::size_t(64) << 20;

/// Whether the push itself was refused, rather than outrun by a peer or met by an outage.
bool isRefusal(const Error &error)
{
    return error.kind == Error::Kind::Invalid || error.kind == Error::Kind::Internal;
}

std::size_t bytesOf(const Load &load)
{
    std::size_t bytes = 0;
    for (const PartitionPush &push : load.pushes) {
        for (const SegmentPtr &segment : push.segments)
            bytes += segment->memoryBytes();
    }
    return bytes;
}

void countFirings(Meters &meters, std::int64_t timers, const PushOutcome &outcome)
{
    using enum Series::Family;
    if (timers == 0)
        return;
    if (outcome) {
        const std::int64_t duplicates = std::min<std::int64_t>(std::ssize(*outcome), timers);
        meters.tally({TimersFired, {"fired"}}, timers - duplicates);
        meters.tally({TimersFired, {"duplicate"}}, duplicates);
    } else if (outcome.error().kind == Error::Kind::NotFound) {
        meters.tally({TimersFired, {"stale"}}, timers);
    } else {
        const char *kind = isRefusal(outcome.error()) ? "permanent" : "transient";
        meters.tally({TimerFailures, {kind}}, timers);
    }
}

} // namespace

struct Courier::Batch {
    void end()
    {
        if (!std::exchange(isOver, true))
            over.finish({});
    }

    /// One more than its unfinished loads until all have been started.
    int unfinished = 1;
    bool isOver = false;
    Completion<Done> over;
};

QCoro::Task<> Courier::deliver(std::vector<Load> loads)
{
    const auto batch = std::make_shared<Batch>();
    for (Load &load : loads) {
        if (!m_busy.insert(load.lane).second)
            continue;
        ++batch->unfinished;
        m_context.background.add(carry(std::move(load), batch));
    }
    if (--batch->unfinished == 0)
        co_return;
    const Alarms::Id alarm = m_context.alarms.at(now() + batchPatience, [batch] { batch->end(); });
    co_await batch->over.wait();
    m_context.alarms.cancel(alarm);
}

bool Courier::isFull() const
{
    return m_busy.size() >= mostLanes || m_carriedBytes >= mostCarriedBytes;
}

QCoro::Task<> Courier::carry(Load load, std::shared_ptr<Batch> batch)
{
    const std::size_t bytes = bytesOf(load);
    m_carriedBytes += bytes;
    const Result<> pushed = co_await push(load);
    m_carriedBytes -= bytes;
    load.pushes.clear();

    const bool isAwaited = pushed && !batch->isOver;
    if (pushed) {
        const Timestamp time = wallClock();
        for (const Timestamp due : load.dueTimes)
            m_context.meters.time({Series::Family::TimerLateness}, time - std::min(due, time));
        m_failures.erase(load.lane);
        m_busy.erase(load.lane);
    }
    if (--batch->unfinished == 0)
        batch->end();
    if (!pushed) {
        if (!m_context.background.isStopping())
            co_await m_context.alarms.sleep(backoffFor(load.lane, pushed.error()));
        m_busy.erase(load.lane);
    }
    if (!isAwaited)
        onLaneFree();
}

QCoro::Task<Result<>> Courier::push(Load &load)
{
    for (PartitionPush &push : load.pushes) {
        const std::string queue = push.queue;
        std::vector<std::int64_t> timerIds;
        for (const SpentRow &spent : push.spends) {
            if (spent.table == SpentRow::Table::Timers)
                timerIds.push_back(spent.id);
        }
        const PushOutcome outcome = co_await m_pusher.push(load.tenant, push);
        countFirings(m_context.meters, std::ssize(timerIds), outcome);
        if (outcome)
            continue;

        const Error &error = outcome.error();
        if (isRefusal(error)) {
            qCWarning(logMovers).noquote() << "Messages for the queue" << queue.c_str()
                                           << "must wait:" << error.message.c_str();
            static_cast<void>(co_await m_context.backgroundPool.query(
                "SELECT laneway.fail_timers($1, $2, false)", timerIds, error.message));
        }
        co_return error;
    }
    if (!load.obstacle)
        co_return Done{};
    qCWarning(logMovers).noquote() << load.obstacle->message.c_str();
    co_return *load.obstacle;
}

std::chrono::milliseconds Courier::backoffFor(const std::string &lane, const Error &error)
{
    if (m_failures.size() > mostLanes)
        m_failures.clear();
    int &failures = m_failures[lane];
    const int factor = 1 << failures;
    failures = std::min(failures + 1, 6);
    return isRefusal(error) ? std::min<std::chrono::milliseconds>(1s * factor, 1min) : 5ms * factor;
}

} // namespace laneway
