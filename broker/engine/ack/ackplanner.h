#pragma once

#include "engine/requests.h"
#include "engine/segmentcache.h"
#include "store/commit.h"
#include "store/journal.h"

namespace laneway {

/// A cursor as it was at one version.
struct CursorState {
    Uuid tenant;
    std::string group;
    std::int64_t queueId = 0;
    std::int64_t groupId = 0;
    std::int64_t partitionId = 0;
    std::int64_t version = 0;
    Cursor cursor;
    /// Nothing if there is no lease, or it is known to have expired.
    std::optional<Uuid> liveLease;
    /// The ids of the outstanding batch, from `cursor.next` on.
    std::vector<IdHash> batch;

    // The rest is known only when it was read from the database.
    int deliveries = 0;
    bool isFenced = false;
    std::optional<std::string> worker;
    RetryPolicy policy;
};

/// What a set of acks comes to, provided that its move commits.
struct AckPlan {
    AckOutcome outcome;
    /// Nothing if the cursor stays as it is.
    std::optional<Move> move;
    std::optional<NewDeadLetter> deadLetter;
    /// The lease that the move needs to be live.
    std::optional<Uuid> checkedLease;

    void addTo(Unit &unit) const;
};

/// Turns acks into cursor moves by the rules of model/ackrule.h. A move names the version that it
/// was planned on, so a plan from stale memory simply fails to commit.
class AckPlanner
{
public:
    enum class Source { MemoryFirst, Database };

    AckPlanner(Context &context, SegmentCache &segments);

    /// The caller holds the cursor's lock. A plan with no move, or with any ack that is not
    /// applied, always comes from the database.
    QCoro::Task<Result<AckPlan>> plan(Uuid tenant, const AckSet &set, Source source);
    /// Takes note that a plan has committed.
    void settle(const Uuid &tenant, const AckSet &set, const Move &move);

    /// Keeps a batch that this broker has just leased, so that acking it needs no read.
    void rememberLease(CursorState state);
    void evictUnusedSince(Instant time) { m_leased.evictUnusedSince(time); }

private:
    std::optional<AckPlan> planFromMemory(const Uuid &tenant, const AckSet &set);
    QCoro::Task<Result<std::optional<CursorState>>> read(Uuid tenant, const AckSet &set);
    QCoro::Task<Result<>> placeOutsideBatch(const CursorState &state, const AckSet &set,
                                            std::vector<PlacedAck> &placed);
    QCoro::Task<Result<std::optional<NewDeadLetter>>>
    copyForDeadLetter(const CursorState &state, std::int64_t offset, std::string error);

    Context &m_context;
    SegmentCache &m_segments;
    LruCache<std::uint64_t, CursorState> m_leased;
};

} // namespace laneway
