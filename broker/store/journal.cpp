#include "store/journal.h"

namespace laneway {
namespace {

/// Calls `read`, which takes one row's numbers in order, until the array is used up.
template <typename Read>
auto decodeRows(Field array, Read read)
{
    const std::vector<Field> numbers = array.elements();
    std::size_t taken = 0;
    const auto next = [&] { return numbers.at(taken++).integer(); };
    std::vector<decltype(read(next))> rows;
    while (taken < numbers.size())
        rows.push_back(read(next));
    return rows;
}

} // namespace

DeliveryCounts decodeDeliveryCounts(Field counts)
{
    return {decodeRows(counts, [](auto next) { return std::pair{next(), int(next())}; })};
}

JournalEntry JournalEntry::decode(Rows::Row row)
{
    using std::chrono::microseconds;
    using std::chrono::milliseconds;

    JournalEntry entry{.writerId = row["writer_id"].integer(),
                       .seq = row["seq"].integer(),
                       .isVoid = row["is_void"].boolean()};
    entry.appends = decodeRows(row["appends"], [](auto next) {
        return AppendOutcome{
            Verdict(next()), std::uint64_t(next()),           next(),      next(),     next(),
            next(),          Timestamp(microseconds(next())), next() != 0, int(next())};
    });
    entry.moves = decodeRows(row["moves"], [](auto next) {
        return MoveOutcome{Verdict(next()), next(), next(), next(), next(), next() != 0};
    });
    entry.guards = decodeRows(row["guards"], [](auto next) { return Verdict(next()); });
    entry.riders =
        decodeRows(row["riders"], [](auto next) { return RiderOutcome{Verdict(next())}; });
    entry.claims = decodeRows(row["claims"], [](auto next) {
        return ClaimOutcome{Verdict(next()), next(),      next(),      next(),
                            next(),          next(),      next(),      milliseconds(next()),
                            next() != 0,     int(next()), int(next()), int(next()),
                            next()};
    });
    entry.changes = decodeRows(row["changes"], [](auto next) {
        return Change{Change::Kind(next()), next(), next(), next(), next(), next(), next()};
    });

    std::size_t claim = 0;
    for (const Field name : row["claimed_names"].elements())
        entry.claims.at(claim++).partition = name.text();
    claim = 0;
    for (const Field counts : row["claimed_counts"].elements())
        entry.claims.at(claim++).deliveries = decodeDeliveryCounts(counts);
    std::size_t rider = 0;
    for (const Field results : row["rider_results"].elements())
        entry.riders.at(rider++).results = results.text();
    return entry;
}

} // namespace laneway
