#pragma once

#include "cli/bench/measurement.h"
#include "cli/bench/target.h"

namespace laneway::bench {

/// Opens `target`, warms it up, measures it, drains it, and closes it whatever happened.
///
/// Ends early with an error if the target fails or the program is interrupted. `onProgress` may be
/// empty; it is called about once a second.
QCoro::Task<Result<Measurement>> runWorkload(Target &target, Shape shape, Timing timing,
                                             ProgressHandler onProgress = {});

} // namespace laneway::bench
