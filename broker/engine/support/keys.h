#pragma once

// Keys for locks, caches and wake-ups. Two may collide, which must only cost time.

#include "model/idhash.h"
#include "model/uuid.h"

namespace laneway {

/// Names a partition whether or not it exists. The journal carries it between brokers.
[[nodiscard]] inline std::uint64_t laneKey(const Uuid &tenant, std::string_view queue,
                                           std::string_view partition)
{
    return mixKey(mixKey(mixKey(0, tenant.view()), queue), partition);
}

[[nodiscard]] inline std::uint64_t cursorKey(std::int64_t partitionId, std::string_view group)
{
    return mixKey(std::uint64_t(partitionId), group);
}

} // namespace laneway
