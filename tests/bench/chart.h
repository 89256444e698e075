#pragma once

#include <string>
#include <vector>

namespace laneway::bench {

/// Horizontal bars from zero, on a scale of their own.
struct ChartPanel {
    struct Bar {
        std::string label;
        double value = 0;
        bool isHighlighted = false;
    };

    std::string title;
    std::vector<Bar> bars;
};

/// An SVG image of the panels, one below the other.
[[nodiscard]] std::string drawChart(const std::vector<ChartPanel> &panels);

} // namespace laneway::bench
