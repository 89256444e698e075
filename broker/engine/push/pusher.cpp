#include "engine/push/pusher.h"

#include "engine/support/keys.h"
#include "store/segmentcipher.h"

#include <algorithm>
#include <unordered_set>

namespace laneway {
namespace {

constexpr int mostRoundBytes = 2 << 20;
/// Pushes up to this size are worth encoding again to share a row.
constexpr int smallSegmentBytes = 4096;

/// The same messages in as few segments as will hold them, less those that `keeps` refuses.
template <typename Keeps>
Result<std::vector<SegmentPtr>> reencoded(const std::vector<SegmentPtr> &segments, Keeps keeps)
{
    SegmentWriter writer;
    for (const SegmentPtr &segment : segments) {
        const Result<SegmentReader> reader = SegmentReader::open(segment->readableBody());
        if (!reader)
            return reader.error();
        auto hash = segment->hashes.begin();
        for (const Message &message : reader->messages()) {
            if (keeps(*hash))
                writer.add(message, *hash);
            ++hash;
        }
    }
    return writer.finish();
}

} // namespace

Pusher::Pusher(Context &context, Catalog &catalog, Committer &committer, Deduplicator &deduplicator,
               SegmentCache &segments)
    : m_context(context),
      m_catalog(catalog),
      m_committer(committer),
      m_deduplicator(deduplicator),
      m_segments(segments)
{
}

QCoro::Task<PushOutcome> Pusher::push(Uuid tenant, const PartitionPush &push)
{
    const std::uint64_t lane = laneKey(tenant, push.queue, push.partition);
    Waiting waiting{tenant, push};
    const auto [gathering, isFirst] = m_gathering.try_emplace(lane);
    gathering->second.push_back(&waiting);
    if (isFirst)
        m_context.background.add(serve(lane));
    co_return co_await waiting.done.wait();
}

/// The first pushes that can share an append: ordinary ones for one partition, and no id twice.
std::vector<Pusher::Waiting *> Pusher::takeRound(std::span<Waiting *> &waiting)
{
    const Waiting &first = *waiting.front();
    std::unordered_set<IdHash, IdHash::Hasher> seen;
    int bytes = 0;
    const auto fits = [&](const Waiting *next) {
        const PartitionPush &push = next->push;
        bool isNew =
            push.delayed.empty() && push.spends.empty() && !push.audience && !push.ignoresDedup;
        for (const SegmentPtr &segment : push.segments) {
            bytes += segment->rawBytes;
            for (const IdHash &hash : segment->hashes)
                isNew = isNew && bytes <= mostRoundBytes && seen.insert(hash).second;
        }
        return isNew && next->tenant == first.tenant && push.queue == first.push.queue
               && push.partition == first.push.partition;
    };
    const auto end = waiting.size() == 1 ? waiting.end() : std::ranges::find_if_not(waiting, fits);
    std::vector<Waiting *> round(waiting.begin(), std::max(end, waiting.begin() + 1));
    waiting = waiting.subspan(round.size());
    return round;
}

QCoro::Task<> Pusher::serve(std::uint64_t lane)
{
    KeyLocks::Hold hold(m_context.locks, {lane});
    co_await hold.acquired();
    std::vector<Waiting *> gathered = std::move(m_gathering.extract(lane).mapped());

    for (std::span<Waiting *> waiting = gathered; !waiting.empty();) {
        const std::vector<Waiting *> round = takeRound(waiting);
        const Result<FirstIds> firstIds = co_await store(lane, round);
        for (Waiting *each : round) {
            if (!firstIds) {
                each->done.finish(firstIds.error());
                continue;
            }
            std::vector<Duplicate> duplicates;
            for (const IdHash &hash :
                 firstIds->empty() ? std::vector<IdHash>() : each->push.toAppend(lane).hashes()) {
                if (const auto first = firstIds->find(hash); first != firstIds->end())
                    duplicates.push_back({hash, first->second});
            }
            each->done.finish(std::move(duplicates));
        }
    }
}

QCoro::Task<Result<Pusher::FirstIds>> Pusher::store(std::uint64_t lane,
                                                    std::vector<Waiting *> round)
{
    const Waiting &first = *round.front();
    Unit unit;
    Append &append = unit.appends.emplace_back(first.push.toAppend(lane));
    for (const SpentRow &row : first.push.spends)
        unit.guards.push_back({.tenant = first.tenant, .row = row});
    for (const Waiting *each : std::span(round).subspan(1)) {
        const std::vector<SegmentPtr> &segments = each->push.segments;
        append.segments.insert(append.segments.end(), segments.begin(), segments.end());
    }
    const auto isSmall = [](const SegmentPtr &each) { return each->rawBytes <= smallSegmentBytes; };
    if (round.size() > 1 && std::ranges::all_of(append.segments, isSmall)) {
        if (auto merged = reencoded(append.segments, [](const IdHash &) { return true; }))
            append.segments = std::move(*merged);
    }

    FirstIds firstIds;
    auto depth = Deduplicator::Depth::Quick;
    for (Attempts attempts(m_context, m_committer);;) {
        if (const Result<> turn = co_await attempts.next(); !turn)
            co_return turn.error();
        const Result<QueuePtr> queue =
            co_await m_catalog.open(first.tenant, first.push.queue, Catalog::IfMissing::Create);
        if (!queue)
            co_return queue.error().beforeWriting();
        if (attempts.isNewEpoch() || append.queueId != (*queue)->id)
            append.cleared = {};
        append.queueId = (*queue)->id;

        auto repeats = co_await m_deduplicator.screen(append, *queue, depth);
        if (!repeats)
            co_return repeats.error().beforeWriting();
        if (!repeats->empty()) {
            const Result<> dropped = co_await dropRepeats(append, std::move(*repeats), firstIds);
            if (!dropped)
                co_return dropped.error().beforeWriting();
            if (append.segments.empty() && append.delayed.empty() && unit.guards.empty())
                co_return firstIds;
        }

        if ((*queue)->options.encryptionEnabled) {
            if (const Result<> done = encrypt(append.segments, append.delayed, (*queue)->name);
                !done)
                co_return done.error();
        }
        if (append.cleared.partitionId != 0 && m_committer.isQuiet())
            onExpected(append);
        const Result<std::optional<UnitOutcome>> committed = co_await attempts.commit(unit);
        if (!committed)
            co_return committed.error();
        if (!*committed)
            continue;

        if (std::ranges::count((*committed)->guards, Verdict::Done) != std::ssize(unit.guards))
            co_return Error::notFound("the messages have been moved or removed meanwhile");
        const AppendOutcome &outcome = (*committed)->appends.front();
        if (outcome.verdict == Verdict::Done) {
            m_deduplicator.remember(append, outcome);
            co_return firstIds;
        }
        if (outcome.verdict == Verdict::Gone)
            m_catalog.forget(append.queueId);
        depth = outcome.verdict == Verdict::Recheck ? Deduplicator::Depth::Thorough
                                                    : Deduplicator::Depth::Quick;
    }
}

QCoro::Task<Result<>> Pusher::dropRepeats(Append &append, std::vector<Deduplicator::Repeat> repeats,
                                          FirstIds &firstIds)
{
    // Repeats mostly come from one resent push, so near offsets are read as one span.
    constexpr std::int64_t near = 100;
    std::ranges::sort(repeats, {}, &Deduplicator::Repeat::offset);
    std::vector<Span> spans;
    std::unordered_map<std::int64_t, IdHash> wanted;
    for (const Deduplicator::Repeat &repeat : repeats) {
        if (!firstIds.try_emplace(repeat.hash, repeat.delayedId).second || !repeat.offset)
            continue;
        wanted.emplace(*repeat.offset, repeat.hash);
        if (spans.empty() || *repeat.offset > spans.back().end + near)
            spans.push_back({append.cleared.partitionId, *repeat.offset});
        spans.back().end = *repeat.offset + 1;
    }

    const Result<std::vector<Span>> stored = co_await m_segments.read(std::move(spans));
    if (!stored)
        co_return stored.error();
    for (const Span &span : *stored) {
        const Result<> read = forEachMessage(span, [&](const Message &message, auto offset, auto) {
            if (const auto hash = wanted.find(offset); hash != wanted.end())
                firstIds[hash->second] = message.id;
        });
        if (!read)
            co_return read;
    }

    auto rest =
        reencoded(append.segments, [&](const IdHash &hash) { return !firstIds.contains(hash); });
    if (!rest)
        co_return rest.error();
    append.segments = std::move(*rest);
    std::erase_if(append.delayed, [&](const DelayedMessage &message) {
        return firstIds.contains(message.segment->hashes.front());
    });
    co_return Done{};
}

} // namespace laneway
