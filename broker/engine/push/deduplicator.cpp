#include "engine/push/deduplicator.h"

#include <QLoggingCategory>

namespace laneway {
namespace {

using namespace std::chrono_literals;

Q_LOGGING_CATEGORY(logDedup, "laneway.dedup")

/// A partition that was pushed to this recently does not give its filter up for another's.
constexpr auto busySpan = 10s;
/// A commit checks this many itself at little cost.
constexpr std::int64_t fewIds = 100;
constexpr int idsPerRead = 32'768;
constexpr std::int64_t idsPerLoad = 262'144;
constexpr std::size_t partitionsPerLoad = 256;

/// Covers a database clock that runs slow or is set back a little.
std::chrono::seconds keepingTime(int windowSeconds)
{
    return std::chrono::seconds(windowSeconds) + std::chrono::seconds(windowSeconds / 100) + 10s;
}

} // namespace

QCoro::Task<Result<std::vector<Deduplicator::Repeat>>>
Deduplicator::screen(Append &append, QueuePtr queue, Depth depth)
{
    const std::vector<IdHash> hashes = append.hashes();
    Clearance &cleared = append.cleared;
    std::vector<IdFilter::Suspects> suspects;
    if (cleared.partitionId == 0) {
        cleared = {.windowSeconds = queue->options.dedupWindowSeconds};
        const Partition *partition = m_partitions.find(append.lane);
        if (partition != nullptr && partition->windowSeconds == cleared.windowSeconds) {
            cleared.partitionId = partition->id;
            cleared.end = partition->filter.trustedEnd();
            if (!append.ignoresDedup)
                suspects = partition->filter.suspects(hashes);
        }
    }
    std::vector<Repeat> repeats;
    if (append.ignoresDedup || (suspects.empty() && depth == Depth::Quick))
        co_return repeats;

    std::vector<std::int64_t> firsts;
    std::vector<std::optional<std::int64_t>> ends;
    std::vector<Bytes> wanted;
    for (const IdFilter::Suspects &range : suspects) {
        firsts.push_back(range.first);
        ends.emplace_back(range.end);
        wanted.push_back({bytesOf(range.hashes)});
    }
    if (depth == Depth::Thorough) {
        firsts.push_back(cleared.end);
        ends.emplace_back();
        wanted.push_back({bytesOf(hashes)});
    }
    const Result<Rows> rows = co_await m_context.messagePool.query(
        "SELECT * FROM laneway.find_duplicates($1, $2, $3, $4, $5)", append.queueId,
        append.partition, firsts, ends, wanted);
    if (!rows)
        co_return rows.error();

    const Rows::Row row = (*rows)[0];
    const Clearance searched{row["partition_id"].integer(), int(row["window_s"].integer()),
                             row["head"].integer()};
    const bool wasMistaken = searched.partitionId != cleared.partitionId
                             || searched.windowSeconds != cleared.windowSeconds
                             || searched.end < cleared.end;
    if (wasMistaken && (cleared.end > 0 || depth == Depth::Quick)) {
        m_partitions.erase(append.lane);
        cleared = {};
        co_return co_await screen(append, std::move(queue), Depth::Thorough);
    }
    if (depth == Depth::Thorough)
        cleared = searched;

    const std::vector<IdHash> found = row["id_hashes"].hashes();
    for (const Field offset : row["offsets"].elements()) {
        Repeat &repeat = repeats.emplace_back(Repeat{found.at(repeats.size())});
        if (offset.integer() >= row["tail"].integer())
            repeat.offset = offset.integer();
    }
    const std::vector<IdHash> waiting = row["delayed_hashes"].hashes();
    for (const Field id : row["delayed_ids"].elements())
        repeats.push_back(
            {.hash = waiting.at(repeats.size() - found.size()), .delayedId = id.uuid()});
    co_return repeats;
}

void Deduplicator::remember(const Append &append, const AppendOutcome &outcome)
{
    const int windowSeconds = append.cleared.windowSeconds;
    Partition *partition = m_partitions.find(append.lane);
    const bool isKnown = partition != nullptr && partition->id == outcome.partitionId
                         && partition->windowSeconds == windowSeconds;
    if (!isKnown) {
        m_partitions.put(append.lane, {outcome.partitionId, windowSeconds}, 0, now() - busySpan);
        partition = m_partitions.find(append.lane);
    }
    if (partition == nullptr || windowSeconds == 0)
        return;

    IdFilter &filter = partition->filter;
    const Instant time = now();
    filter.expire(time - keepingTime(windowSeconds));
    if (outcome.idsLapsed)
        filter.trustUpTo(outcome.first);
    const std::vector<IdHash> hashes = append.hashes();
    filter.add(std::span(hashes).first(std::size_t(outcome.end - outcome.first)), outcome.first,
               outcome.end, time);
    // Among very many partitions, most small ones will not be pushed to again soon.
    if (isKnown || outcome.first > fewIds)
        queueLoad(append.lane, *partition);
    account(append.lane, filter);
    if (!m_toLoad.empty() && !m_isLoading)
        m_context.background.add(load());
}

void Deduplicator::account(std::uint64_t lane, const IdFilter &filter)
{
    // The commit itself checks the ids of a partition with a smaller one.
    constexpr std::size_t costlyBytes = 8192;
    const std::size_t bytes = filter.memoryBytes();
    const Instant time = now();
    m_partitions.resize(lane, bytes, time - busySpan);
    if (bytes > costlyBytes && time >= m_nextWarning && m_partitions.find(lane) == nullptr) {
        m_nextWarning = time + 10min;
        qCWarning(logDedup) << "Pushes are slower, because the dedup filters of busy partitions do "
                               "not fit. Raise --dedup-filter-mb, or shorten dedupWindowSeconds.";
    }
}

void Deduplicator::queueLoad(std::uint64_t lane, Partition &partition)
{
    if (partition.filter.gapEnd() > partition.filter.trustedEnd() && !partition.isQueuedToLoad) {
        partition.isQueuedToLoad = true;
        m_toLoad.push_back(lane);
    }
}

QCoro::Task<> Deduplicator::load()
{
    m_isLoading = true;
    while (!m_toLoad.empty() && !m_context.background.isStopping()) {
        // Letting gaps gather costs the commit a few ids to check, and saves a read for each push.
        co_await m_context.alarms.sleep(5ms);
        std::vector<std::uint64_t> lanes;
        std::vector<std::int64_t> ids;
        std::vector<int> windows;
        std::vector<std::int64_t> firsts;
        std::vector<std::int64_t> ends;
        for (std::int64_t wanted = 0;
             !m_toLoad.empty() && wanted < idsPerLoad && lanes.size() < partitionsPerLoad;
             m_toLoad.pop_front()) {
            Partition *partition = m_partitions.find(m_toLoad.front());
            if (partition == nullptr)
                continue;
            partition->isQueuedToLoad = false;
            lanes.push_back(m_toLoad.front());
            ids.push_back(partition->id);
            windows.push_back(partition->windowSeconds);
            firsts.push_back(partition->filter.trustedEnd());
            ends.push_back(std::max(partition->filter.gapEnd(), firsts.back()));
            wanted += std::min<std::int64_t>(ends.back() - firsts.back(), idsPerRead);
        }

        const int epoch = m_context.epoch;
        const Result<Rows> rows = co_await m_context.messagePool.query(
            "SELECT * FROM laneway.read_ids($1, $2, $3, $4, $5)", ids, windows, firsts, ends,
            idsPerRead);
        // The next push to each of them asks again.
        if (!rows || epoch != m_context.epoch)
            continue;
        for (const Rows::Row row : *rows) {
            const auto i = std::size_t(row["span"].integer() - 1);
            Partition *partition = m_partitions.find(lanes.at(i));
            if (partition == nullptr || partition->id != ids[i]
                || partition->windowSeconds != windows[i]
                || partition->filter.trustedEnd() < firsts[i])
                continue;
            const std::int64_t first = row["first_offset"].integer();
            partition->filter.trustUpTo(first);
            partition->filter.add(row["id_hashes"].hashes(), first, row["end_offset"].integer(),
                                  now());
            queueLoad(lanes[i], *partition);
            account(lanes[i], partition->filter);
        }
    }
    m_isLoading = false;
}

void Deduplicator::sweep()
{
    m_partitions.evictWhile([time = now()](const Partition &partition, Instant usedAt) {
        return time - usedAt > keepingTime(partition.windowSeconds);
    });
}

} // namespace laneway
