#pragma once

#include "ops/browse/messagejson.h"
#include "ops/report.h"
#include "store/segment.h"

#include <functional>

namespace laneway {

struct MessageQuery {
    /// A JSON object with `queue`, and any of `partition`, `offset`, `from`, `to`, `q`, `field`,
    /// `value` and `order`, checked by type. Other members are ignored.
    std::string filterJson;
    /// The `next` of the call before; empty for the first.
    std::string after;
    std::int64_t limit = 50;
    /// Go through the partitions by name, which costs the same however many there are. With
    /// neither flag, messages come in order of time where that is cheap.
    bool byPartition = false;
    /// Go by time even if that reads a row of each of very many partitions.
    bool byTime = false;
};

struct ScanProgress {
    /// Nothing once the scan is complete.
    std::optional<std::string> next;
    /// Messages looked at since the first call, and how many there were to look at then.
    std::int64_t scanned = 0;
    std::optional<std::int64_t> of;
    bool isByTime = false;
    /// When the first call was made. The scan sees nothing that was written later.
    Timestamp asOf;
};

/// What it is given is valid only during the call.
using TakeMessage = std::function<void(const FoundMessage &)>;

/// Gives `take` the next messages that match, until there have been `limit` of them or a page of
/// content, or the time for one call is up. So it may give none and still have a `next`.
QCoro::Task<Result<ScanProgress>> scanMessages(TenantAccess access, MessageQuery query,
                                               TakeMessage take);

/// The segment in a row's `body`, checked to reach from its `segment_first` to before `end`.
Result<SegmentReader> openSegmentRow(const Rows::Row &row, std::int64_t end);

} // namespace laneway
