#include "engine/support/alarms.h"

#include "store/async.h"

#include <algorithm>

namespace laneway {

using namespace std::chrono_literals;

Alarms::Alarms()
{
    m_timer.setSingleShot(true);
    m_timer.setTimerType(Qt::PreciseTimer);
    m_timer.callOnTimeout([this] { ringDue(); });
}

Alarms::Id Alarms::at(Instant time, std::function<void()> action)
{
    const Id id(time, ++m_serial);
    m_actions.emplace(id, std::move(action));
    arm(time);
    return id;
}

QCoro::Task<> Alarms::sleep(std::chrono::milliseconds duration)
{
    Completion<Done> rung;
    at(now() + duration, [&rung] { rung.finish({}); });
    co_await rung.wait();
}

void Alarms::ringAll()
{
    for (const auto &[id, action] : std::exchange(m_actions, {}))
        action();
}

void Alarms::ringDue()
{
    const Instant time = now();
    while (!m_actions.empty() && m_actions.begin()->first.first <= time)
        m_actions.extract(m_actions.begin()).mapped()();
    m_armedFor = Instant::max();
    if (!m_actions.empty())
        arm(m_actions.begin()->first.first);
}

void Alarms::arm(Instant time)
{
    if (time >= m_armedFor)
        return;
    m_armedFor = time;
    using std::chrono::milliseconds;
    m_timer.start(std::clamp<milliseconds>(std::chrono::ceil<milliseconds>(time - now()), 0ms, 1h));
}

} // namespace laneway
