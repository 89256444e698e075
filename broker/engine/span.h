#pragma once

#include "store/segment.h"

namespace laneway {

struct PlacedSegment {
    std::int64_t first = 0;
    Timestamp writtenAt;
    SegmentPtr segment;

    [[nodiscard]] std::int64_t end() const { return first + segment->count(); }
};

/// A range of one partition, and the segments that hold it. They may reach beyond it.
struct Span {
    std::int64_t partitionId = 0;
    std::int64_t first = 0;
    std::int64_t end = 0;
    std::vector<PlacedSegment> segments;
};

/// Calls `visit(message, offset, writtenAt)` for each message of a span, in order.
template <typename Visit>
Result<> forEachMessage(const Span &span, Visit visit)
{
    for (const PlacedSegment &placed : span.segments) {
        const Result<SegmentReader> reader = SegmentReader::open(placed.segment->readableBody());
        if (!reader)
            return reader.error();
        if (int(reader->messages().size()) != placed.segment->count())
            return Error::internal("a stored segment is damaged");
        std::int64_t offset = placed.first;
        for (const Message &message : reader->messages()) {
            if (offset >= span.first && offset < span.end)
                visit(message, offset, placed.writtenAt);
            ++offset;
        }
    }
    return Done{};
}

} // namespace laneway
