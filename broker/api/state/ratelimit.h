#pragma once

#include "api/router.h"

#include <chrono>
#include <optional>

namespace laneway {

/// Scheduling a timer is a write.
enum class CallKind { Read, Write };

/// Charges one call to its tenant's token bucket, if the broker limits that kind of call. When the
/// bucket is empty it charges nothing, and says how long to wait. Any thread may call it.
[[nodiscard]] std::optional<std::chrono::seconds> throttle(const Call &call, CallKind kind);

} // namespace laneway
