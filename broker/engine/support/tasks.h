#pragma once

#include "model/result.h"
#include "store/async.h"

#include <vector>

namespace laneway {

/// The results of `start(0)` to `start(count - 1)`, each of which begins a task. They run side by
/// side, but only so many at once, so that one wide request cannot fill the queues that all share.
template <typename Start>
auto allOf(std::size_t count, Start start)
    -> QCoro::Task<std::vector<typename decltype(start(0))::value_type>>
{
    constexpr std::size_t mostAtOnce = 256;
    std::vector<decltype(start(0))> tasks(std::min(count, mostAtOnce));
    std::vector<typename decltype(start(0))::value_type> results;
    results.reserve(count);
    for (std::size_t started = 0; results.size() < count;) {
        for (; started < count && started - results.size() < tasks.size(); ++started)
            tasks[started % tasks.size()] = start(started);
        auto result = co_await tasks[results.size() % tasks.size()];
        results.push_back(std::move(result));
    }
    co_return results;
}

/// The results of tasks that are running already, in their order.
template <typename T>
QCoro::Task<std::vector<T>> allOf(std::vector<QCoro::Task<T>> tasks)
{
    const std::size_t count = tasks.size();
    return allOf(count,
                 [own = std::move(tasks)](std::size_t i) mutable { return std::move(own[i]); });
}

/// The tasks that nobody awaits, so that the engine can wait for them before it is destroyed.
class Background
{
public:
    QCoro::Task<> add(QCoro::Task<> task)
    {
        ++m_running;
        co_await task;
        if (--m_running == 0 && m_isStopping)
            m_idle.finish({});
    }

    /// Tasks that loop must end once this is true.
    [[nodiscard]] bool isStopping() const { return m_isStopping; }
    void beginStop() { m_isStopping = true; }

    /// Only after beginStop(). Finishes from the event loop, outside any of the tasks.
    QCoro::Task<> idle()
    {
        if (m_running > 0)
            co_await m_idle.wait();
        co_await resumeOn(QAbstractEventDispatcher::instance());
    }

private:
    int m_running = 0;
    bool m_isStopping = false;
    Completion<Done> m_idle;
};

} // namespace laneway
