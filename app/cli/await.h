#pragma once

#include <QCoro/QCoroTask>
#include <QTimer>

#include <chrono>
#include <optional>

namespace laneway {

/// `co_await Pause(...)` resumes to the millisecond, which QCoro's coarse timers do not.
class Pause
{
public:
    explicit Pause(std::chrono::milliseconds duration) : m_duration(duration) {}

    [[nodiscard]] bool await_ready() const { return false; }
    void await_suspend(std::coroutine_handle<> waiter) const
    {
        QTimer::singleShot(m_duration, Qt::PreciseTimer, [waiter] { waiter.resume(); });
    }
    void await_resume() const {}

private:
    std::chrono::milliseconds m_duration;
};

/// Runs the event loop until `task` ends. For the top of a program, where no loop runs yet.
/// Unlike QCoro::waitFor, it takes a value that has no default, such as a Result.
template <typename T>
T runToEnd(QCoro::Task<T> task)
{
    std::optional<T> value;
    const auto store = [&]() -> QCoro::Task<> { value.emplace(co_await task); };
    QCoro::waitFor(store());
    return std::move(*value);
}

} // namespace laneway
