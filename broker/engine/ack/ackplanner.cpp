#include "engine/ack/ackplanner.h"

#include "engine/support/keys.h"
#include "model/queueoptions.h"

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

std::optional<AckOutcome::Refusal> refusalOf(const CursorState &state, const AckSet &set)
{
    if (set.leaseIds.empty())
        return state.isFenced ? std::optional(AckOutcome::Refusal::AfterSeek) : std::nullopt;
    if (!state.liveLease || std::ranges::find(set.leaseIds, *state.liveLease) == set.leaseIds.end())
        return AckOutcome::Refusal::BadLease;
    return std::nullopt;
}

AckPlan planOf(const CursorState &state, const AckSet &set, AckDecision decision)
{
    const Cursor &after = decision.cursor;
    AckPlan plan;
    plan.outcome.effects = std::move(decision.effects);
    plan.outcome.isLeaseReleased = state.cursor.batchEnd && !after.batchEnd;
    if (after == state.cursor)
        return plan;
    plan.move = {.groupId = state.groupId,
                 .partitionId = state.partitionId,
                 .version = state.version,
                 .needsLiveLease = !set.leaseIds.empty(),
                 .next = after.next,
                 .releases = !after.batchEnd,
                 .failures = after.failures,
                 .consumed = after.next - state.cursor.next};
    if (!set.leaseIds.empty())
        plan.checkedLease = state.liveLease;
    return plan;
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
    const std::uint64_t key = cursorKey(state.partitionId, state.group);
    const std::size_t bytes = bytesOf(state.batch).size() + state.group.size();
    m_leased.put(key, std::move(state), bytes);
}

std::optional<AckPlan> AckPlanner::planFromMemory(const Uuid &tenant, const AckSet &set)
{
    const CursorState *state = m_leased.find(cursorKey(set.partitionId, set.group));
    if (state == nullptr || state->tenant != tenant || state->partitionId != set.partitionId
        || state->group != set.group || refusalOf(*state, set))
        return std::nullopt;
    const std::vector<PlacedAck> placed = placeInBatch(*state, set.acks);
    const auto isPlain = [](const PlacedAck &ack) {
        return ack.offset && ack.status == AckStatus::Completed;
    };
    if (!std::ranges::all_of(placed, isPlain))
        return std::nullopt;
    return planOf(*state, set, decideAcks(state->cursor, state->policy, placed));
}

QCoro::Task<Result<AckPlan>> AckPlanner::plan(Uuid tenant, const AckSet &set, Source source)
{
    if (source == Source::MemoryFirst) {
        if (std::optional<AckPlan> plan = planFromMemory(tenant, set))
            co_return std::move(*plan);
    }

    Result<std::optional<CursorState>> found = co_await read(tenant, set);
    if (!found)
        co_return found.error().beforeWriting();
    AckPlan plan;
    plan.outcome.refusal = *found ? refusalOf(**found, set) : AckOutcome::Refusal::NoCursor;
    if (plan.outcome.refusal)
        co_return plan;

    CursorState &state = **found;
    std::vector<PlacedAck> placed = placeInBatch(state, set.acks);
    if (const Result<> searched = co_await placeOutsideBatch(state, set, placed); !searched)
        co_return searched.error().beforeWriting();
    const AckDecision decision = decideAcks(state.cursor, state.policy, placed);
    plan = planOf(state, set, decision);

    if (decision.signal && plan.move) {
        plan.move->error = errorOf(set, *decision.signal);
        if (decision.effects[*decision.signal] == AckEffect::DeadLettered) {
            auto copy = co_await copyForDeadLetter(state, decision.cursor.next - 1,
                                                   plan.move->error.value_or("Retries exhausted"));
            if (!copy)
                co_return copy.error().beforeWriting();
            plan.deadLetter = std::move(*copy);
            if (!plan.deadLetter)
                plan.outcome.effects[*decision.signal] = AckEffect::Dropped;
        }
    }
    if (decision.cursor.batchEnd)
        rememberLease(std::move(state));
    co_return plan;
}

void AckPlanner::settle(const Uuid &tenant, const AckSet &set, const Move &move)
{
    m_context.traffic[tenant].processed += move.consumed;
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

QCoro::Task<Result<std::optional<CursorState>>> AckPlanner::read(Uuid tenant, const AckSet &set)
{
    const Result<Rows> rows = co_await m_context.messagePool.query(
        "SELECT * FROM laneway.read_cursor($1, $2, $3)", tenant, set.partitionId, set.group);
    if (!rows)
        co_return rows.error();
    std::optional<CursorState> state;
    for (const Rows::Row row : *rows) {
        state = {.tenant = tenant,
                 .group = set.group,
                 .queueId = row["queue_id"].integer(),
                 .groupId = row["group_id"].integer(),
                 .partitionId = set.partitionId,
                 .version = row["version"].integer(),
                 .cursor = {row["next_offset"].integer(),
                            row["lease_end"].optional(&Field::integer),
                            int(row["failures"].integer())},
                 .batch = row["batch_hashes"].hashes(),
                 .deliveries = int(row["deliveries"].integer()),
                 .isFenced = row["fenced"].boolean(),
                 .policy = QueueOptions::fromJson(row["options"].text()).retryPolicy()};
        if (row["lease_is_live"].boolean())
            state->liveLease = row["lease_id"].uuid();
        if (!row["worker"].isNull())
            state->worker = row["worker"].text();
    }
    co_return state;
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
            state.partitionId, next - reach, state.cursor.batchEnd ? next : next + reach, hashes,
            next);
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

/// Nothing if retention has just deleted the message.
QCoro::Task<Result<std::optional<NewDeadLetter>>>
AckPlanner::copyForDeadLetter(const CursorState &state, std::int64_t offset, std::string error)
{
    std::vector<Span> wanted{{state.partitionId, offset, offset + 1}};
    const Result<std::vector<Span>> spans = co_await m_segments.read(std::move(wanted));
    if (!spans)
        co_return spans.error();

    std::optional<NewDeadLetter> letter;
    const Result<> read =
        forEachMessage(spans->front(), [&](const Message &message, auto, Timestamp writtenAt) {
            SegmentWriter copy;
            copy.add(message, IdHash::of(message.transactionId));
            letter = {.queueId = state.queueId,
                      .partitionId = state.partitionId,
                      .group = state.group,
                      .offset = offset,
                      .pushedAt = writtenAt,
                      .failures = state.cursor.failures,
                      .deliveries = state.deliveries,
                      .worker = state.worker,
                      .error = error,
                      .message = copy.finish().front()};
        });
    if (!read)
        co_return read.error();
    co_return letter;
}

} // namespace laneway
