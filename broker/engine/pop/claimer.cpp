#include "engine/pop/claimer.h"

#include "engine/mint.h"
#include "store/keyring.h"

#include <algorithm>

namespace laneway {
namespace {

/// A reply up to this size needs no room of its own.
constexpr std::size_t smallReplyBytes = std::size_t(128) << 10;

/// The ids of a span, or none unless every one of its messages was found.
std::vector<IdHash> hashesOf(const Span &span)
{
    std::vector<IdHash> hashes;
    hashes.reserve(std::size_t(span.end - span.first));
    for (const PlacedSegment &placed : span.segments) {
        const auto all = placed.segment->hashes.begin();
        hashes.insert(hashes.end(), all + (std::max(span.first, placed.first) - placed.first),
                      all + (std::min(span.end, placed.end()) - placed.first));
    }
    if (std::int64_t(hashes.size()) != span.end - span.first)
        hashes.clear();
    return hashes;
}

/// Why one of a span's segments could not be decrypted when it was read, if so.
std::optional<Error> decryptionFailure(const Span &span)
{
    for (const PlacedSegment &placed : span.segments) {
        if (!isEncrypted(placed.segment->readableBody()))
            continue;
        if (const auto reader = SegmentReader::open(placed.segment->readableBody()); !reader)
            return reader.error();
    }
    return std::nullopt;
}

/// `offsets` are the only messages of the span that are delivered; none stands for all.
void countDelivery(Meters &meters, const ClaimOutcome &claim, const Span &span,
                   const std::vector<std::int64_t> &offsets)
{
    Counts &counts = meters.of({.groupId = claim.groupId});
    if (!claim.isLeased)
        counts[Counter::Consumed] += claim.end - claim.first;
    const Timestamp time = wallClock();
    for (const PlacedSegment &placed : span.segments) {
        const std::int64_t first = std::max(span.first, placed.first);
        const std::int64_t end = std::min(span.end, placed.end());
        const std::int64_t messages =
            offsets.empty()
                ? end - first
                : std::ranges::lower_bound(offsets, end) - std::ranges::lower_bound(offsets, first);
        if (messages <= 0)
            continue;
        const auto wait = std::max(time - placed.writtenAt, Timestamp::duration::zero());
        const std::int64_t waitMs = std::chrono::round<std::chrono::milliseconds>(wait).count();
        counts[Counter::Delivered] += messages;
        counts[Counter::WaitMs] += messages * waitMs;
        counts.longestWaitMs = std::max(counts.longestWaitMs, waitMs);
        meters.time({Series::Family::DeliveryWait}, wait, messages);
    }
}

/// Whether the express path is likely to take them. SQL decides; this only saves a vain try.
bool suitsExpress(const PopRequest &request, const std::vector<Claimer::Candidate> &candidates)
{
    const GroupPtr &group = candidates.front().group;
    if (group) {
        const QueueOptions &options = group->queue->options;
        if (options.encryptionEnabled
            || std::max({options.delayedProcessing, options.windowBuffer, options.maxDeliveries})
                   > 0)
            return false;
    }
    return !request.autoAck
           && !std::ranges::all_of(candidates, [](auto &each) { return each.turn.isAtStart; });
}

/// Shares the batch out: to each claim its known backlog, and an even part of what is over. Claims
/// get none if their order matters, because they are of several groups or may not all be needed.
void shareOut(Unit &unit, const std::vector<Claimer::Candidate> &candidates)
{
    std::int64_t over = unit.terms.batch;
    for (const Claimer::Candidate &candidate : candidates) {
        if (over <= 0 || candidate.group != candidates.front().group)
            return;
        over -= candidate.turn.backlog;
    }
    if (std::ssize(candidates) > unit.terms.maxPartitions)
        return;
    const std::int64_t extra = std::max<std::int64_t>(over, 0) / std::ssize(candidates);
    std::int64_t left = unit.terms.batch;
    for (std::size_t i = 0; i + 1 < candidates.size(); ++i) {
        unit.claims[i].share = int(candidates[i].turn.backlog + extra);
        left -= unit.claims[i].share;
    }
    unit.claims.back().share = int(left);
    // Among several, one that has more than its share may be due the room that another leaves.
    unit.claims.back().mayCut = candidates.size() == 1;
}

} // namespace

Claimer::Claimer(Context &context, Committer &committer, Groups &groups, SegmentCache &segments,
                 AckPlanner &planner, Sifter &sifter)
    : m_context(context),
      m_committer(committer),
      m_groups(groups),
      m_segments(segments),
      m_planner(planner),
      m_sifter(sifter)
{
}

QCoro::Task<Result<Claimer::Claimed>> Claimer::claim(const PopRequest &request,
                                                     std::vector<Candidate> candidates)
{
    const Instant began = now();
    Unit unit;
    unit.terms = {.batch = request.batch,
                  .maxPartitions = request.maxPartitions,
                  .leaseId = request.autoAck ? std::nullopt : std::optional(mintId()),
                  .leaseSeconds = request.leaseSeconds,
                  .isOnQueueRoute = request.route == PopRequest::Route::Queue,
                  .worker = request.worker};
    for (const Candidate &candidate : candidates)
        unit.claims.push_back(candidate.target);
    if (!candidates.empty() && suitsExpress(request, candidates))
        shareOut(unit, candidates);

    Result<UnitOutcome> outcome = co_await m_committer.commit(unit, m_context.epoch);
    Result<> sifted = Done{};
    if (outcome && std::ranges::count(outcome->claims, Verdict::Sift, &ClaimOutcome::verdict) > 0)
        sifted = co_await claimSifted(request, unit.terms, candidates, outcome->claims);

    std::vector<Span> spans;
    std::vector<std::size_t> won;
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
        const Candidate &candidate = candidates[i];
        const ClaimOutcome *claim = outcome ? &outcome->claims[i] : nullptr;
        if (claim != nullptr && claim->verdict == Verdict::Done) {
            spans.push_back({claim->partitionId, claim->first, claim->end});
            won.push_back(i);
            bytes += std::size_t(claim->bytes);
        }
        if (candidate.group && claim != nullptr)
            m_groups.settle(candidate.group, *claim, outcome->sentAt);
        else if (candidate.group)
            m_groups.putBack(candidate.group, candidate.target.partitionId);
    }
    if (!outcome)
        co_return outcome.error();
    const bool isUnreadable = !sifted && sifted.error().kind == Error::Kind::Internal;
    if (!sifted && !isUnreadable && won.empty())
        co_return sifted.error();

    if (bytes > smallReplyBytes && request.awaitRoom) {
        co_await request.awaitRoom(bytes);
        if (request.hangUp.stop_requested())
            spans.clear();
    }
    Result<std::vector<Span>> filled = co_await m_segments.read(std::move(spans));
    const bool isWanted = filled && !request.hangUp.stop_requested();
    Claimed claimed{.delivery = {.leaseId = unit.terms.leaseId}};
    if (isUnreadable)
        claimed.unreadable = sifted.error();
    for (std::size_t i = 0; i < won.size(); ++i) {
        ClaimOutcome &claim = outcome->claims[won[i]];
        if (std::optional<Error> failure =
                filled ? decryptionFailure((*filled)[i]) : std::nullopt) {
            claimed.unreadable = std::move(failure);
            co_await giveBack(claim);
            if (const GroupPtr &group = candidates[won[i]].group) {
                group->ready.offer(claim.partitionId, claim.first, claim.head, claim.version + 1);
                m_groups.review(group);
            }
        } else if (isWanted && !(*filled)[i].segments.empty()) {
            deliver(request, candidates[won[i]], claim, std::move((*filled)[i]), claimed.delivery);
        } else if (claim.isLeased || !isWanted) {
            m_context.background.add(giveBack(claim));
        }
    }
    if (!filled)
        co_return filled.error();
    claimed.outcome = std::move(*outcome);
    m_context.meters.time({Series::Family::Operation, {"claim"}}, now() - began);
    co_return claimed;
}

/// Comes back for the partitions whose verdict is Sift, and replaces their outcomes. One whose
/// messages cannot be read keeps its verdict, and gives the error once the others are done.
QCoro::Task<Result<>> Claimer::claimSifted(const PopRequest &request, ClaimTerms terms,
                                           std::vector<Candidate> &candidates,
                                           std::vector<ClaimOutcome> &outcomes)
{
    // Each holds segments until it is done, so only a few are looked at in one go.
    constexpr std::size_t mostSifts = 16;
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
        if (outcomes[i].verdict == Verdict::Done)
            terms.batch -= int(outcomes[i].end - outcomes[i].first);
        else if (outcomes[i].verdict == Verdict::Sift && places.size() < mostSifts)
            places.push_back(i);
    }
    terms.holdsMessages = terms.batch < request.batch;
    const int epoch = m_context.epoch;
    std::vector<QCoro::Task<Result<Sifted>>> tasks;
    tasks.reserve(places.size());
    for (const std::size_t place : places) {
        tasks.push_back(m_sifter.sift({request.tenant, outcomes[place].partitionId, request.group},
                                      std::size_t(terms.batch)));
    }
    std::vector<Result<Sifted>> found = co_await allOf(std::move(tasks));

    Unit unit;
    Result<> readability = Done{};
    std::vector<std::size_t> retried;
    for (std::size_t i = 0; i < places.size(); ++i) {
        if (!found[i] && found[i].error().kind != Error::Kind::Internal)
            co_return found[i].error();
        if (!found[i]) {
            readability = found[i].error();
            continue;
        }
        retried.push_back(places[i]);
        Sifted &sifted = *found[i];
        sifted.addTo(unit);
        std::vector<std::int64_t> &offsets = candidates[places[i]].offsets;
        offsets = std::move(sifted.offsets);
        offsets.resize(std::min(offsets.size(), std::size_t(terms.batch)));
        terms.batch -= int(offsets.size());

        // With nothing found, an ordinary claim says how the partition stands after the move.
        ClaimTarget &target = unit.claims.emplace_back(candidates[places[i]].target);
        if (!offsets.empty())
            target.sifted = {offsets.front(), offsets.back() + 1, sifted.until};
    }
    if (retried.empty())
        co_return readability;
    unit.terms = std::move(terms);

    Result<UnitOutcome> outcome = co_await m_committer.commit(unit, epoch);
    if (!outcome)
        co_return outcome.error();
    for (std::size_t i = 0; i < retried.size(); ++i)
        outcomes[retried[i]] = std::move(outcome->claims[i]);
    co_return readability;
}

void Claimer::deliver(const PopRequest &request, Candidate &candidate, ClaimOutcome &claim,
                      Span span, Delivery &delivery)
{
    if (claim.isLeased) {
        m_planner.rememberLease({.address = {request.tenant, claim.partitionId, request.group},
                                 .queueId = candidate.target.queueId,
                                 .groupId = claim.groupId,
                                 .version = claim.version,
                                 .cursor = {claim.first, claim.end, claim.failures},
                                 .liveLease = delivery.leaseId,
                                 .batch = hashesOf(span)});
    }
    countDelivery(m_context.meters, claim, span, candidate.offsets);
    delivery.parts.push_back({candidate.group ? candidate.group->queue->name : request.queue,
                              std::move(claim.partition), std::move(claim.deliveries),
                              std::move(span), std::move(candidate.offsets)});
}

/// Undoes a claim. One try will do: a lease expires anyway, and without one a pop is at most once.
QCoro::Task<> Claimer::giveBack(ClaimOutcome claim)
{
    const std::int64_t passed = claim.isLeased ? 0 : claim.end - claim.first;
    Unit unit;
    unit.moves.push_back({.groupId = claim.groupId,
                          .partitionId = claim.partitionId,
                          .version = claim.version,
                          .next = claim.first,
                          .releases = true,
                          .failures = claim.failures,
                          .consumed = -passed});
    const Result<UnitOutcome> outcome = co_await m_committer.commit(unit, m_context.epoch);
    if (passed == 0 || !outcome || !outcome->isDone())
        co_return;
    // The commit has taken off the meters what was never put on them.
    m_context.meters.of({.groupId = claim.groupId})[Counter::Consumed] += passed;
    // Ready sets have dropped the partition if the claim reached its head.
    static_cast<void>(
        co_await m_context.backgroundPool.query("SELECT laneway.announce('cursor_moved', queue_id, "
                                                "id, $2) FROM laneway.groups WHERE id = $1",
                                                claim.groupId, claim.partitionId));
}

} // namespace laneway
