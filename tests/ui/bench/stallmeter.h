#pragma once

#include <chrono>
#include <functional>

namespace laneway::bench {

/// The gaps between turns of the event loop, in milliseconds.
struct Stalls {
    /// By the clock, which also counts the time that other processes had the core.
    double longest = 0;
    /// In this thread's processor time.
    double longestBusy = 0;
    /// The 99th percentile of the same, among the turns that did work.
    double usualBusy = 0;
    bool isFinished = false;
};

/// Runs the event loop, and calls `step` about every millisecond until it returns true. What `step`
/// does counts as part of a stall. Gives up after `patience`.
Stalls measureStalls(const std::function<bool()> &step, std::chrono::seconds patience);

} // namespace laneway::bench
