#pragma once

#include "cli/bench/histogram.h"
#include "cli/bench/verifier.h"
#include "model/result.h"

#include <functional>

namespace laneway::bench {

/// Microseconds of CPU for each acked message; nothing where that is unknown.
struct CpuPerMessage {
    std::optional<double> broker;
    std::optional<double> database;
    std::optional<double> generator;
};

struct Measurement {
    // These cover the measured window.
    double seconds = 0;
    std::uint64_t pushed = 0;
    std::uint64_t acked = 0;
    Histogram pushLatency;
    Histogram deliveryLatency;
    CpuPerMessage cpu;

    // These cover the whole run, from warm-up to drain.
    std::uint64_t verified = 0;
    Violations violations;

    /// Why the queue could not be removed afterwards. The figures stand all the same.
    std::optional<Error> closeError;

    /// Deliveries acked a second, over all groups.
    [[nodiscard]] double rate() const { return double(acked) / seconds; }
    [[nodiscard]] double pushRate() const { return double(pushed) / seconds; }
};

enum class Phase { WarmingUp, Measuring, Draining, Stopped };

struct Progress {
    Phase phase = Phase::WarmingUp;
    double elapsedSeconds = 0;
    /// Since the last report.
    double rate = 0;
    std::uint64_t backlog = 0;
};

using ProgressHandler = std::function<void(const Progress &)>;

} // namespace laneway::bench
