#pragma once

// Two traps hold for every coroutine in the project:
//  * QCoro 0.8 moves from any non-const lvalue given to co_return. Return a copy of a member.
//  * GCC 12 miscompiles a co_await in the condition of an `if`, and temporaries with braces or
//    captures inside a co_await expression. Name the result, or the temporary, first.

#include <QAbstractEventDispatcher>
#include <QCoroTask>
#include <QThread>

#include <coroutine>
#include <optional>
#include <utility>

namespace laneway {

/// A value that one coroutine waits for and other code on the same thread supplies.
template <typename T>
class Completion
{
public:
    struct Awaiter {
        Completion *completion;

        [[nodiscard]] bool await_ready() const { return completion->m_value.has_value(); }
        void await_suspend(std::coroutine_handle<> waiter) { completion->m_waiter = waiter; }
        T await_resume() { return std::move(*completion->m_value); }
    };

    [[nodiscard]] Awaiter wait() { return {this}; }

    /// Resumes the waiter at once, which may destroy this object.
    void finish(T value)
    {
        m_value.emplace(std::move(value));
        if (m_waiter)
            std::exchange(m_waiter, nullptr).resume();
    }

private:
    std::optional<T> m_value;
    std::coroutine_handle<> m_waiter;
};

struct ResumeOn {
    QObject *context;

    [[nodiscard]] bool await_ready() const { return false; }
    void await_suspend(std::coroutine_handle<> coroutine) const
    {
        QMetaObject::invokeMethod(
            context, [coroutine] { coroutine.resume(); }, Qt::QueuedConnection);
    }
    void await_resume() const {}
};

/// Continues the coroutine from the event loop of `context`'s thread.
[[nodiscard]] inline ResumeOn resumeOn(QObject *context)
{
    return {context};
}

/// Calls `work`, which returns a task, on `context`'s thread, and finishes on the caller's.
/// `work` outlives that task.
template <typename Work>
auto runOn(QObject *context, Work work) -> decltype(work())
{
    if (context->thread() == QThread::currentThread())
        co_return co_await work();
    QObject *home = QAbstractEventDispatcher::instance();
    co_await resumeOn(context);
    auto result = co_await work();
    co_await resumeOn(home);
    co_return result;
}

} // namespace laneway
