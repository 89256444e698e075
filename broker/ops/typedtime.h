#pragma once

#include "model/result.h"
#include "model/timestamp.h"

namespace laneway {

/// Reads a time as people type it. `zone` is the IANA zone of text that names none, or empty for
/// UTC. An error names `field`.
[[nodiscard]] Result<Timestamp> readTypedTime(std::string_view field, std::string_view text,
                                              std::string_view zone, Timestamp now);

} // namespace laneway
