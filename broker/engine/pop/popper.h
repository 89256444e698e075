#pragma once

#include "engine/pop/claimer.h"
#include "engine/pop/scopes.h"

#include <atomic>

namespace laneway {

/// Runs each pop from its arrival to its answer: claim what is ready, else wait for more.
class Popper
{
public:
    Popper(Context &context, JournalTail &tail, Scopes &scopes, Groups &groups, Claimer &claimer,
           WaitRoom &room);

    QCoro::Task<Result<Delivery>> pop(PopRequest request);

    void stopWaiting();
    /// Safe on any thread.
    [[nodiscard]] int waitingCount() const { return m_waitingCount; }

private:
    struct Poll;
    /// Nothing if the pop is to go round again.
    using Round = Result<std::optional<Delivery>>;

    QCoro::Task<Result<Delivery>> serve(Poll &poll);
    QCoro::Task<Round> fromReadySets(Poll &poll);
    QCoro::Task<Round> fromPartition(Poll &poll);
    QCoro::Task<Round> claimReady(Poll &poll, Scope &scope);
    QCoro::Task<Round> lookOnceMore(Poll &poll, const Scope &scope);
    QCoro::Task<> sleep(Poll &poll, Instant until);
    [[nodiscard]] bool isOutOfTime(const Poll &poll) const;

    Context &m_context;
    JournalTail &m_tail;
    Scopes &m_scopes;
    Groups &m_groups;
    Claimer &m_claimer;
    WaitRoom &m_room;
    QObject m_receiver;
    std::atomic<int> m_waitingCount = 0;
    bool m_waits = true;
};

} // namespace laneway
