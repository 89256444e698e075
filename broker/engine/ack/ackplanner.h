#pragma once

#include "engine/ack/cursorstate.h"
#include "engine/requests.h"
#include "engine/support/lrucache.h"

namespace laneway {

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
    void settle(const AckSet &set, const Move &move);

    /// Keeps a batch that this broker has just leased, so that acking it needs no read.
    void rememberLease(CursorState state);
    void evictUnusedSince(Instant time) { m_leased.evictUnusedSince(time); }

private:
    std::optional<AckPlan> planFromMemory(const Uuid &tenant, const AckSet &set);
    QCoro::Task<Result<std::int64_t>> offsetsSpanned(const StoredCursor &stored,
                                                     std::int64_t count);
    QCoro::Task<Result<>> placeOutsideBatch(const CursorState &state, const AckSet &set,
                                            std::vector<PlacedAck> &placed);
    QCoro::Task<Result<>> applySignal(const StoredCursor &stored, const AckSet &set,
                                      std::size_t signal, AckPlan &plan);

    Context &m_context;
    SegmentCache &m_segments;
    LruCache<std::uint64_t, CursorState> m_leased;
    std::minstd_rand m_jitter{std::random_device()()};
};

} // namespace laneway
