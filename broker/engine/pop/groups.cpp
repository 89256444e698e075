#include "engine/pop/groups.h"

namespace laneway {

GroupPtr Groups::find(std::int64_t groupId) const
{
    const auto found = m_byId.find(groupId);
    return found == m_byId.end() ? nullptr : found->second;
}

GroupPtr Groups::open(std::int64_t groupId, const QueuePtr &queue)
{
    GroupPtr group = find(groupId);
    if (!group) {
        group = std::make_shared<Group>(Group{.id = groupId, .queue = queue, .usedAt = now()});
        // It follows the journal before the scan begins, so nothing falls between the two.
        m_byId.emplace(groupId, group);
        m_byQueue[queue->id].push_back(group);
        m_context.background.add(load(group));
    }
    return group;
}

QCoro::Task<> Groups::load(GroupPtr group)
{
    constexpr int pagePartitions = 10'000;
    for (std::optional<std::string> from = ""; from;) {
        const Result<Rows> page = co_await m_context.messagePool.query(
            "SELECT * FROM laneway.scan_backlog($1, $2, $3)", group->id, from, pagePartitions);
        if (group->isDropped || m_context.background.isStopping())
            co_return;
        if (!page) {
            if (page.error().kind != Error::Kind::NotFound)
                group->failure = page.error().beforeWriting();
            drop(group->id);
            co_return;
        }
        from.reset();
        for (const Rows::Row row : *page) {
            const std::int64_t next = row["next_offset"].integer();
            const std::int64_t head = row["head"].integer();
            if (next < head)
                group->ready.offer(row["partition_id"].integer(), next, head,
                                   row["version"].integer(), int(row["priority"].integer()));
            if (!row["resume_at"].isNull())
                from = row["resume_at"].text();
        }
        review(group);
    }
    group->isLoaded = true;
    m_room.wakeAll(Topic::group(group->id));
}

void Groups::apply(const JournalEntry &entry)
{
    for (const AppendOutcome &append : entry.appends) {
        if (append.verdict != Verdict::Done || append.first == append.end)
            continue;
        if (const auto groups = m_byQueue.find(append.queueId); groups != m_byQueue.end()) {
            for (const GroupPtr &group : groups->second) {
                group->ready.appended(append.partitionId, append.first, append.end,
                                      append.topPriority);
                review(group);
            }
        }
        m_room.wakeAll(Topic::lane(append.lane));
    }
    for (const MoveOutcome &move : entry.moves) {
        if (move.verdict == Verdict::Done && move.isReleased)
            released(move.groupId, move.partitionId, move.next, move.version);
    }
    // A lease is not followed: it could be heard of after its own release. Trying the partition
    // once finds out how long to leave it.
    for (const ClaimOutcome &claim : entry.claims) {
        if (claim.verdict == Verdict::Done && !claim.isLeased)
            released(claim.groupId, claim.partitionId, claim.end, claim.version);
    }
    for (const Change &change : entry.changes)
        apply(change);
}

void Groups::released(std::int64_t groupId, std::int64_t partitionId, std::int64_t next,
                      std::int64_t version)
{
    if (const GroupPtr group = find(groupId)) {
        group->ready.released(partitionId, next, version);
        if (!group->isPaused)
            group->stoppedUntil = {};
        review(group);
    }
    m_room.wakeAll(Topic::cursor(groupId, partitionId));
}

void Groups::apply(const Change &change)
{
    switch (change.kind) {
    case Change::Kind::QueueChanged:
        if (const auto groups = m_byQueue.find(change.queueId); groups != m_byQueue.end()) {
            for (const GroupPtr &group : std::vector(groups->second))
                drop(group->id);
        }
        m_room.wakeAll(Topic::queue(change.queueId));
        [[fallthrough]];
    case Change::Kind::QueueCreated:
        m_room.wakeAll(Topic::catalog());
        break;
    case Change::Kind::GroupChanged:
        drop(change.groupId);
        m_room.wakeAll(Topic::queue(change.queueId));
        break;
    case Change::Kind::CursorMoved:
        if (const GroupPtr group = find(change.groupId)) {
            group->ready.offer(change.partitionId, change.next, change.head, change.version);
            review(group);
        }
        m_room.wakeAll(Topic::cursor(change.groupId, change.partitionId));
        break;
    case Change::Kind::PopsStopped:
    case Change::Kind::PopsResumed:
        break;
    }
}

void Groups::expect(const Append &append)
{
    if (const auto groups = m_byQueue.find(append.queueId); groups != m_byQueue.end()) {
        for (const GroupPtr &group : groups->second) {
            if (m_room.count(Topic::group(group->id)) > 0) {
                group->ready.expect(append.cleared.partitionId);
                review(group);
            }
        }
    }
    m_room.wakeAll(Topic::lane(append.lane));
}

void Groups::settle(const GroupPtr &group, const ClaimOutcome &outcome, Instant sentAt)
{
    using namespace std::chrono_literals;
    group->ready.settle(outcome, sentAt);
    // A resume is announced, and drops the group. A lease that expires is not, so a limit is
    // tried again soon.
    group->isPaused = group->isPaused || outcome.verdict == Verdict::Paused;
    if (group->isPaused)
        group->stoppedUntil = Instant::max();
    else if (outcome.verdict == Verdict::Limited)
        group->stoppedUntil = sentAt + 100ms;
    review(group);
}

void Groups::putBack(const GroupPtr &group, std::int64_t partitionId)
{
    group->ready.putBack(partitionId);
    review(group);
}

void Groups::review(const GroupPtr &group)
{
    if (group->isDropped)
        return;
    if (group->hasWork() && !group->isListedForWaking
        && m_room.count(Topic::group(group->id)) > 0) {
        group->isListedForWaking = true;
        m_toWake.push_back(group);
        m_committer.requestGather();
    }

    const Instant due = group->stoppedUntil != Instant()
                            ? group->stoppedUntil
                            : group->ready.nextDue().value_or(Instant::max());
    if (due >= group->alarmAt)
        return;
    group->alarmAt = due;
    m_context.alarms.at(due, [this, due, weak = std::weak_ptr(group)] {
        const GroupPtr ringing = weak.lock();
        if (!ringing || ringing->alarmAt != due)
            return;
        ringing->alarmAt = Instant::max();
        if (ringing->stoppedUntil <= now())
            ringing->stoppedUntil = {};
        ringing->ready.wakeDue(now());
        review(ringing);
    });
}

void Groups::wakeWaiters()
{
    m_isWaking = true;
    for (std::size_t i = 0; i < m_toWake.size(); ++i) {
        // A pop that wants a fuller batch goes to the back of the line, so each is asked once.
        const GroupPtr group = m_toWake[i];
        const Topic topic = Topic::group(group->id);
        for (std::size_t left = m_room.count(topic); left > 0 && group->hasWork(); --left)
            m_room.wakeFirst(topic);
    }
    for (const GroupPtr &group : std::exchange(m_toWake, {}))
        group->isListedForWaking = false;
    m_isWaking = false;
}

void Groups::drop(std::int64_t groupId)
{
    const GroupPtr group = find(groupId);
    if (!group)
        return;
    group->isDropped = true;
    m_byId.erase(groupId);
    const auto siblings = m_byQueue.find(group->queue->id);
    std::erase(siblings->second, group);
    if (siblings->second.empty())
        m_byQueue.erase(siblings);
    m_room.wakeAll(Topic::group(groupId));
}

void Groups::dropAll()
{
    for (const auto &[id, group] : std::exchange(m_byId, {}))
        group->isDropped = true;
    m_byQueue.clear();
    m_room.wakeEveryone();
}

void Groups::dropUnusedSince(Instant time)
{
    std::vector<std::int64_t> unused;
    for (const auto &[id, group] : m_byId) {
        if (group->usedAt < time && m_room.count(Topic::group(id)) == 0)
            unused.push_back(id);
    }
    for (const std::int64_t id : unused)
        drop(id);
}

} // namespace laneway
