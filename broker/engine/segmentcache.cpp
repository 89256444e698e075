#include "engine/segmentcache.h"

#include "store/keyring.h"

namespace laneway {

void SegmentCache::put(std::int64_t partitionId, const PlacedSegment &placed)
{
    m_segments.put({partitionId, placed.end()}, {partitionId, placed},
                   placed.segment->memoryBytes());
}

std::int64_t SegmentCache::fill(Span &span)
{
    std::int64_t reached = span.first;
    while (reached < span.end) {
        const Entry *entry = m_segments.findAfter({span.partitionId, reached});
        if (entry == nullptr || entry->partitionId != span.partitionId
            || entry->placed.first > reached)
            break;
        span.segments.push_back(entry->placed);
        reached = entry->placed.end();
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
