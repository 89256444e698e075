#include "engine/commit/unitoutcome.h"

#include <algorithm>

namespace laneway {
namespace {

constexpr auto laneOf = [](const auto &append) {
    return std::pair(std::int64_t(append.lane), append.queueId);
};
constexpr auto cursorOf = [](const auto &each) {
    return std::pair(each.groupId, each.partitionId);
};

template <typename Index>
void fill(Index &index, const auto &rows, auto keyOf)
{
    index.reserve(rows.size());
    for (const auto &row : rows)
        index.emplace_back(keyOf(row), index.size());
    std::sort(index.begin(), index.end());
}

/// Copies the row of each part, and is false if one has none. Two partitions of a transaction can
/// share a lane, and then get their rows in order.
template <typename Index, typename Row>
bool take(Index &index, const std::vector<Row> &rows, const auto &parts, auto keyOf,
          std::vector<Row> &taken)
{
    taken.reserve(parts.size());
    for (const auto &part : parts) {
        const auto same =
            std::ranges::equal_range(index, keyOf(part), {}, &Index::value_type::first);
        const auto found = std::ranges::find_if(same, [](auto &row) { return bool(row.second); });
        if (found == same.end())
            return false;
        taken.push_back(rows[std::exchange(found->second, std::nullopt).value_or(0)]);
    }
    return true;
}

} // namespace

bool UnitOutcome::isDone() const
{
    const auto done = [](Verdict verdict) { return verdict == Verdict::Done; };
    return std::ranges::all_of(appends, done, &AppendOutcome::verdict)
           && std::ranges::all_of(moves, done, &MoveOutcome::verdict)
           && std::ranges::all_of(guards, done)
           && std::ranges::all_of(riders, done, &RiderOutcome::verdict);
}

OutcomeDealer::OutcomeDealer(const JournalEntry &entry, Instant sentAt)
    : m_entry(entry), m_sentAt(sentAt)
{
    fill(m_appends, entry.appends, laneOf);
    fill(m_moves, entry.moves, cursorOf);
    fill(m_claims, entry.claims, cursorOf);
}

std::optional<UnitOutcome> OutcomeDealer::deal(const Unit &unit)
{
    UnitOutcome outcome{.sentAt = m_sentAt};
    if (!take(m_appends, m_entry.appends, unit.appends, laneOf, outcome.appends)
        || !take(m_moves, m_entry.moves, unit.moves, cursorOf, outcome.moves)
        || !take(m_claims, m_entry.claims, unit.claims, cursorOf, outcome.claims))
        return std::nullopt;
    while (outcome.guards.size() < unit.guards.size())
        outcome.guards.push_back(m_entry.guards.at(m_guards++));
    if (unit.riders != nullptr)
        outcome.riders.push_back(m_entry.riders.at(m_riders++));
    return outcome;
}

} // namespace laneway
