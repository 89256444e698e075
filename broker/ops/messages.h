#pragma once

#include "ops/report.h"
#include "ops/storedmessage.h"

namespace laneway {

struct BrowseFilter {
    NameFilter queue;
    NameFilter namespaceLabel;
    NameFilter taskLabel;
    NameFilter partition;
    /// An unknown status matches nothing.
    NameFilter status;
    Period written;
};

struct MessagePage : Page<StoredMessage> {
    /// Which kinds of group read the matching partitions, as a JSON object.
    std::string modeJson;
};

/// Newest first; the paging must have a limit. It opens only the segments that the page shows. A
/// message that retention deletes meanwhile is left out.
QCoro::Task<Result<MessagePage>> listMessages(TenantAccess access, BrowseFilter filter,
                                              Paging paging);

/// The newest retained message at an address, or NotFound.
QCoro::Task<Result<StoredMessage>> findMessage(TenantAccess access, MessageAddress address);

} // namespace laneway
