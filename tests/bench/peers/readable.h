#pragma once

#include <QSocketNotifier>
#include <QTimer>

#include <chrono>
#include <coroutine>
#include <utility>

namespace laneway::bench {

/// Lets a coroutine wait for input on a socket that a C client owns.
class Readable
{
public:
    explicit Readable(int socket) : m_notifier(socket, QSocketNotifier::Read)
    {
        m_notifier.setEnabled(false);
        m_timer.setSingleShot(true);
        QObject::connect(&m_notifier, &QSocketNotifier::activated, [this] { wake(true); });
        QObject::connect(&m_timer, &QTimer::timeout, [this] { wake(false); });
    }

    /// `co_await` gives whether there is input before the time is up.
    [[nodiscard]] auto within(std::chrono::milliseconds timeout)
    {
        struct Wait {
            Readable &readable;

            [[nodiscard]] bool await_ready() const { return false; }
            void await_suspend(std::coroutine_handle<> waiter) const { readable.m_waiter = waiter; }
            [[nodiscard]] bool await_resume() const { return readable.m_hasInput; }
        };
        m_notifier.setEnabled(true);
        m_timer.start(timeout);
        return Wait{*this};
    }

private:
    void wake(bool hasInput)
    {
        m_notifier.setEnabled(false);
        m_timer.stop();
        m_hasInput = hasInput;
        std::exchange(m_waiter, nullptr).resume();
    }

    QSocketNotifier m_notifier;
    QTimer m_timer;
    std::coroutine_handle<> m_waiter;
    bool m_hasInput = false;
};

} // namespace laneway::bench
