#include "engine/pop/waitroom.h"

#include <algorithm>

namespace laneway {
namespace {

/// Waking one may end any other's pop, so each is kept alive meanwhile.
void wakeEach(const std::vector<Waiter *> &waiters)
{
    std::vector<std::shared_ptr<Waiter>> held;
    held.reserve(waiters.size());
    for (Waiter *waiter : waiters)
        held.push_back(waiter->shared_from_this());
    for (const std::shared_ptr<Waiter> &waiter : held)
        waiter->wake();
}

} // namespace

void Waiter::wake()
{
    if (m_sleep != nullptr)
        std::exchange(m_sleep, nullptr)->finish({});
    else
        m_isWoken = true;
}

QCoro::Task<> Waiter::sleepUntil(Alarms &alarms, Instant time)
{
    if (std::exchange(m_isWoken, false))
        co_return;
    Completion<Done> woken;
    m_sleep = &woken;
    const Alarms::Id alarm = alarms.at(time, [this] { wake(); });
    co_await woken.wait();
    alarms.cancel(alarm);
}

WaitRoom::Watch::~Watch()
{
    for (const auto &[topic, place] : m_places) {
        const auto line = m_room.m_lines.find(topic);
        line->second.erase(place);
        if (line->second.empty())
            m_room.m_lines.erase(line);
    }
}

void WaitRoom::Watch::add(Topic topic)
{
    Line &line = m_room.m_lines[topic];
    m_places.emplace_back(topic, line.insert(line.end(), &m_waiter));
}

std::size_t WaitRoom::count(Topic topic) const
{
    const auto line = m_lines.find(topic);
    return line == m_lines.end() ? 0 : line->second.size();
}

bool WaitRoom::isFirst(Topic topic, const Waiter &waiter) const
{
    const auto line = m_lines.find(topic);
    return line != m_lines.end() && line->second.front() == &waiter;
}

void WaitRoom::wakeFirst(Topic topic)
{
    if (const auto line = m_lines.find(topic); line != m_lines.end())
        line->second.front()->wake();
}

void WaitRoom::wakeAll(Topic topic)
{
    if (const auto line = m_lines.find(topic); line != m_lines.end())
        wakeEach({line->second.begin(), line->second.end()});
}

void WaitRoom::wakeEveryone()
{
    std::vector<Waiter *> everyone;
    for (const auto &[topic, line] : m_lines)
        everyone.insert(everyone.end(), line.begin(), line.end());
    std::ranges::sort(everyone);
    everyone.erase(std::unique(everyone.begin(), everyone.end()), everyone.end());
    wakeEach(everyone);
}

} // namespace laneway
