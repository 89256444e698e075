#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>

namespace laneway {

/// A histogram of durations, in seconds.
struct Latencies {
    /// The most that each bucket holds. One more bucket takes the rest.
    static constexpr std::array bounds{0.0005, 0.001, 0.0025, 0.005, 0.01,  0.025,
                                       0.05,   0.1,   0.25,   0.5,   1.0,   2.5,
                                       5.0,    10.0,  30.0,   60.0,  300.0, 3600.0};

    std::array<std::int64_t, bounds.size() + 1> buckets{};
    std::int64_t count = 0;
    double sum = 0;

    void add(std::chrono::duration<double> duration, std::int64_t times)
    {
        const auto bound = std::ranges::lower_bound(bounds, duration.count());
        buckets[std::size_t(bound - bounds.begin())] += times;
        count += times;
        sum += duration.count() * double(times);
    }

    /// Interpolated within its bucket, as Prometheus does. Only if there is a duration.
    [[nodiscard]] double quantile(double share) const
    {
        double rank = share * double(count);
        for (std::size_t i = 0; i < bounds.size(); ++i) {
            const double lower = i == 0 ? 0 : bounds[i - 1];
            if (buckets[i] > 0 && rank <= double(buckets[i]))
                return lower + (bounds[i] - lower) * rank / double(buckets[i]);
            rank -= double(buckets[i]);
        }
        return bounds.back();
    }
};

} // namespace laneway
