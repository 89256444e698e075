#include "engine/pop/popper.h"

#include "engine/support/keys.h"

#include <algorithm>

namespace laneway {
namespace {

using namespace std::chrono_literals;

/// Bounds one pop's share of a commit.
constexpr std::size_t mostCandidates = 1000;

} // namespace

struct Popper::Poll {
    const PopRequest &request;
    Instant deadline;
    std::shared_ptr<Waiter> waiter = std::make_shared<Waiter>();
    /// A pop creates its queue, but not again if the queue is deleted while it waits.
    Catalog::IfMissing ifMissing = Catalog::IfMissing::Create;
    /// Until when it waits for a short batch to fill.
    std::optional<Instant> fillUntil;
    bool isCaughtUp = false;

    /// Whether to leave a short batch for now, under the queue's minPopWaitTime.
    bool waitsToFill(const Group &group)
    {
        const std::chrono::milliseconds longest(group.queue->options.minPopWaitTime);
        if (request.route != PopRequest::Route::Queue || longest == 0ms)
            return false;
        fillUntil = fillUntil.value_or(std::min(now() + longest, deadline));
        return now() < *fillUntil;
    }
};

Popper::Popper(Context &context, JournalTail &tail, Scopes &scopes, Groups &groups,
               Claimer &claimer, WaitRoom &room)
    : m_context(context),
      m_tail(tail),
      m_scopes(scopes),
      m_groups(groups),
      m_claimer(claimer),
      m_room(room)
{
}

void Popper::stopWaiting()
{
    m_waits = false;
    m_room.wakeEveryone();
}

bool Popper::isOutOfTime(const Poll &poll) const
{
    return !m_waits || now() >= poll.deadline;
}

QCoro::Task<> Popper::sleep(Poll &poll, Instant until)
{
    ++m_waitingCount;
    co_await poll.waiter->sleepUntil(m_context.alarms, until);
    --m_waitingCount;
}

QCoro::Task<Result<Delivery>> Popper::pop(PopRequest request)
{
    Poll poll{request, now() + request.patience};
    const std::stop_callback onHangUp(request.hangUp, [this, waiter = poll.waiter] {
        QMetaObject::invokeMethod(
            &m_receiver, [waiter] { waiter->wake(); }, Qt::QueuedConnection);
    });

    constexpr int mostContentions = 20;
    for (int contentions = 0; !request.hangUp.stop_requested();) {
        QCoro::Task<Round> task = request.route == PopRequest::Route::Partition
                                      ? fromPartition(poll)
                                      : fromReadySets(poll);
        Round round = co_await task;
        if (round && *round)
            co_return std::move(**round);
        if (round)
            continue;

        const Error &error = round.error();
        if (error.kind == Error::Kind::Contended && ++contentions < mostContentions)
            continue;
        if (error.kind == Error::Kind::Internal || request.patience == 0ms)
            co_return error;
        // SDKs take an error with the word "timeout" for an idle poll, and keep polling.
        if (isOutOfTime(poll))
            co_return Error::unavailable("timeout while waiting for the database: "
                                         + error.message);
        co_await sleep(poll, std::min(now() + 200ms, poll.deadline));
    }
    co_return Delivery();
}

QCoro::Task<Popper::Round> Popper::fromReadySets(Poll &poll)
{
    const std::optional<Delivery> again;
    const Result<ScopePtr> resolved = co_await m_scopes.resolve(poll.request, poll.ifMissing);
    if (!resolved)
        co_return resolved.error();
    Scope &scope = **resolved;

    const PopRequest &request = poll.request;
    const Instant time = now();
    std::int64_t partitions = 0;
    std::int64_t backlog = 0;
    bool isLoaded = true;
    for (const GroupPtr &group : scope.groups) {
        group->usedAt = time;
        group->ready.wakeDue(time);
        isLoaded = isLoaded && group->isLoaded;
        if (group->isDropped)
            continue;
        partitions += group->ready.readyCount();
        backlog += group->ready.backlog(request.maxPartitions, request.batch - backlog);
    }

    // A pop that cannot wait any longer says "this is all" only once it is up to date with the
    // whole cell.
    const bool isFull = partitions >= request.maxPartitions || backlog >= request.batch;
    const bool isLastChance = isOutOfTime(poll);
    const bool mayBeShort = isLoaded && (!isLastChance || poll.isCaughtUp || !m_waits);
    if (partitions == 0)
        poll.fillUntil.reset();
    // Its claim cannot leave before the next commit, so a pop with room to spare chooses only then.
    const bool choosesNow = isLastChance || m_groups.isWaking();
    if (partitions > 0 && (isFull || (mayBeShort && choosesNow))
        && (isLastChance || backlog >= request.batch || !poll.waitsToFill(*scope.groups.front())))
        co_return co_await claimReady(poll, scope);

    if (isLoaded && isLastChance) {
        if (mayBeShort)
            co_return std::optional(Delivery());
        const Result<> caughtUp = co_await m_tail.catchUp();
        if (!caughtUp)
            co_return caughtUp.error();
        poll.isCaughtUp = true;
        co_return again;
    }

    if (m_scopes.isCurrent(scope)) {
        WaitRoom::Watch watch(m_room, *poll.waiter);
        for (const GroupPtr &group : scope.groups) {
            watch.add(Topic::group(group->id));
            m_groups.review(group);
        }
        if (scope.catalogChanges)
            watch.add(Topic::catalog());
        if (isLoaded)
            poll.ifMissing = Catalog::IfMissing::Skip;
        co_await sleep(poll, poll.fillUntil > time ? *poll.fillUntil
                             : isLoaded            ? poll.deadline
                                                   : time + 1s);
    }
    for (const GroupPtr &group : scope.groups) {
        if (group->failure)
            co_return Error(*group->failure);
    }
    co_return again;
}

QCoro::Task<Popper::Round> Popper::claimReady(Poll &poll, Scope &scope)
{
    const PopRequest &request = poll.request;
    const std::size_t most = std::min(std::size_t(request.maxPartitions), mostCandidates);
    std::vector<Claimer::Candidate> candidates;
    std::int64_t backlog = 0;
    const auto wantsMore = [&] { return candidates.size() < most && backlog < request.batch; };
    for (std::size_t left = scope.groups.size(); left > 0 && wantsMore(); --left) {
        const GroupPtr &group = scope.groups[scope.turn++ % scope.groups.size()];
        while (!group->isDropped && group->ready.hasReady() && wantsMore()) {
            const ReadySet::Turn turn = group->ready.take();
            candidates.push_back({{group->queue->id, group->id, turn.partitionId}, group});
            backlog += turn.backlog;
        }
        m_groups.review(group);
    }

    Result<Claimer::Claimed> claimed = co_await m_claimer.claim(request, std::move(candidates));
    if (!claimed)
        co_return claimed.error();
    for (const ClaimOutcome &claim : claimed->outcome.claims) {
        if (claim.verdict == Verdict::Gone)
            m_groups.drop(claim.groupId);
    }
    co_return claimed->delivery.parts.empty() ? std::nullopt
                                              : std::optional(std::move(claimed->delivery));
}

QCoro::Task<Popper::Round> Popper::fromPartition(Poll &poll)
{
    const PopRequest &request = poll.request;
    const std::optional<Delivery> again;
    // It watches before it looks, so that nothing can happen unseen in between.
    WaitRoom::Watch watch(m_room, *poll.waiter);
    watch.add(Topic::lane(laneKey(request.tenant, request.queue, request.partition)));
    const Result<ScopePtr> scope = co_await m_scopes.resolve(request, Catalog::IfMissing::Skip);
    if (!scope)
        co_return scope.error();

    Instant until = poll.deadline;
    if (const std::optional<ClaimTarget> target = (*scope)->partition) {
        watch.add(Topic::cursor(target->groupId, target->partitionId));
        watch.add(Topic::queue(target->queueId));
        std::vector<Claimer::Candidate> only{{*target}};
        Result<Claimer::Claimed> claimed = co_await m_claimer.claim(request, std::move(only));
        if (!claimed)
            co_return claimed.error();
        if (!claimed->delivery.parts.empty())
            co_return std::optional(std::move(claimed->delivery));

        const ClaimOutcome &claim = claimed->outcome.claims.front();
        if (claim.verdict == Verdict::Gone)
            m_scopes.forget(request);
        if (claim.verdict == Verdict::Gone || claim.verdict == Verdict::Done)
            co_return again;
        if (claim.verdict != Verdict::Empty)
            until = std::min(until, now() + (claim.verdict == Verdict::Busy ? 10ms : claim.wait));
    }
    if (isOutOfTime(poll))
        co_return std::optional(Delivery());
    co_await sleep(poll, until);
    co_return again;
}

} // namespace laneway
