#pragma once

#include "ops/report.h"

// A change takes an `audit` entry, which is recorded with it unless nothing changes.

namespace laneway {

/// One entry for each group on each queue where it has a cursor.
Report listGroups(TenantAccess access);
/// The cursors whose oldest unfinished message is older than that, worst first.
Report listLagging(TenantAccess access, std::int64_t minLagSeconds, Paging paging);
Report describeGroup(TenantAccess access, std::string_view group);

struct Seek {
    std::string_view group;
    std::string_view queue;
    NameFilter partition;
    /// Nothing for the end.
    std::optional<Timestamp> time;
};

struct SeekOutcome {
    /// Zero if there is no such queue or partition.
    std::int64_t cursorsMoved = 0;
    bool isNewGroup = false;
};

QCoro::Task<Result<SeekOutcome>> seekGroup(TenantAccess access, Seek seek, std::string_view audit);

/// Sets where a group starts in partitions that do not exist yet, and counts its subscriptions.
QCoro::Task<Result<std::int64_t>> changeSubscriptions(TenantAccess access, std::string_view group,
                                                      Timestamp startAt, std::string_view audit);

/// Counts the cursors that the group had.
QCoro::Task<Result<std::int64_t>> deleteGroup(TenantAccess access, std::string_view group,
                                              NameFilter queue, bool keepsSubscription,
                                              std::string_view audit);

} // namespace laneway
