#pragma once

#include "engine/movers/courier.h"

namespace laneway {

/// Moves messages that wait in a table into their partitions: due timers and delayed pushes, the
/// applications' inbox, and the dead letters that a shovel redrives.
///
/// Every broker looks for such work, and one at a time takes the turn to do it. The turn only saves
/// effort. A message moves once because the commit that appends it deletes its row, and in order
/// because every broker reads a partition's rows from the first on.
class Movers
{
public:
    /// Every broker looks again within this time. Whatever is due sooner must ring the bell.
    static constexpr std::chrono::milliseconds noticeTime{500};

    Movers(Context &context, Pusher &pusher);

    void start();
    /// Something that was just committed is due after `delay`.
    void expectDue(std::chrono::milliseconds delay);

private:
    QCoro::Task<> keepLooking();
    QCoro::Task<Result<>> connect();
    /// Asks what is due, and moves a batch of each kind.
    QCoro::Task<Result<>> look();
    QCoro::Task<> rest();
    /// Brings the next look forward.
    void lookWithin(std::chrono::microseconds delay);
    void setAlarm();
    void report(const Result<> &result);

    Context &m_context;
    /// It listens for the other brokers' bell, and its session holds the turn.
    Connection m_connection;
    Courier m_courier;
    Instant m_lookedAt;
    Instant m_nextLook;
    Instant m_inboxUsedAt;
    /// Set while resting.
    Completion<Done> *m_woken = nullptr;
    Alarms::Id m_alarm;
    bool m_wantsRing = false;
    std::string m_lastFailure;
};

} // namespace laneway
