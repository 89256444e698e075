#pragma once

#include "model/messagefilter.h"
#include "ops/report.h"

// Stopping and starting delivery. A missing queue, partition or group is a NotFound that says
// which. A change takes an `audit` entry, which is recorded with it unless nothing changes.

namespace laneway {

/// Pauses or resumes a queue, or one of its partitions, for every group.
QCoro::Task<Result<>> pauseQueue(TenantAccess access, std::string_view queue, NameFilter partition,
                                 bool isPaused, std::string_view audit);

/// One group in one partition.
struct CursorName {
    std::string_view group;
    std::string_view queue;
    std::string_view partition;
};

QCoro::Task<Result<>> pauseCursor(TenantAccess access, CursorName cursor, bool isPaused,
                                  std::string_view audit);

/// What becomes of the message that a partition is held at.
enum class ReleaseAction { Retry, DeadLetter, Skip };

/// False if the partition is not held.
QCoro::Task<Result<bool>> releaseHold(TenantAccess access, CursorName cursor, ReleaseAction action,
                                      std::string_view audit);

/// New values for some of a group's settings on a queue.
struct GroupChange {
    std::string_view group;
    std::string_view queue;
    /// Resuming clears both triggers.
    std::optional<bool> isPaused;
    /// The API names of those below that are to change. One that is named and empty is cleared.
    std::vector<std::string_view> named;
    std::optional<Timestamp> resumeAt;
    std::optional<std::int64_t> resumeAtDepth;
    std::optional<int> maxLeases;
    MessageFilter filter;
    /// Whether a missing group is made. Its subscription is still left to its first pop.
    bool makesGroup = true;
};

/// A trigger for a group that would not be paused is Invalid.
QCoro::Task<Result<>> changeGroup(TenantAccess access, GroupChange change, std::string_view audit);

/// A partition that is held or backing off.
struct StalledPartition {
    bool isHeld = false;
    /// The start of its last error.
    std::optional<std::string> error;
    std::string factsJson;
};

struct GroupSettings {
    /// The settings, the counts and the live leases, as a JSON object.
    std::string factsJson;
    /// The first few of each kind, by name.
    std::vector<StalledPartition> stalled;
};

QCoro::Task<Result<GroupSettings>> describeSettings(TenantAccess access, std::string_view group,
                                                    std::string_view queue);

} // namespace laneway
