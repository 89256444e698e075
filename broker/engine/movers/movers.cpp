#include "engine/movers/movers.h"

#include "engine/movers/sources.h"

#include <algorithm>

namespace laneway {

Q_LOGGING_CATEGORY(logMovers, "laneway.movers", QtInfoMsg)

namespace {

using namespace std::chrono_literals;

constexpr auto longestRest = Movers::noticeTime / 2;
/// Lets a trickle of work gather into batches.
constexpr auto shortestRest = 5ms;
/// How soon a broker takes over from one that died with the turn.
constexpr auto restWithoutTurn = 40ms;

} // namespace

Movers::Movers(Context &context, Pusher &pusher)
    : m_context(context), m_connection(context.database), m_courier(context, pusher)
{
    m_connection.onNotify = [this](std::string_view) { lookWithin(0ms); };
    m_courier.onLaneFree = [this] { lookWithin(0ms); };
}

void Movers::start()
{
    m_context.background.add(keepLooking());
}

void Movers::expectDue(std::chrono::milliseconds delay)
{
    if (delay > noticeTime)
        return;
    m_wantsRing = true;
    lookWithin(0ms);
}

QCoro::Task<> Movers::keepLooking()
{
    while (!m_context.background.isStopping()) {
        m_lookedAt = now();
        m_nextLook = m_lookedAt + longestRest;
        Result<> result = co_await connect();
        if (result)
            result = co_await look();
        report(result);
        if (!m_context.background.isStopping())
            co_await rest();
    }
    m_connection.close();
}

QCoro::Task<Result<>> Movers::connect()
{
    if (m_connection.isOpen())
        co_return Done{};
    Result<> step = co_await m_connection.open();
    // Whatever this session writes would be written again if a crash lost it.
    if (step)
        step = co_await m_connection.runScript("SET synchronous_commit = off; LISTEN laneway_due");
    if (step)
        co_return step;
    m_connection.close();
    co_return Error::unavailable(step.error().message);
}

QCoro::Task<Result<>> Movers::look()
{
    if (m_courier.isFull())
        co_return Done{};
    const Result<Rows> rows = co_await m_connection.run(
        Statement("SELECT * FROM laneway.find_due($1, $2)", std::exchange(m_wantsRing, false),
                  m_courier.busyLanes()));
    if (!rows)
        co_return rows.error();
    const Rows::Row due = (*rows)[0];

    // Applications ring no bell, so an inbox that is in use is watched more closely.
    if (due["inbox"].boolean())
        m_inboxUsedAt = now();
    const auto inboxQuiet = std::chrono::ceil<std::chrono::microseconds>(now() - m_inboxUsedAt);
    lookWithin(restWithoutTurn / 2 + inboxQuiet / 4);
    if (!due["wait_us"].isNull())
        lookWithin(std::chrono::microseconds(due["wait_us"].integer()));

    Result<> outcome = Done{};
    for (const Source &source : sources) {
        if (!due[source.name].boolean())
            continue;
        if (!due["has_turn"].boolean()) {
            lookWithin(restWithoutTurn);
            break;
        }
        Result<std::vector<Load>> loads = co_await source.read(m_connection, m_courier.busyLanes());
        if (!loads) {
            outcome = loads.error();
            continue;
        }
        co_await m_courier.deliver(std::move(*loads));
        lookWithin(0ms);
    }
    co_return outcome;
}

QCoro::Task<> Movers::rest()
{
    Completion<Done> woken;
    m_woken = &woken;
    setAlarm();
    co_await woken.wait();
}

void Movers::lookWithin(std::chrono::microseconds delay)
{
    const Instant time = std::max<Instant>(
        now() + std::min<std::chrono::microseconds>(delay, longestRest), m_lookedAt + shortestRest);
    if (time >= m_nextLook)
        return;
    m_nextLook = time;
    if (m_woken != nullptr && !m_context.background.isStopping())
        setAlarm();
}

void Movers::setAlarm()
{
    m_context.alarms.cancel(m_alarm);
    m_alarm =
        m_context.alarms.at(m_nextLook, [this] { std::exchange(m_woken, nullptr)->finish({}); });
}

void Movers::report(const Result<> &result)
{
    // The journal's reader reports an outage.
    const bool isFault = !result && result.error().kind == Error::Kind::Internal;
    const std::string failure = isFault ? result.error().message : "";
    if (std::exchange(m_lastFailure, failure) != failure && isFault)
        qCWarning(logMovers) << "Cannot move waiting messages:" << failure.c_str();
}

} // namespace laneway
