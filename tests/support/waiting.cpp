#include "support/waiting.h"

#include <latch>
#include <thread>
#include <vector>

namespace laneway::test {

bool eventually(const std::function<bool()> &condition, Milliseconds timeout)
{
    const Stopwatch watch;
    while (!condition()) {
        if (watch.elapsed() > timeout)
            return false;
        std::this_thread::sleep_for(10ms);
    }
    return true;
}

Milliseconds Stopwatch::elapsed() const
{
    return std::chrono::duration_cast<Milliseconds>(std::chrono::steady_clock::now() - m_start);
}

void Stopwatch::waitUntil(Milliseconds time) const
{
    std::this_thread::sleep_until(m_start + time);
}

void inParallel(int count, const std::function<void(int)> &task)
{
    std::latch ready(count);
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (int i = 0; i < count; ++i) {
        threads.emplace_back([&, i] {
            ready.arrive_and_wait();
            task(i);
        });
    }
}

} // namespace laneway::test
