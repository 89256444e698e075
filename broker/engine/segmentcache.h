#pragma once

#include "engine/context.h"
#include "engine/span.h"

#include <deque>
#include <map>
#include <unordered_map>

namespace laneway {

/// Serves segments, recent ones from memory. They never change, so nothing here can be stale.
/// The oldest go first, read or not: most are read once, soon after they were written.
class SegmentCache
{
public:
    explicit SegmentCache(Context &context) : m_context(context) {}

    void put(std::int64_t partitionId, const PlacedSegment &placed);

    /// Fills in each span's segments. One that retention has deleted may be missing.
    QCoro::Task<Result<std::vector<Span>>> read(std::vector<Span> spans);

    void evictKeptBefore(Instant time);

private:
    struct Kept {
        std::int64_t partitionId = 0;
        std::int64_t end = 0;
        std::size_t bytes = 0;
        Instant since;
    };

    void evictOldest();
    /// Adds the segments at the start of the span that are cached, and returns where they end.
    std::int64_t fill(Span &span);

    Context &m_context;
    /// By partition and end offset.
    std::unordered_map<std::int64_t, std::map<std::int64_t, PlacedSegment>> m_segments;
    std::deque<Kept> m_byAge;
    std::size_t m_bytes = 0;
};

} // namespace laneway
