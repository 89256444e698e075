#include "engine/ack/ackplanner.h"

#include "engine/support/keys.h"
#include "model/envelope.h"

#include <algorithm>

namespace laneway {
namespace {

constexpr std::size_t leaseMemoryBytes = std::size_t(32) << 20;

/// Finds acks in the outstanding batch. Where an id is there several times, as it can be with
/// dedup off, each mention means the next one.
std::vector<PlacedAck> placeInBatch(const CursorState &state, const std::vector<Ack> &acks)
{
    std::vector<PlacedAck> placed;
    placed.reserve(acks.size());
    const auto inOrder = std::ranges::mismatch(acks, state.batch, {}, &Ack::hash);
    if (inOrder.in1 == acks.end()) {
        for (const Ack &ack : acks)
            placed.push_back({state.cursor.next + std::int64_t(placed.size()), ack.status});
        return placed;
    }

    // The offsets of each id, the earliest last.
    std::unordered_map<IdHash, std::vector<std::int64_t>, IdHash::Hasher> offsets;
    for (const Ack &ack : acks)
        offsets.try_emplace(ack.hash);
    for (std::size_t i = state.batch.size(); i-- > 0;) {
        if (const auto found = offsets.find(state.batch[i]); found != offsets.end())
            found->second.push_back(state.cursor.next + std::int64_t(i));
    }
    for (const Ack &ack : acks) {
        std::vector<std::int64_t> &own = offsets[ack.hash];
        placed.push_back({own.empty() ? std::nullopt : std::optional(own.back()), ack.status});
        if (own.size() > 1)
            own.pop_back();
    }
    return placed;
}

std::optional<AckOutcome::Refusal> refusalOf(const CursorState &state, const AckSet &set,
                                             bool isFenced)
{
    if (set.leaseIds.empty() && !set.cycle)
        return isFenced ? std::optional(AckOutcome::Refusal::AfterSeek) : std::nullopt;
    if (!state.liveLease || !set.leaseIds.contains(*state.liveLease))
        return AckOutcome::Refusal::BadLease;
    return std::nullopt;
}

AckPlan planOf(const CursorState &state, const AckSet &set, AckDecision decision)
{
    const Cursor &after = decision.cursor;
    AckPlan plan;
    plan.outcome.effects = std::move(decision.effects);
    plan.outcome.isLeaseReleased = state.cursor.batchEnd && !after.batchEnd;
    plan.outcome.moved = after.next - state.cursor.next;
    // A cycle that moves nothing still needs its lease checked in the commit.
    if (after == state.cursor && !set.cycle)
        return plan;
    plan.move = state.moveTo(after);
    plan.move->needsLiveLease = !set.leaseIds.empty();
    if (!set.leaseIds.empty())
        plan.checkedLease = state.liveLease;
    return plan;
}

/// Only for a cursor with an outstanding batch.
AckDecision decideCycle(const Cursor &cursor, const AckSet::Cycle &cycle)
{
    const std::int64_t end = std::max(cursor.batchEnd.value_or(0), cursor.next);
    if (!cycle.completes)
        return {{.next = cursor.next, .failures = cursor.failures}};
    if (cycle.releases)
        return {{.next = end}};
    const std::int64_t next =
        cursor.next + std::clamp<std::int64_t>(cycle.count, 0, end - cursor.next);
    return {{next, cursor.batchEnd, cursor.failures}};
}

/// The signal's own error, or else the first that came with any ack that is not completed.
std::optional<std::string> errorOf(const AckSet &set, std::size_t signal)
{
    if (set.acks[signal].error)
        return set.acks[signal].error;
    const auto first = std::ranges::find_if(
        set.acks, [](const Ack &ack) { return ack.status != AckStatus::Completed && ack.error; });
    return first == set.acks.end() ? std::nullopt : first->error;
}

} // namespace

void AckPlan::addTo(Unit &unit) const
{
    if (move)
        unit.moves.push_back(*move);
    if (deadLetter)
        unit.deadLetters.push_back(*deadLetter);
}

AckPlanner::AckPlanner(Context &context, SegmentCache &segments)
    : m_context(context), m_segments(segments), m_leased(leaseMemoryBytes)
{
}

void AckPlanner::rememberLease(CursorState state)
{
    const std::uint64_t key = cursorKey(state.address.partitionId, state.address.group);
    const std::size_t bytes = bytesOf(state.batch).size() + state.address.group.size();
    m_leased.put(key, std::move(state), bytes);
}

std::optional<AckPlan> AckPlanner::planFromMemory(const Uuid &tenant, const AckSet &set)
{
    const CursorState *state = m_leased.find(cursorKey(set.partitionId, set.group));
    if (state == nullptr || state->address != CursorAddress{tenant, set.partitionId, set.group}
        || refusalOf(*state, set, false))
        return std::nullopt;
    // Counting messages needs the group's filter, which only the database has.
    if (set.cycle && !set.cycle->releases)
        return std::nullopt;
    if (set.cycle)
        return planOf(*state, set, decideCycle(state->cursor, *set.cycle));
    const std::vector<PlacedAck> placed = placeInBatch(*state, set.acks);
    const auto isPlain = [](const PlacedAck &ack) {
        return ack.offset && ack.status == AckStatus::Completed;
    };
    if (!std::ranges::all_of(placed, isPlain))
        return std::nullopt;
    return planOf(*state, set, decideAcks(state->cursor, RetryPolicy(), placed));
}

QCoro::Task<Result<AckPlan>> AckPlanner::plan(Uuid tenant, const AckSet &set, Source source)
{
    if (source == Source::MemoryFirst) {
        if (std::optional<AckPlan> plan = planFromMemory(tenant, set))
            co_return std::move(*plan);
    }

    const CursorAddress address{tenant, set.partitionId, set.group};
    Result<std::optional<StoredCursor>> found =
        co_await StoredCursor::read(m_context.messagePool, address, StoredCursor::Purpose::Ack);
    if (!found)
        co_return found.error();
    AckPlan plan;
    plan.outcome.refusal =
        *found ? refusalOf(**found, set, (*found)->isFenced) : AckOutcome::Refusal::NoCursor;
    if (!plan.outcome.refusal && (*found)->isHeld)
        plan.outcome.refusal = AckOutcome::Refusal::Held;
    if (plan.outcome.refusal)
        co_return plan;

    StoredCursor &stored = **found;
    std::vector<PlacedAck> placed = placeInBatch(stored, set.acks);
    if (const Result<> searched = co_await placeOutsideBatch(stored, set, placed); !searched)
        co_return searched.error().beforeWriting();
    std::optional<AckSet::Cycle> cycle = set.cycle;
    if (cycle && !cycle->releases && stored.headerFilter) {
        const Result<std::int64_t> offsets = co_await offsetsSpanned(stored, cycle->count);
        if (!offsets)
            co_return offsets.error();
        cycle->count = *offsets;
    }
    const AckDecision decision =
        cycle ? decideCycle(stored.cursor, *cycle)
              : decideAcks(stored.cursor, stored.options.retryPolicy(), placed, stored.deliveries);
    plan = planOf(stored, set, decision);
    if (decision.signal) {
        const Result<> applied = co_await applySignal(stored, set, *decision.signal, plan);
        if (!applied)
            co_return applied.error();
    }
    if (decision.cursor.batchEnd)
        rememberLease(stored);
    co_return plan;
}

/// Adds what follows from the ack that ended the batch: a wait, a hold or a dead letter.
QCoro::Task<Result<>> AckPlanner::applySignal(const StoredCursor &stored, const AckSet &set,
                                              std::size_t signal, AckPlan &plan)
{
    if (!plan.move)
        co_return Done{};
    Move &move = *plan.move;
    AckEffect &effect = plan.outcome.effects[signal];
    const Ack &ack = set.acks[signal];
    const std::optional<std::string> error = errorOf(set, signal);

    if (effect == AckEffect::Applied) {
        move.error = error;
        if (ack.delay) {
            move.wait = *ack.delay;
        } else if (ack.status == AckStatus::Failed) {
            const double jitter = std::uniform_real_distribution()(m_jitter);
            move.wait = stored.options.retryPolicy().backoff(move.failures, jitter);
        }
        co_return Done{};
    }

    const std::string reason = error.value_or("Retries exhausted");
    if (effect == AckEffect::Held) {
        move.holds = true;
        move.error = reason;
    } else if (effect == AckEffect::DeadLettered) {
        auto copy = co_await stored.deadLetterAt(m_segments, move.next - 1, reason);
        if (!copy)
            co_return copy.error();
        plan.deadLetter = std::move(*copy);
        effect = plan.deadLetter ? effect : AckEffect::Dropped;
    }
    co_return Done{};
}

void AckPlanner::settle(const AckSet &set, const Move &move)
{
    Counts &counts = m_context.meters.of({.groupId = move.groupId});
    const auto completed = std::ranges::count(set.acks, AckStatus::Completed, &Ack::status);
    counts[Counter::Completed] += completed;
    counts[Counter::Failed] += std::ssize(set.acks) - completed;

    const std::uint64_t key = cursorKey(set.partitionId, set.group);
    CursorState *state = m_leased.find(key);
    if (state == nullptr || state->groupId != move.groupId || state->version > move.version)
        return;
    if (move.releases || state->version < move.version
        || std::size_t(move.consumed) > state->batch.size()) {
        m_leased.erase(key);
        return;
    }
    ++state->version;
    state->cursor.next = move.next;
    state->batch.erase(state->batch.begin(), state->batch.begin() + move.consumed);
}

/// How many offsets the next `count` messages of a filtered group's batch reach over.
QCoro::Task<Result<std::int64_t>> AckPlanner::offsetsSpanned(const StoredCursor &stored,
                                                             std::int64_t count)
{
    const std::int64_t next = stored.cursor.next;
    const Result<HeaderFilter> filter = stored.filter();
    if (!filter)
        co_return filter.error();
    std::vector<Span> batch{
        {stored.address.partitionId, next, stored.cursor.batchEnd.value_or(next)}};
    const Result<std::vector<Span>> spans = co_await m_segments.read(std::move(batch));
    if (!spans)
        co_return spans.error().beforeWriting();

    std::int64_t spanned = 0;
    const Result<> read =
        forEachMessage(spans->front(), [&](const Message &message, auto offset, auto) {
            if (count > 0 && filter->matches(Envelope::read(message.envelope).headers)) {
                --count;
                spanned = offset + 1 - next;
            }
        });
    if (!read)
        co_return read.error();
    co_return spanned;
}

/// Looks behind the cursor, and ahead of it too when there is no outstanding batch: first close
/// by, and then as far as an ack can reach.
QCoro::Task<Result<>> AckPlanner::placeOutsideBatch(const CursorState &state, const AckSet &set,
                                                    std::vector<PlacedAck> &placed)
{
    constexpr std::array<std::int64_t, 2> reaches{2'000, 100'000};
    const std::int64_t next = state.cursor.next;
    for (const std::int64_t reach : reaches) {
        std::vector<IdHash> unplaced;
        for (std::size_t i = 0; i < placed.size(); ++i) {
            if (!placed[i].offset)
                unplaced.push_back(set.acks[i].hash);
        }
        if (unplaced.empty())
            break;
        const Bytes hashes{bytesOf(unplaced)};
        const Result<Rows> rows = co_await m_context.messagePool.query(
            R"(SELECT DISTINCT ON (id_hash) * FROM laneway.find_ids($1, $2, $3, $4)
               ORDER BY id_hash, message_offset < $5, message_offset)",
            state.address.partitionId, next - reach, state.cursor.batchEnd ? next : next + reach,
            hashes, next);
        if (!rows)
            co_return rows.error();

        std::unordered_map<IdHash, std::int64_t, IdHash::Hasher> offsets;
        for (const Rows::Row row : *rows)
            offsets.emplace(row["id_hash"].hashes().at(0), row["message_offset"].integer());
        for (std::size_t i = 0; i < placed.size(); ++i) {
            const auto found = offsets.find(set.acks[i].hash);
            if (!placed[i].offset && found != offsets.end())
                placed[i].offset = found->second;
        }
    }
    co_return Done{};
}

} // namespace laneway
