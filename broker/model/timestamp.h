#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace laneway {

/// A moment on the database's clock.
using Timestamp = std::chrono::sys_time<std::chrono::microseconds>;

/// A moment on this process's steady clock.
using Instant = std::chrono::steady_clock::time_point;

enum class Fraction { Millis = 3, Micros = 6 };

/// Like 2027-01-05T09:00:00.123Z.
[[nodiscard]] std::string formatTime(Timestamp time, Fraction fraction);

/// Reads an ISO 8601 date, or date and time. No zone means UTC. A space may stand for the `T`, and
/// for the `+` of an offset, which is what an unescaped query string makes of it.
[[nodiscard]] std::optional<Timestamp> parseTime(std::string_view text);

} // namespace laneway
