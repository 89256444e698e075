#pragma once

#include "engine/segmentcache.h"
#include "model/ackrule.h"
#include "model/messagefilter.h"
#include "model/queueoptions.h"
#include "store/commit.h"

namespace laneway {

struct CursorAddress {
    Uuid tenant;
    std::int64_t partitionId = 0;
    std::string group;

    bool operator==(const CursorAddress &) const = default;
};

/// A cursor as it was at one version.
struct CursorState {
    CursorAddress address;
    std::int64_t queueId = 0;
    std::int64_t groupId = 0;
    std::int64_t version = 0;
    Cursor cursor;
    /// Nothing if there is no lease, or it is known to have expired.
    std::optional<Uuid> liveLease;
    /// The ids of the outstanding batch, from `cursor.next` on.
    std::vector<IdHash> batch;

    /// A move of this cursor to `after`.
    [[nodiscard]] Move moveTo(const Cursor &after) const;
};

/// All that the database says of a cursor.
struct StoredCursor : CursorState {
    enum class Purpose { Ack, Sift };

    Timestamp readAt;
    QueueOptions options;
    DeliveryCounts deliveries;
    bool isFenced = false;
    bool isHeld = false;
    bool isBackingOff = false;
    std::optional<std::string> worker;
    std::optional<std::string> headerFilter;
    /// For a sift, which gets no `batch`: how far to look.
    std::int64_t siftEnd = 0;

    /// Nothing if the group has no place in the partition.
    static QCoro::Task<Result<std::optional<StoredCursor>>> read(Pool &pool, CursorAddress address,
                                                                 Purpose purpose);

    [[nodiscard]] Result<HeaderFilter> filter() const;

    [[nodiscard]] NewDeadLetter deadLetterOf(const Message &message, std::int64_t offset,
                                             Timestamp writtenAt, std::string error) const;
    /// Nothing if retention has just deleted the message.
    QCoro::Task<Result<std::optional<NewDeadLetter>>>
    deadLetterAt(SegmentCache &segments, std::int64_t offset, std::string error) const;
};

} // namespace laneway
