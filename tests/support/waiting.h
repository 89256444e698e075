#pragma once

#include <chrono>
#include <functional>

namespace laneway::test {

using namespace std::chrono_literals;
using Milliseconds = std::chrono::milliseconds;

/// How long to wait for what should happen at once. Generous, for sanitizers on a busy machine.
inline constexpr Milliseconds patience = 20s;

/// Polls until `condition` holds. False if it still does not after `timeout`.
[[nodiscard]] bool eventually(const std::function<bool()> &condition,
                              Milliseconds timeout = patience);

/// Time since construction, for rules that are themselves about time.
class Stopwatch
{
public:
    [[nodiscard]] Milliseconds elapsed() const;
    /// Returns once `time` has passed since construction.
    void waitUntil(Milliseconds time) const;

private:
    std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
};

/// Runs task(0) to task(count - 1), each on a thread of its own, and waits for them all.
void inParallel(int count, const std::function<void(int)> &task);

} // namespace laneway::test
