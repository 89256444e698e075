#pragma once

#include "cli/bench/measurement.h"

#include <map>

namespace laneway::bench {

inline constexpr const char *baselineName = "table";
inline constexpr const char *gatewayName = "gateway";

/// Every round of one target under one shape.
struct Series {
    std::string shape;
    std::string target;
    /// Whether the target is a build of Laneway, to which the goals apply.
    bool isLaneway = false;
    std::vector<Measurement> rounds;
};

struct Results {
    std::vector<Series> series;
    /// By target.
    std::map<std::string, double> idleMegabytes;
};

/// A table of medians over the rounds, then each goal that the results bear on.
[[nodiscard]] std::string summarise(const Results &results);

/// An SVG chart of the medians: rates, and for the paced shape latency.
[[nodiscard]] std::string chartOf(const Results &results);

} // namespace laneway::bench
