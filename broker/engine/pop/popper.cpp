#include "engine/pop/popper.h"

#include "engine/support/keys.h"

#include <algorithm>

namespace laneway {
namespace {

using namespace std::chrono_literals;

/// Bounds one pop's share of a commit.
constexpr std::size_t mostCandidates = 1000;
/// How many partitions that cannot be read a pop passes over, in search of one that can.
constexpr std::int64_t mostUnreadable = 32;
/// How long past its deadline a pop may go on looking. SDKs allow five seconds.
constexpr auto longestOvertime = 2s;
/// Longer than a ready set keeps a locked partition back.
constexpr auto lockPause = 25ms;

/// The groups that have work: by their queue's priority, and then the longest unserved first.
std::vector<GroupPtr> inTurn(Scope &scope)
{
    std::vector<GroupPtr> groups;
    std::ranges::copy_if(scope.groups, std::back_inserter(groups), &Group::hasWork);
    if (groups.size() < 2)
        return groups;
    const auto priority = [](const GroupPtr &group) { return group->queue->options.priority; };
    std::ranges::sort(groups, {}, &Group::servedAt);
    if (!scope.guard.yields(priority(groups.front())
                            < priority(std::ranges::max(groups, {}, priority))))
        std::ranges::stable_sort(groups, std::greater(), priority);
    return groups;
}

} // namespace

struct Popper::Poll {
    const PopRequest &request;
    Instant deadline;
    Meters::Visit &visit;
    std::shared_ptr<Waiter> waiter = std::make_shared<Waiter>();
    /// A pop creates its queue, but not again if the queue is deleted while it waits.
    Catalog::IfMissing ifMissing = Catalog::IfMissing::Create;
    /// Until when it waits for a short batch to fill.
    std::optional<Instant> fillUntil;
    bool isCaughtUp = false;
    bool hasOutwaitedClaims = false;
    /// How many partitions to try at least. It grows while those tried have nothing to give.
    std::size_t spread = 1;
    /// Its claims that got nothing, and met messages that cannot be read.
    std::int64_t unreadable = 0;

    /// Whether to look again after a claim that got nothing. A cursor that was locked, as by a
    /// chore on another broker, is usually free a moment later, and is no reason for a 204.
    [[nodiscard]] bool outwaitsLock(const std::vector<ClaimOutcome> &claims) const
    {
        return std::ranges::count(claims, Verdict::Busy, &ClaimOutcome::verdict) > 0
               && now() < deadline + longestOvertime / 2;
    }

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
    return !m_waits || m_context.isPopMaintenance || now() >= poll.deadline;
}

QCoro::Task<> Popper::sleep(Poll &poll, Instant until)
{
    ++m_waitingCount;
    poll.visit.isWaiting = true;
    co_await poll.waiter->sleepUntil(m_context.alarms, until);
    poll.visit.isWaiting = false;
    --m_waitingCount;
}

QCoro::Task<Result<Delivery>> Popper::pop(PopRequest request)
{
    Meters::Visit visit(m_context.meters, request.tenant, request.queue, request.worker);
    Poll poll{request, now() + request.patience, visit};
    const std::stop_callback onHangUp(request.hangUp, [this, waiter = poll.waiter] {
        QMetaObject::invokeMethod(
            &m_receiver, [waiter] { waiter->wake(); }, Qt::QueuedConnection);
    });

    if (request.route != PopRequest::Route::Partition)
        co_return co_await serve(poll);

    // Only one of the pops that wait for a partition can have it, so only the first one tries.
    const Topic line = Topic::turn(
        mixKey(laneKey(request.tenant, request.queue, request.partition), request.group));
    std::optional<WaitRoom::Watch> place(std::in_place, m_room, *poll.waiter);
    if (request.patience > 0ms)
        place->add(line);
    while (!m_room.isFirst(line, *poll.waiter) && !isOutOfTime(poll)
           && !request.hangUp.stop_requested())
        co_await sleep(poll, poll.deadline);
    Result<Delivery> delivery = co_await serve(poll);
    const bool wasFirst = m_room.isFirst(line, *poll.waiter);
    place.reset();
    if (wasFirst)
        m_context.alarms.at(now(), [this, line] { m_room.wakeFirst(line); });
    co_return delivery;
}

QCoro::Task<Result<Delivery>> Popper::serve(Poll &poll)
{
    const PopRequest &request = poll.request;
    constexpr int mostContentions = 20;
    for (int contentions = 0; !request.hangUp.stop_requested() && !m_context.isPopMaintenance;) {
        QCoro::Task<Round> task = request.route == PopRequest::Route::Partition
                                      ? fromPartition(poll)
                                      : fromReadySets(poll);
        Round round = co_await task;
        if (round && *round) {
            poll.visit.isEmpty = (*round)->parts.empty();
            co_return std::move(**round);
        }
        if (round && poll.spread > 1 && now() > poll.deadline + longestOvertime)
            break;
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
    poll.visit.isEmpty = true;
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
    poll.visit.groupIds.clear();
    for (const GroupPtr &group : scope.groups) {
        poll.visit.groupIds.push_back(group->id);
        group->usedAt = time;
        group->ready.wakeDue(time);
        isLoaded = isLoaded && group->isLoaded;
        if (!group->hasWork())
            continue;
        partitions += group->ready.readyCount();
        backlog += group->ready.backlog(request.maxPartitions, request.batch - backlog);
    }

    // A pop that cannot wait any longer says "this is all" only once it is up to date with the
    // whole cell.
    const bool isFull = (partitions >= request.maxPartitions || backlog >= request.batch)
                        && (isLoaded || scope.groups.size() == 1);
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
            co_return co_await lookOnceMore(poll, scope);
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
        poll.spread = 1;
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

/// Partitions that other pops are claiming may be free again in a moment: at once if those take no
/// lease, and otherwise if they turn out not to need them.
QCoro::Task<Popper::Round> Popper::lookOnceMore(Poll &poll, const Scope &scope)
{
    const Instant until = poll.deadline + longestOvertime;
    WaitRoom::Watch watch(m_room, *poll.waiter);
    bool isWorthIt = false;
    for (const GroupPtr &group : scope.groups) {
        if (group->claimingWithoutLease > 0 || (group->claiming > 0 && !poll.hasOutwaitedClaims)) {
            watch.add(Topic::settled(group->id));
            isWorthIt = true;
        }
    }
    if (!isWorthIt || !m_waits || now() >= until)
        co_return std::optional(Delivery());
    poll.hasOutwaitedClaims = true;
    co_await poll.waiter->sleepUntil(m_context.alarms, until);
    co_return std::optional<Delivery>();
}

QCoro::Task<Popper::Round> Popper::claimReady(Poll &poll, Scope &scope)
{
    const PopRequest &request = poll.request;
    const std::size_t most = std::min(std::size_t(request.maxPartitions), mostCandidates);
    std::vector<Claimer::Candidate> candidates;
    std::int64_t backlog = 0;
    const auto wantsMore = [&] {
        return candidates.size() < poll.spread
               || (candidates.size() < most && backlog < request.batch);
    };
    std::vector<GroupPtr> used;
    for (const GroupPtr &group : inTurn(scope)) {
        if (!wantsMore())
            break;
        group->servedAt = now();
        ++group->claiming;
        group->claimingWithoutLease += request.autoAck ? 1 : 0;
        used.push_back(group);
        while (group->hasWork() && wantsMore()) {
            const ReadySet::Turn turn = group->ready.take();
            candidates.push_back({{group->queue->id, group->id, turn.partitionId}, group, turn});
            backlog += turn.backlog;
        }
        m_groups.review(group);
    }

    Result<Claimer::Claimed> claimed = co_await m_claimer.claim(request, std::move(candidates));
    for (const GroupPtr &group : used) {
        --group->claiming;
        group->claimingWithoutLease -= request.autoAck ? 1 : 0;
        m_room.wakeAll(Topic::settled(group->id));
    }
    if (!claimed)
        co_return claimed.error();
    poll.spread = std::min(poll.spread * 8, mostCandidates);
    for (const ClaimOutcome &claim : claimed->outcome.claims) {
        if (claim.verdict == Verdict::Gone)
            m_groups.drop(claim.groupId);
    }
    // Such a partition goes to the back of the line, so the error waits until all have had a turn.
    // Trying more than it needs would upset that order.
    if (claimed->delivery.parts.empty() && claimed->unreadable) {
        poll.spread = 1;
        std::int64_t ready = 0;
        for (const GroupPtr &group : scope.groups)
            ready += group->ready.readyCount();
        if (++poll.unreadable >= std::min(ready, mostUnreadable))
            co_return *claimed->unreadable;
    }
    if (claimed->delivery.parts.empty() && isOutOfTime(poll)
        && poll.outwaitsLock(claimed->outcome.claims))
        co_await m_context.alarms.sleep(lockPause);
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
        poll.visit.groupIds.assign(1, target->groupId);
        watch.add(Topic::cursor(target->groupId, target->partitionId));
        watch.add(Topic::queue(target->queueId));
        std::vector<Claimer::Candidate> only{{*target}};
        Result<Claimer::Claimed> claimed = co_await m_claimer.claim(request, std::move(only));
        if (!claimed)
            co_return claimed.error();
        if (!claimed->delivery.parts.empty())
            co_return std::optional(std::move(claimed->delivery));
        if (claimed->unreadable)
            co_return *claimed->unreadable;

        const ClaimOutcome &claim = claimed->outcome.claims.front();
        if (claim.verdict == Verdict::Gone)
            m_scopes.forget(request);
        if (claim.verdict == Verdict::Gone || claim.verdict == Verdict::Done
            || claim.verdict == Verdict::Sift)
            co_return again;
        if (isOutOfTime(poll) && poll.outwaitsLock(claimed->outcome.claims)) {
            co_await m_context.alarms.sleep(lockPause);
            co_return again;
        }
        if (claim.verdict == Verdict::Leased || claim.verdict == Verdict::NotDue)
            until = std::min(until, now() + claim.wait);
        else if (claim.verdict == Verdict::Busy || claim.verdict == Verdict::Limited)
            until = std::min(until, now() + (claim.verdict == Verdict::Busy ? 10ms : 100ms));
    }
    if (isOutOfTime(poll))
        co_return std::optional(Delivery());
    co_await sleep(poll, until);
    co_return again;
}

} // namespace laneway
