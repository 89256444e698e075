#pragma once

#include "cli/bench/measurement.h"
#include "cli/bench/shape.h"

namespace laneway::bench {

[[nodiscard]] std::string reportAsTable(const Shape &shape, const Measurement &measurement);

/// One line. What is unknown is null.
[[nodiscard]] std::string reportAsJson(const Shape &shape, const Measurement &measurement);

/// A figure to about three significant digits, or "unknown".
[[nodiscard]] std::string formatFigure(std::optional<double> figure);

/// Writes one line to standard error.
void printProgress(const Progress &progress);

} // namespace laneway::bench
