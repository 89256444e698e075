#pragma once

#include "store/commit.h"
#include "store/journal.h"

namespace laneway {

/// What became of one unit. Each list is parallel to the unit's own.
struct UnitOutcome {
    std::vector<AppendOutcome> appends;
    std::vector<MoveOutcome> moves;
    std::vector<Verdict> guards;
    std::vector<RiderOutcome> riders;
    std::vector<ClaimOutcome> claims;
    /// Waits that count from here end a little early, never late.
    Instant sentAt;

    /// Whether its appends, moves, guards and riders all went through.
    [[nodiscard]] bool isDone() const;
};

/// Hands a commit's journal entry out to its units, which must ask in the order they were sent.
class OutcomeDealer
{
public:
    /// `entry` must outlive it.
    OutcomeDealer(const JournalEntry &entry, Instant sentAt);

    /// Nothing if the unit took the express path and was not done.
    [[nodiscard]] std::optional<UnitOutcome> deal(const Unit &unit);

private:
    using Key = std::pair<std::int64_t, std::int64_t>;
    /// Each row's key and place, sorted. A row that has been dealt has no place.
    using Index = std::vector<std::pair<Key, std::optional<std::size_t>>>;

    const JournalEntry &m_entry;
    Instant m_sentAt;
    Index m_appends;
    Index m_moves;
    Index m_claims;
    std::size_t m_guards = 0;
    std::size_t m_riders = 0;
};

} // namespace laneway
