#pragma once

#include "lanewaydtarget.h"

#include <functional>

namespace laneway::bench {

/// A table of the CPU that twenty consoles on the Overview page cost a broker and its database,
/// idle and under the dense shape. `tidy` runs before each broker starts.
Result<std::string> measureConsoles(const LanewaydTarget::Options &broker, const Timing &timing,
                                    int rounds, const std::function<Result<>()> &tidy);

} // namespace laneway::bench
