#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace laneway {

inline constexpr std::string_view defaultPartition = "Default";
/// The group of consumers that name none.
inline constexpr std::string_view queueModeGroup = "__QUEUE_MODE__";

/// Why `name` cannot name a queue, partition, group or label, as the words that follow the
/// field's name in an error; nothing if it can.
[[nodiscard]] std::optional<std::string> nameFault(std::string_view name);

/// An error text with its numbers and ids masked, so that like failures compare equal.
[[nodiscard]] std::string errorSignature(std::string_view error);

} // namespace laneway
