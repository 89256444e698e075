#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

namespace laneway::bench {

/// Latencies in bounded memory, each kept to within 1%.
class Histogram
{
public:
    void record(std::chrono::nanoseconds latency);

    /// The least latency that `percent` of those recorded do not exceed; nothing if there are none.
    [[nodiscard]] std::optional<double> percentileMs(double percent) const;

private:
    std::vector<std::uint64_t> m_buckets;
    std::uint64_t m_count = 0;
    std::uint64_t m_maxNs = 0;
};

} // namespace laneway::bench
