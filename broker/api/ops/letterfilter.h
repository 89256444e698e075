#pragma once

#include "api/ops/opsinput.h"

namespace laneway {

/// What selects dead letters, for laneway.read_letter_filter().
[[nodiscard]] const ParameterList &letterFilter();

} // namespace laneway
