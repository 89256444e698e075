#pragma once

#include "engine/pop/starvationguard.h"
#include "model/envelope.h"
#include "store/journal.h"

#include <array>
#include <list>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

namespace laneway {

/// The partitions of one queue that may have work for one group, in the order they take turns:
/// by the highest priority among their messages, and then by how long they have been ready.
///
/// It may hold too much, never too little: a partition leaves only when the group is known to have
/// reached the highest head that was reported for it. Reports may come late, twice or out of
/// order; a cursor's version tells which is newer.
class ReadySet
{
public:
    /// The group's cursor, at `version`, is behind the head.
    void offer(std::int64_t partitionId, std::int64_t next, std::int64_t head, std::int64_t version,
               int priority = 0);
    void appended(std::int64_t partitionId, std::int64_t first, std::int64_t end, int priority = 0);
    /// An append is about to commit, so a claim in the same commit may find work.
    void expect(std::int64_t partitionId) { appended(partitionId, 0, 0); }
    /// The cursor stands at `next` with no lease.
    void released(std::int64_t partitionId, std::int64_t next, std::int64_t version);

    [[nodiscard]] bool hasReady() const { return m_readyCount > 0; }
    [[nodiscard]] std::int64_t readyCount() const { return m_readyCount; }
    /// Roughly how many messages the next turns hold, counted until there are `enough`.
    [[nodiscard]] std::int64_t backlog(int partitions, std::int64_t enough) const;

    struct Turn {
        std::int64_t partitionId = 0;
        std::int64_t backlog = 0;
        /// The group is at the partition's very start, so it probably has no cursor there yet.
        bool isAtStart = false;
    };
    /// Only if hasReady(). The partition is not offered again until settle() or putBack().
    Turn take();
    void settle(const ClaimOutcome &outcome, Instant sentAt);
    void putBack(std::int64_t partitionId);

    /// Makes partitions ready whose lease or delay has run out.
    void wakeDue(Instant time);
    [[nodiscard]] std::optional<Instant> nextDue() const;

private:
    enum class State : char { Ready, Claiming, Leased, NotDue };

    /// Partitions, each with a number that tells when it joined.
    using Line = std::list<std::pair<std::int64_t, std::uint64_t>>;

    struct Entry {
        /// Only a guess.
        std::int64_t next = 0;
        std::int64_t head = 0;
        std::int64_t version = 0;
        /// Its place in m_ready, or when it is due.
        Line::iterator turn;
        Instant dueAt;
        /// The end of its last claim, and the priority once the cursor is there.
        std::int64_t claimedEnd = 0;
        std::uint8_t restPriority = 0;
        std::uint8_t priority = 0;
        State state = State::Claiming;

        [[nodiscard]] std::int64_t backlog() const
        {
            return std::max<std::int64_t>(head - next, 1);
        }
    };

    void enter(std::int64_t partitionId, Entry &entry, State state, Instant dueAt = {});
    void setPriority(Entry &entry, int priority);
    void remove(std::int64_t partitionId, Entry &entry);

    std::unordered_map<std::int64_t, Entry> m_entries;
    /// By priority.
    std::array<Line, Envelope::highestPriority + 1> m_ready;
    std::int64_t m_readyCount = 0;
    std::uint64_t m_joined = 0;
    StarvationGuard m_guard;
    std::set<std::pair<Instant, std::int64_t>> m_sleeping;
};

} // namespace laneway
