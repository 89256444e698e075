#pragma once

#include "api/router.h"
#include "engine/support/lrucache.h"

#include <mutex>

namespace laneway {

/// Holds a token that is limited to some queues to those. A route is closed to such a token
/// unless the table in queuescope.cpp says where a call to it names its queues.
class QueueScope
{
public:
    QueueScope();

    /// Forbidden, with a sentence that says why, unless the call keeps to its identity's queues.
    QCoro::Task<Result<>> check(const Route &route, const Call &call);

private:
    QCoro::Task<Result<>> checkPartitions(const Call &call, std::vector<std::int64_t> keys);

    std::mutex m_mutex;
    /// The queue of each partition that was asked about. It never changes.
    LruCache<std::int64_t, std::pair<Uuid, std::string>> m_owners;
};

} // namespace laneway
