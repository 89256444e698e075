#pragma once

#include "ops/report.h"
#include "ops/storedmessage.h"

// A change takes an `audit` entry, which is recorded with it unless nothing changes.

namespace laneway {

struct DeadLetterFilter {
    NameFilter queue;
    NameFilter partition;
    NameFilter group;
    Period failed;
};

/// Newest failure first.
QCoro::Task<Result<Page<StoredMessage>>> listDeadLetters(TenantAccess access,
                                                         DeadLetterFilter filter, Paging paging);

/// Deletes every group's dead letter at an address; NotFound if there is none.
QCoro::Task<Result<>> deleteDeadLetters(TenantAccess access, MessageAddress address,
                                        std::string_view audit);

struct Replay {
    std::string queue;
    std::string partition;
    /// The new message's id, which is also its transaction id.
    Uuid id;
    std::vector<std::string> groups;
};

/// In one commit, deletes the dead letters at an address and appends the newest one's message for
/// the groups that failed it. NotFound if there is none, or another retry took them first.
QCoro::Task<Result<Replay>> retryDeadLetters(TenantAccess access, MessageAddress address,
                                             std::string_view audit);

} // namespace laneway
