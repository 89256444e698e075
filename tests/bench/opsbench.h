#pragma once

#include "benchdatabase.h"
#include "comparison.h"

namespace laneway::bench {

/// Prints how fast the operations API answers on a large cell, and what open consoles cost there
/// and on `emptyCell`. Fails if an answer is refused or has the wrong count.
Result<> measureOperations(const BenchDatabase &emptyCell, const LanewaydTarget::Options &broker,
                           const ComparisonOptions &options);

} // namespace laneway::bench
