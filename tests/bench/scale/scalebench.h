#pragma once

#include "benchdatabase.h"
#include "comparison.h"
#include "lanewaydtarget.h"

#include <span>

namespace laneway::bench {

class Rig;

/// A trial of how Laneway holds up under size or time, against itself without them.
struct ScaleShape {
    std::string_view name;
    std::string_view about;
    void (*measure)(Rig &);
};

[[nodiscard]] std::span<const ScaleShape> scaleShapes();

/// A table of the shape's figures and goals.
Result<std::string> measureScale(const ScaleShape &shape, BenchDatabase &database,
                                 const LanewaydTarget::Options &broker,
                                 const ComparisonOptions &options);

} // namespace laneway::bench
