#include "engine/segmentcache.h"

#include "store/keyring.h"

namespace laneway {

void SegmentCache::put(std::int64_t partitionId, const PlacedSegment &placed)
{
    constexpr std::size_t nodeBytes = 256;
    const std::size_t bytes = placed.segment->memoryBytes() + nodeBytes;
    const std::size_t budget = m_context.options.segmentCacheBytes;
    if (bytes > budget || !m_segments[partitionId].try_emplace(placed.end(), placed).second)
        return;
    m_byAge.push_back({partitionId, placed.end(), bytes, now()});
    for (m_bytes += bytes; m_bytes > budget;)
        evictOldest();
}

void SegmentCache::evictOldest()
{
    const Kept &oldest = m_byAge.front();
    const auto partition = m_segments.find(oldest.partitionId);
    partition->second.erase(oldest.end);
    if (partition->second.empty())
        m_segments.erase(partition);
    m_bytes -= oldest.bytes;
    m_byAge.pop_front();
}

void SegmentCache::evictKeptBefore(Instant time)
{
    while (!m_byAge.empty() && m_byAge.front().since < time)
        evictOldest();
}

std::int64_t SegmentCache::fill(Span &span)
{
    std::int64_t reached = span.first;
    const auto partition = m_segments.find(span.partitionId);
    if (partition == m_segments.end())
        return reached;
    for (auto next = partition->second.upper_bound(reached);
         reached < span.end && next != partition->second.end() && next->second.first <= reached;
         ++next) {
        span.segments.push_back(next->second);
        reached = next->first;
    }
    return reached;
}

QCoro::Task<Result<std::vector<Span>>> SegmentCache::read(std::vector<Span> spans)
{
    std::vector<Span *> unfilled;
    std::vector<std::int64_t> partitionIds;
    std::vector<std::int64_t> firsts;
    std::vector<std::int64_t> ends;
    for (Span &span : spans) {
        if (const std::int64_t reached = fill(span); reached < span.end) {
            unfilled.push_back(&span);
            partitionIds.push_back(span.partitionId);
            firsts.push_back(reached);
            ends.push_back(span.end);
        }
    }
    if (unfilled.empty())
        co_return spans;

    const int epoch = m_context.epoch;
    const Result<Rows> rows = co_await m_context.messagePool.query(
        "SELECT * FROM laneway.read_segments($1, $2, $3)", partitionIds, firsts, ends);
    if (!rows)
        co_return rows.error();
    for (const Rows::Row row : *rows) {
        Span &span = *unfilled.at(std::size_t(row["span"].integer() - 1));
        // One that cannot be decrypted stays as it is, so that whoever opens it learns why.
        const std::string_view stored = row["body"].text();
        Result<std::string> body =
            isEncrypted(stored) ? KeyRing::installed()->decrypt(stored) : std::string(stored);
        auto segment = std::make_shared<const Segment>(
            Segment{.body = body ? std::move(*body) : std::string(stored),
                    .hashes = row["id_hashes"].hashes()});
        span.segments.push_back(
            {row["first_offset"].integer(), row["created_at"].time(), std::move(segment)});
        if (body && epoch == m_context.epoch)
            put(span.partitionId, span.segments.back());
    }
    co_return spans;
}

} // namespace laneway
