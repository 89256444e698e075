#include "store/commit.h"

#include "model/names.h"
#include "model/origin.h"
#include "store/keyring.h"

#include <algorithm>

namespace laneway {
namespace {

template <typename T>
std::optional<T> unlessZero(T value)
{
    return value == T() ? std::nullopt : std::optional(value);
}

/// What a redrive wrote into the message of a letter that has failed again.
struct Relapse {
    std::optional<std::int64_t> originalOffset;
    std::optional<Uuid> operationId;
};

Relapse relapseOf(const NewDeadLetter &letter)
{
    const Result<SegmentReader> reader = SegmentReader::open(letter.message->readableBody());
    const std::optional<Origin> origin =
        reader ? Origin::read(reader->messages().front().envelope) : std::nullopt;
    if (!origin)
        return {};
    const bool isInPlace = origin->action == Origin::Action::Redrive;
    return {isInPlace ? std::optional(origin->offset) : std::nullopt, origin->operationId};
}

/// A letter is not compressed, so that SQL can search it, unless it is encrypted anyway.
std::string_view storedBody(const NewDeadLetter &letter)
{
    const Segment &message = *letter.message;
    return isEncrypted(message.body) ? std::string_view(message.body) : message.readableBody();
}

bool isExpress(const Append &append)
{
    return append.cleared.partitionId != 0 && append.segments.size() == 1 && append.delayed.empty()
           && !append.audience && !append.ignoresDedup
           && append.segments.front()->priorityEnds.empty()
           && append.segments.front()->shortestTtlSeconds == 0;
}

bool isExpress(const Move &move)
{
    return move.releases && move.failures == 0 && !move.error && move.wait.count() == 0
           && !move.holds && move.expired == 0 && !move.isSifted;
}

/// The array arguments of laneway.commit().
struct Arguments {
    Records expressAppends;
    Records expressMoves;
    Records expressClaims;
    Records appends;
    Records segments;
    Records extras;
    Records delayed;
    Records moves;
    Records deadLetters;
    Records guards;
    Records riders;
    Records claims;

    void add(int unit, const Append &append);
    void add(int number, const Unit &unit);
    /// False if the unit needs the general path.
    bool addExpress(const Unit &unit);
};

bool Arguments::addExpress(const Unit &unit)
{
    if (unit.appends.size() + unit.moves.size() != 1 || !unit.deadLetters.empty()
        || !unit.guards.empty() || unit.riders != nullptr || !unit.claims.empty())
        return false;
    if (!unit.appends.empty() && isExpress(unit.appends.front())) {
        const Append &append = unit.appends.front();
        const Segment &segment = *append.segments.front();
        expressAppends.add(std::int64_t(append.lane), append.queueId, append.cleared.partitionId,
                           append.cleared.end, append.cleared.windowSeconds, segment.count(),
                           segment.rawBytes, segment.widestBytes, append.partition,
                           keyIdOf(segment.body), Bytes{bytesOf(segment.hashes)},
                           Bytes{segment.body});
        return true;
    }
    if (!unit.moves.empty() && isExpress(unit.moves.front())) {
        const Move &move = unit.moves.front();
        expressMoves.add(move.groupId, move.partitionId, move.version, move.next, move.consumed,
                         move.needsLiveLease);
        return true;
    }
    return false;
}

void Arguments::add(int unit, const Append &append)
{
    const int place = appends.size() + 1;
    int count = 0;
    int widestBytes = 0;
    std::int64_t storedBytes = 0;
    std::vector<int> priorityEnds;
    int expiringEnd = 0;
    bool isPlain = false;
    for (const SegmentPtr &segment : append.segments) {
        segments.add(place, count, segment->count(), segment->rawBytes,
                     int(segment->priorityEnds.size()), unlessZero(segment->shortestTtlSeconds),
                     keyIdOf(segment->body), Bytes{segment->body});
        isPlain = isPlain || !isEncrypted(segment->body);
        priorityEnds.resize(std::max(priorityEnds.size(), segment->priorityEnds.size()));
        for (std::size_t i = 0; i < segment->priorityEnds.size(); ++i) {
            if (segment->priorityEnds[i] > 0)
                priorityEnds[i] = count + segment->priorityEnds[i];
        }
        count += segment->count();
        expiringEnd = segment->shortestTtlSeconds > 0 ? count : expiringEnd;
        widestBytes = std::max(widestBytes, segment->widestBytes);
        storedBytes += std::int64_t(segment->body.size());
    }
    for (const DelayedMessage &message : append.delayed) {
        delayed.add(place, message.id, std::int64_t(message.delay.count()), message.deliverAt,
                    Bytes{bytesOf(message.segment->hashes)}, Bytes{message.segment->body});
        isPlain = isPlain || !isEncrypted(message.segment->body);
    }
    if (expiringEnd > 0 || !priorityEnds.empty() || !append.delayed.empty())
        extras.add(place, unlessZero(expiringEnd), priorityEnds, !append.delayed.empty());
    appends.add(unit, std::int64_t(append.lane), append.queueId, append.partition, count,
                int(append.segments.size()), storedBytes, widestBytes, int(priorityEnds.size()),
                append.audience, append.ignoresDedup, isPlain, append.cleared.partitionId,
                append.cleared.windowSeconds, append.cleared.end, Bytes{bytesOf(append.hashes())});
}

void Arguments::add(int number, const Unit &unit)
{
    for (const Append &append : unit.appends)
        add(number, append);
    for (const Move &move : unit.moves) {
        moves.add(number, move.groupId, move.partitionId, move.version, move.needsLiveLease,
                  move.next, move.releases, move.failures, move.consumed,
                  move.error ? std::optional(Bytes{*move.error}) : std::nullopt,
                  unlessZero(std::int64_t(move.wait.count())), move.holds, move.expired,
                  move.isSifted);
    }
    for (const NewDeadLetter &letter : unit.deadLetters) {
        const Relapse relapse = relapseOf(letter);
        deadLetters.add(number, letter.queueId, letter.partitionId, letter.group, letter.offset,
                        letter.pushedAt, letter.failures, letter.deliveries, letter.redrives,
                        letter.hasExpired, letter.worker, Bytes{bytesOf(letter.message->hashes)},
                        errorSignature(letter.error), Bytes{letter.error},
                        Bytes{storedBody(letter)}, relapse.originalOffset, relapse.operationId);
    }
    for (const Guard &guard : unit.guards) {
        guards.add(number, guard.tenant, guard.leaseId, guard.row ? int(guard.row->table) : 0,
                   guard.row.value_or(SpentRow()).id);
    }
    if (const Riders *own = unit.riders) {
        riders.add(number, unit.tenant, own->kv, own->timers, own->streamQuery,
                   own->streamPartition, own->streamState);
    }
    const ClaimTerms &terms = unit.terms;
    for (const ClaimTarget &target : unit.claims) {
        const SiftedRange sifted = target.sifted.value_or(SiftedRange());
        Records &path = target.share > 0 ? expressClaims : claims;
        path.add(number, target.groupId, target.partitionId, sifted.first, unlessZero(sifted.end),
                 sifted.until, target.share, target.mayCut, terms.batch, terms.maxPartitions,
                 terms.leaseId, terms.leaseSeconds, terms.isOnQueueRoute, terms.holdsMessages,
                 terms.worker);
    }
}

} // namespace

std::vector<IdHash> Append::hashes() const
{
    std::vector<IdHash> all;
    for (const SegmentPtr &segment : segments)
        all.insert(all.end(), segment->hashes.begin(), segment->hashes.end());
    for (const DelayedMessage &message : delayed)
        all.push_back(message.segment->hashes.front());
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
        for (const DelayedMessage &message : append.delayed)
            total += recordBytes + message.segment->body.size();
    }
    for (const NewDeadLetter &letter : deadLetters)
        total += storedBody(letter).size() + letter.error.size();
    if (riders != nullptr)
        total += riders->kv.bytes() + riders->timers.bytes() + riders->streamState.bytes();
    return total;
}

Statement commitStatement(JournalKey key, std::span<const SentUnit> units, bool isPatient)
{
    Arguments all;
    int number = 0;
    for (const auto &[unit, triesExpress] : units) {
        if (!triesExpress || !all.addExpress(*unit))
            all.add(++number, *unit);
    }
    const std::vector<std::string> keyIds = KeyRing::installed()->ids();
    if (all.appends.size() + all.moves.size() + all.guards.size() + all.riders.size()
            + all.claims.size()
        == 0) {
        return Statement("SELECT * FROM laneway.commit($1, $2, $3, $4, $5, $6)", key.writerId,
                         key.seq, keyIds, all.expressAppends, all.expressMoves, all.expressClaims);
    }
    return Statement("SELECT * FROM laneway.commit($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, "
                     "$12, $13, $14, $15, $16)",
                     key.writerId, key.seq, keyIds, all.expressAppends, all.expressMoves,
                     all.expressClaims, isPatient, all.appends, all.segments, all.extras,
                     all.delayed, all.moves, all.deadLetters, all.guards, all.riders, all.claims);
}

} // namespace laneway
