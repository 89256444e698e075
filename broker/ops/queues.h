#pragma once

#include "ops/report.h"

namespace laneway {

enum class LabelKind { Namespace, Task };

/// Newest first.
Report listQueues(TenantAccess access, NameFilter namespaceLabel, NameFilter taskLabel,
                  Paging paging);
/// NotFound for an unknown queue. The paging is that of its partitions.
Report describeQueue(TenantAccess access, std::string_view queue, Paging paging);
/// The backlog of one group, or else of the slowest. NotFound for an unknown queue.
Report queueDepth(TenantAccess access, std::string_view queue, NameFilter group);
Report listLabels(TenantAccess access, LabelKind kind);
Report overview(TenantAccess access);

/// Whether there was such a queue. If so, the `audit` entry is recorded.
QCoro::Task<Result<bool>> deleteQueue(TenantAccess access, std::string_view queue,
                                      std::string_view audit);

} // namespace laneway
