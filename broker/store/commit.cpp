#include "store/commit.h"

#include "model/names.h"

#include <algorithm>

namespace laneway {
namespace {

void addAppend(Records &appends, Records &segments, int unit, const Append &append)
{
    int count = 0;
    int widestBytes = 0;
    std::int64_t storedBytes = 0;
    for (const SegmentPtr &segment : append.segments) {
        segments.add(appends.size() + 1, count, segment->count(), segment->rawBytes,
                     Bytes{segment->body});
        count += segment->count();
        widestBytes = std::max(widestBytes, segment->widestBytes);
        storedBytes += std::int64_t(segment->body.size());
    }
    appends.add(unit, std::int64_t(append.lane), append.queueId, append.partition, count,
                int(append.segments.size()), storedBytes, widestBytes, append.audience,
                append.cleared.partitionId, append.cleared.windowSeconds, append.cleared.end,
                Bytes{bytesOf(append.hashes())});
}

} // namespace

std::vector<IdHash> Append::hashes() const
{
    std::vector<IdHash> all;
    for (const SegmentPtr &segment : segments)
        all.insert(all.end(), segment->hashes.begin(), segment->hashes.end());
    return all;
}

std::size_t Unit::bytes() const
{
    constexpr std::size_t recordBytes = 200;
    std::size_t total =
        recordBytes * (appends.size() + moves.size() + guards.size() + claims.size());
    for (const Append &append : appends) {
        for (const SegmentPtr &segment : append.segments)
            total += segment->body.size() + bytesOf(segment->hashes).size();
    }
    for (const NewDeadLetter &letter : deadLetters)
        total += letter.message->body.size() + letter.error.size();
    return total;
}

Statement commitStatement(JournalKey key, std::span<const Unit *const> units, bool isPatient)
{
    Records appends;
    Records segments;
    Records moves;
    Records deadLetters;
    Records guards;
    Records claims;
    int number = 0;
    for (const Unit *unit : units) {
        ++number;
        for (const Append &append : unit->appends)
            addAppend(appends, segments, number, append);
        for (const Move &move : unit->moves) {
            moves.add(number, move.groupId, move.partitionId, move.version, move.needsLiveLease,
                      move.next, move.releases, move.failures, move.consumed,
                      move.error ? std::optional(Bytes{*move.error}) : std::nullopt);
        }
        for (const NewDeadLetter &letter : unit->deadLetters) {
            deadLetters.add(number, letter.queueId, letter.partitionId, letter.group, letter.offset,
                            letter.pushedAt, letter.failures, letter.deliveries, letter.worker,
                            Bytes{bytesOf(letter.message->hashes)}, errorSignature(letter.error),
                            Bytes{letter.error}, Bytes{letter.message->body});
        }
        for (const Guard &guard : unit->guards)
            guards.add(number, guard.tenant, guard.leaseId, guard.deadLetterId);
        const ClaimTerms &terms = unit->terms;
        for (const ClaimTarget &target : unit->claims) {
            claims.add(number, target.queueId, target.groupId, target.partitionId, terms.batch,
                       terms.maxPartitions, terms.leaseId, terms.leaseSeconds, terms.isOnQueueRoute,
                       terms.worker);
        }
    }
    return Statement("SELECT * FROM laneway.commit($1, $2, $3, $4, $5, $6, $7, $8, $9)",
                     key.writerId, key.seq, isPatient, appends, segments, moves, deadLetters,
                     guards, claims);
}

} // namespace laneway
