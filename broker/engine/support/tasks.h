#pragma once

#include "model/result.h"
#include "store/async.h"

#include <vector>

namespace laneway {

/// The results of tasks that are already running side by side, in their order.
template <typename T>
QCoro::Task<std::vector<T>> allOf(std::vector<QCoro::Task<T>> tasks)
{
    std::vector<T> results;
    results.reserve(tasks.size());
    for (QCoro::Task<T> &task : tasks) {
        T result = co_await task;
        results.push_back(std::move(result));
    }
    co_return results;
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
