#pragma once

#include "benchdatabase.h"
#include "lanewaydtarget.h"

namespace laneway::bench {

/// A table of how fast timers fire, how late they are, and what pending ones cost other traffic.
/// Fails if a timer is lost, doubled or early.
Result<std::string> measureTimers(const BenchDatabase &database,
                                  const LanewaydTarget::Options &broker, const Timing &timing,
                                  int rounds);

} // namespace laneway::bench
