#pragma once

#include "model/result.h"
#include "model/timestamp.h"

#include <QCoroTask>
#include <QTimer>

#include <functional>
#include <map>

namespace laneway {

[[nodiscard]] inline Instant now()
{
    return std::chrono::steady_clock::now();
}

/// Any number of one-shot timers on a single QTimer, since Qt's own cost grows with their number.
class Alarms
{
public:
    using Id = std::pair<Instant, std::uint64_t>;

    Alarms();

    /// Calls `action` from the event loop, never before `time`.
    Id at(Instant time, std::function<void()> action);
    /// Does nothing if it has rung.
    void cancel(const Id &id) { m_actions.erase(id); }

    QCoro::Task<> sleep(std::chrono::milliseconds duration);

    /// Rings all that are set now, early.
    void ringAll();

private:
    void ringDue();
    void arm(Instant time);

    std::map<Id, std::function<void()>> m_actions;
    std::uint64_t m_serial = 0;
    QTimer m_timer;
    Instant m_armedFor = Instant::max();
};

} // namespace laneway
