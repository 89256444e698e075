#include "engine/pop/claimer.h"

#include "engine/mint.h"

#include <algorithm>

namespace laneway {
namespace {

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

} // namespace

Claimer::Claimer(Context &context, Committer &committer, Groups &groups, SegmentCache &segments,
                 AckPlanner &planner)
    : m_context(context),
      m_committer(committer),
      m_groups(groups),
      m_segments(segments),
      m_planner(planner)
{
}

QCoro::Task<Result<Claimer::Claimed>> Claimer::claim(const PopRequest &request,
                                                     std::vector<Candidate> candidates)
{
    Unit unit;
    unit.terms = {.batch = request.batch,
                  .maxPartitions = request.maxPartitions,
                  .leaseId = request.autoAck ? std::nullopt : std::optional(mintId()),
                  .leaseSeconds = request.leaseSeconds,
                  .isOnQueueRoute = request.route == PopRequest::Route::Queue,
                  .worker = request.worker};
    for (const Candidate &candidate : candidates)
        unit.claims.push_back(candidate.target);

    Result<UnitOutcome> outcome = co_await m_committer.commit(unit, m_context.epoch);
    std::vector<Span> spans;
    std::vector<std::size_t> won;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
        const auto &[target, group] = candidates[i];
        if (outcome && outcome->claims[i].verdict == Verdict::Done) {
            spans.push_back({target.partitionId, outcome->claims[i].first, outcome->claims[i].end});
            won.push_back(i);
        }
        if (!group)
            continue;
        if (outcome)
            group->ready.settle(outcome->claims[i], outcome->sentAt);
        else
            group->ready.putBack(target.partitionId);
        m_groups.review(group);
    }
    if (!outcome)
        co_return outcome.error();

    Result<std::vector<Span>> filled = co_await m_segments.read(std::move(spans));
    const bool isWanted = filled && !request.hangUp.stop_requested();
    Claimed claimed{.delivery = {.leaseId = unit.terms.leaseId}};
    for (std::size_t i = 0; i < won.size(); ++i) {
        const auto &[target, group] = candidates[won[i]];
        ClaimOutcome &claim = outcome->claims[won[i]];
        if (!isWanted || (*filled)[i].segments.empty()) {
            if (claim.isLeased)
                m_context.background.add(giveBack(claim));
            continue;
        }
        Span &span = (*filled)[i];
        if (claim.isLeased) {
            m_planner.rememberLease({.tenant = request.tenant,
                                     .group = request.group,
                                     .queueId = target.queueId,
                                     .groupId = target.groupId,
                                     .partitionId = target.partitionId,
                                     .version = claim.version,
                                     .cursor = {claim.first, claim.end, claim.failures},
                                     .liveLease = unit.terms.leaseId,
                                     .batch = hashesOf(span)});
        } else {
            m_context.traffic[request.tenant].processed += claim.end - claim.first;
        }
        claimed.delivery.parts.push_back({group ? group->queue->name : request.queue,
                                          std::move(claim.partition), claim.deliveries,
                                          std::move(span)});
    }
    if (!filled)
        co_return filled.error();
    claimed.outcome = std::move(*outcome);
    co_return claimed;
}

/// One try will do: the lease expires anyway.
QCoro::Task<> Claimer::giveBack(ClaimOutcome claim)
{
    Unit unit;
    unit.moves.push_back({.groupId = claim.groupId,
                          .partitionId = claim.partitionId,
                          .version = claim.version,
                          .next = claim.first,
                          .releases = true,
                          .failures = claim.failures});
    static_cast<void>(co_await m_committer.commit(unit, m_context.epoch));
}

} // namespace laneway
