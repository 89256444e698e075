#pragma once

#include "cli/bench/shape.h"
#include "largecell.h"

#include <optional>
#include <string>
#include <vector>

namespace laneway::bench {

struct ComparisonOptions {
    std::vector<std::string> shapes{"dense", "sparse", "paced", "timers", "operations"};
    /// Empty for every target that suits a shape.
    std::vector<std::string> targets;
    std::vector<std::string> lanewaydPaths;
    std::vector<std::string> brokerEnvironment;
    Timing timing{.warmUpSeconds = 2, .seconds = 5};
    int rounds = 3;
    /// Empty for what suits each shape.
    std::optional<int> tablePollMs;
    /// Where to save a chart of the comparison, if anywhere.
    std::string chartPath;

    /// What part of their full size and time the scale shapes have.
    double size = 1;

    // These are for the operations shape.
    CellSize cellSize;
    /// Where the large cell is kept. Empty for a temporary one.
    std::string cellDirectory;
    std::vector<std::string> operationsParts{"answers", "consoles", "small-consoles"};
};

/// Runs each shape against each target on a new PostgreSQL, and prints the results. Fails if a run
/// fails or its messages do not verify; a missed goal is only reported.
Result<> compareTargets(const ComparisonOptions &options);

} // namespace laneway::bench
