#include "engine/pop/readyset.h"

#include <algorithm>

namespace laneway {

using namespace std::chrono_literals;

void ReadySet::enter(std::int64_t partitionId, Entry &entry, State state, Instant dueAt)
{
    if (entry.state == State::Ready && state == State::Ready)
        return;
    if (entry.state == State::Ready)
        m_ready[entry.priority].erase(entry.turn);
    else if (entry.state != State::Claiming)
        m_sleeping.erase({entry.dueAt, partitionId});

    m_readyCount += int(state == State::Ready) - int(entry.state == State::Ready);
    entry.state = state;
    entry.dueAt = dueAt;
    if (state == State::Ready)
        entry.turn =
            m_ready[entry.priority].emplace(m_ready[entry.priority].end(), partitionId, ++m_joined);
    else if (state != State::Claiming)
        m_sleeping.emplace(dueAt, partitionId);
}

void ReadySet::setPriority(Entry &entry, int priority)
{
    const auto raised = std::uint8_t(std::clamp(priority, 0, Envelope::highestPriority));
    if (entry.state == State::Ready && raised != entry.priority)
        m_ready[raised].splice(m_ready[raised].end(), m_ready[entry.priority], entry.turn);
    entry.priority = raised;
}

void ReadySet::remove(std::int64_t partitionId, Entry &entry)
{
    enter(partitionId, entry, State::Claiming);
    m_entries.erase(partitionId);
}

void ReadySet::offer(std::int64_t partitionId, std::int64_t next, std::int64_t head,
                     std::int64_t version, int priority)
{
    const auto [found, isNew] = m_entries.try_emplace(partitionId);
    Entry &entry = found->second;
    entry.head = std::max(entry.head, head);
    setPriority(entry, std::max<int>(entry.priority, priority));
    if (version < entry.version)
        return;
    entry.next = next;
    entry.version = version;
    if (isNew || entry.state != State::Claiming)
        enter(partitionId, entry, State::Ready);
}

void ReadySet::appended(std::int64_t partitionId, std::int64_t first, std::int64_t end,
                        int priority)
{
    const auto [found, isNew] = m_entries.try_emplace(partitionId);
    Entry &entry = found->second;
    entry.next = entry.head == 0 ? first : entry.next;
    entry.head = std::max(entry.head, end);
    setPriority(entry, std::max<int>(entry.priority, priority));
    entry.restPriority = std::uint8_t(std::max<int>(entry.restPriority, priority));
    // More messages can end a window early, but not a lease.
    if (isNew || entry.state == State::NotDue)
        enter(partitionId, entry, State::Ready);
}

void ReadySet::released(std::int64_t partitionId, std::int64_t next, std::int64_t version)
{
    const auto found = m_entries.find(partitionId);
    if (found == m_entries.end() || version <= found->second.version)
        return;
    Entry &entry = found->second;
    entry.next = next;
    entry.version = version;
    if (entry.claimedEnd > 0 && next >= entry.claimedEnd)
        setPriority(entry, entry.restPriority);
    if (entry.state == State::Claiming)
        return;
    if (next >= entry.head)
        remove(partitionId, entry);
    else
        enter(partitionId, entry, State::Ready);
}

std::int64_t ReadySet::backlog(int partitions, std::int64_t enough) const
{
    std::int64_t total = 0;
    for (auto line = m_ready.rbegin(); line != m_ready.rend(); ++line) {
        for (auto turn = line->begin(); turn != line->end() && partitions > 0 && total < enough;
             ++turn, --partitions)
            total += m_entries.at(turn->first).backlog();
    }
    return total;
}

ReadySet::Turn ReadySet::take()
{
    const Line *highest = nullptr;
    const Line *longestWaiting = nullptr;
    for (const Line &line : m_ready) {
        if (line.empty())
            continue;
        highest = &line;
        if (longestWaiting == nullptr || line.front().second < longestWaiting->front().second)
            longestWaiting = &line;
    }
    const bool yields = m_guard.yields(highest != longestWaiting);
    const std::int64_t partitionId = (yields ? longestWaiting : highest)->front().first;
    Entry &entry = m_entries.at(partitionId);
    enter(partitionId, entry, State::Claiming);
    entry.restPriority = 0;
    return {partitionId, entry.backlog(), entry.next == 0 && entry.head > 0};
}

void ReadySet::settle(const ClaimOutcome &outcome, Instant sentAt)
{
    const std::int64_t partitionId = outcome.partitionId;
    Entry &entry = m_entries.at(partitionId);
    if (outcome.verdict == Verdict::Gone)
        return remove(partitionId, entry);
    // The cursor was locked, so the outcome says nothing about it.
    if (outcome.verdict == Verdict::Busy)
        return enter(partitionId, entry, State::NotDue, sentAt + 10ms);
    const bool hasGrown = entry.head > outcome.head;
    entry.head = std::max(entry.head, outcome.head);
    if (entry.version > outcome.version)
        return enter(partitionId, entry, State::Ready);

    const bool isClaimed = outcome.verdict == Verdict::Done;
    entry.version = outcome.version;
    // Messages that the claim did not see yet keep their say.
    const int unseen = hasGrown ? entry.restPriority : 0;
    entry.claimedEnd = isClaimed ? outcome.end : 0;
    entry.restPriority = std::uint8_t(std::max(outcome.restPriority, unseen));
    setPriority(entry, isClaimed && !outcome.isLeased ? entry.restPriority
                                                      : std::max(outcome.priority, unseen));
    entry.next = isClaimed && !outcome.isLeased ? outcome.end : outcome.first;
    if (outcome.verdict == Verdict::Leased || (isClaimed && outcome.isLeased))
        enter(partitionId, entry, State::Leased, sentAt + outcome.wait);
    else if (outcome.verdict == Verdict::NotDue && !hasGrown)
        enter(partitionId, entry, State::NotDue, sentAt + outcome.wait);
    else if (!hasGrown && (outcome.verdict == Verdict::Empty || entry.next >= entry.head))
        return remove(partitionId, entry);
    else
        enter(partitionId, entry, State::Ready);

    // It did not get its turn. One that needs a pop to itself would never get one further back.
    if (outcome.verdict == Verdict::Spare) {
        Line &line = m_ready[entry.priority];
        line.splice(line.begin(), line, entry.turn);
    }
}

void ReadySet::putBack(std::int64_t partitionId)
{
    enter(partitionId, m_entries.at(partitionId), State::Ready);
}

void ReadySet::wakeDue(Instant time)
{
    while (!m_sleeping.empty() && m_sleeping.begin()->first <= time)
        putBack(m_sleeping.begin()->second);
}

std::optional<Instant> ReadySet::nextDue() const
{
    return m_sleeping.empty() ? std::nullopt : std::optional(m_sleeping.begin()->first);
}

} // namespace laneway
