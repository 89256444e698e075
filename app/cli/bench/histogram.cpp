#include "cli/bench/histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace laneway::bench {
namespace {

// A bucket is a number's leading eight bits, and how far they are shifted.
constexpr std::size_t keptBits = 8;
constexpr std::size_t bucketsPerDoubling = std::size_t(1) << (keptBits - 1);

std::size_t bucketOf(std::uint64_t ns)
{
    const std::size_t shift = std::max<std::size_t>(std::bit_width(ns), keptBits) - keptBits;
    return shift * bucketsPerDoubling + (ns >> shift);
}

std::uint64_t highestIn(std::size_t bucket)
{
    const std::size_t shift = std::max<std::size_t>(bucket / bucketsPerDoubling, 1) - 1;
    return (std::uint64_t(bucket - shift * bucketsPerDoubling + 1) << shift) - 1;
}

} // namespace

void Histogram::record(std::chrono::nanoseconds latency)
{
    const auto ns = std::uint64_t(std::max<std::int64_t>(latency.count(), 0));
    const std::size_t bucket = bucketOf(ns);
    if (bucket >= m_buckets.size())
        m_buckets.resize(bucket + 1);
    ++m_buckets[bucket];
    ++m_count;
    m_maxNs = std::max(m_maxNs, ns);
}

std::optional<double> Histogram::percentileMs(double percent) const
{
    const double rank = std::max(1.0, std::ceil(percent * double(m_count) / 100));
    std::uint64_t seen = 0;
    for (std::size_t bucket = 0; bucket < m_buckets.size(); ++bucket) {
        seen += m_buckets[bucket];
        if (double(seen) >= rank)
            return double(std::min(highestIn(bucket), m_maxNs)) / 1e6;
    }
    return std::nullopt;
}

} // namespace laneway::bench
