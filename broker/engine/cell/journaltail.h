#pragma once

#include "engine/context.h"
#include "store/commit.h"
#include "store/journal.h"

#include <set>

namespace laneway {

/// Follows what other brokers and administrators commit. A NOTIFY is only a doorbell: a slow poll
/// covers one that is lost.
class JournalTail
{
public:
    explicit JournalTail(Context &context);

    std::function<void(const JournalEntry &)> onEntry;

    /// Finishes once everything committed before the call has been passed to onEntry. The first
    /// call starts the polling.
    QCoro::Task<Result<>> catchUp();

    /// Tells the other brokers, if there are any, that there is something to read.
    void ringBell();
    void notePeers();

    /// This broker hears of its own writers' commits directly, until one loses its connection.
    void ignore(std::int64_t writerId) { m_ignored.insert(writerId); }
    void follow(JournalKey lastKnown);

private:
    void wake();
    QCoro::Task<> work();
    QCoro::Task<Result<>> connect();
    QCoro::Task<Result<>> readNew();
    QCoro::Task<Result<>> skipToEnd();
    void report(const Result<> &result);

    Context &m_context;
    Connection m_connection;
    /// The last sequence number read, by writer, and the epoch for which that holds.
    std::map<std::int64_t, std::int64_t> m_read;
    int m_epoch = -1;
    std::set<std::int64_t> m_ignored;
    std::vector<Completion<Result<>> *> m_waiting;
    Alarms::Id m_poll;
    Instant m_lastReadAt;
    Instant m_peersSeenUntil;
    bool m_isWorking = false;
    bool m_wantsRead = false;
    bool m_wantsRing = false;
    bool m_isAway = false;
};

} // namespace laneway
