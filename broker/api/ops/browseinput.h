#pragma once

#include "api/ops/opsinput.h"

namespace laneway {

/// What chooses and orders the messages of a scan. See MessageQuery.
[[nodiscard]] ParameterList messageFilter();

} // namespace laneway
