#pragma once

#include "engine/catalog.h"
#include "engine/commit/committer.h"
#include "engine/pop/readyset.h"
#include "engine/pop/waitroom.h"

namespace laneway {

/// One group on one queue, for as long as this broker's pops use it.
struct Group {
    std::int64_t id = 0;
    QueuePtr queue;
    ReadySet ready;
    /// Until then the ready set may hold too little.
    bool isLoaded = false;
    /// No longer kept up to date: a pop must look the group up again.
    bool isDropped = false;
    /// Why it was dropped, if it could not be loaded.
    std::optional<Error> failure;

    /// While it is paused or has all the leases it may, its ready partitions are not tried.
    Instant stoppedUntil;
    bool isPaused = false;

    /// Pops whose claims are in flight, and how many of those take no lease.
    int claiming = 0;
    int claimingWithoutLease = 0;

    Instant usedAt;
    /// When a pop last took from it, for the turns among a discovery's queues.
    Instant servedAt;
    Instant alarmAt = Instant::max();
    bool isListedForWaking = false;

    [[nodiscard]] bool hasWork() const
    {
        return !isDropped && ready.hasReady() && stoppedUntil == Instant();
    }
};

using GroupPtr = std::shared_ptr<Group>;

/// Keeps the ready sets complete from the journal, and wakes the pops that wait on them.
class Groups
{
public:
    Groups(Context &context, Committer &committer, WaitRoom &room)
        : m_context(context), m_committer(committer), m_room(room)
    {
    }

    /// The group, which starts to load if it is new here.
    GroupPtr open(std::int64_t groupId, const QueuePtr &queue);

    /// Follows a commit of any broker.
    void apply(const JournalEntry &entry);
    /// Lets pops that wait for an append's messages claim them in the append's own commit.
    void expect(const Append &append);
    /// What became of a partition that was taken from the group's ready set.
    void settle(const GroupPtr &group, const ClaimOutcome &outcome, Instant sentAt);
    void putBack(const GroupPtr &group, std::int64_t partitionId);
    /// Call after changing a group's ready set.
    void review(const GroupPtr &group);
    /// Wakes one waiting pop after another while their groups have ready partitions. It runs just
    /// before a commit, so each finds all that has become ready.
    void wakeWaiters();
    [[nodiscard]] bool isWaking() const { return m_isWaking; }

    void drop(std::int64_t groupId);
    void dropAll();
    void dropUnusedSince(Instant time);

private:
    void apply(const Change &change);
    void released(std::int64_t groupId, std::int64_t partitionId, std::int64_t next,
                  std::int64_t version);
    [[nodiscard]] GroupPtr find(std::int64_t groupId) const;
    QCoro::Task<> load(GroupPtr group);

    Context &m_context;
    Committer &m_committer;
    WaitRoom &m_room;
    std::unordered_map<std::int64_t, GroupPtr> m_byId;
    std::unordered_map<std::int64_t, std::vector<GroupPtr>> m_byQueue;
    std::vector<GroupPtr> m_toWake;
    bool m_isWaking = false;
};

} // namespace laneway
