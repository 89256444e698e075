#pragma once

#include "engine/context.h"
#include "engine/span.h"
#include "engine/support/lrucache.h"

namespace laneway {

/// Serves segments, recent ones from memory. They never change, so nothing here can be stale.
class SegmentCache
{
public:
    explicit SegmentCache(Context &context)
        : m_context(context), m_segments(context.options.segmentCacheBytes)
    {
    }

    void put(std::int64_t partitionId, const PlacedSegment &placed);

    /// Fills in each span's segments. One that retention has deleted may be missing.
    QCoro::Task<Result<std::vector<Span>>> read(std::vector<Span> spans);

    void evictUnusedSince(Instant time) { m_segments.evictUnusedSince(time); }

private:
    struct Entry {
        std::int64_t partitionId = 0;
        PlacedSegment placed;
    };

    /// Adds the segments at the start of the span that are cached, and returns where they end.
    std::int64_t fill(Span &span);

    Context &m_context;
    /// By partition and end offset.
    LruCache<std::pair<std::int64_t, std::int64_t>, Entry, std::map> m_segments;
};

} // namespace laneway
