#pragma once

#include "engine/cell/journaltail.h"
#include "engine/context.h"
#include "engine/pop/sifter.h"

namespace laneway {

/// A broker's part in keeping its cell: the heartbeat, and its turns at the chores.
class Upkeep
{
public:
    Upkeep(Context &context, JournalTail &tail, Sifter &sifter)
        : m_context(context), m_tail(tail), m_sifter(sifter)
    {
    }

    /// Makes this broker known, and starts the background work.
    QCoro::Task<Result<>> join();
    /// Only after the background work has ended.
    QCoro::Task<> leave();

private:
    /// A SQL function that works in bounded steps; sql/functions/retention.sql describes them.
    struct Chore {
        std::string_view name;
        std::chrono::milliseconds interval;
        std::function<Statement(const std::optional<std::string> &after)> step;
        /// What is left for the broker to do with a step's row, if anything.
        QCoro::Task<> (Upkeep::*finish)(Rows::Row row) = nullptr;
    };

    QCoro::Task<Result<>> beat();
    QCoro::Task<> keepBeating();
    QCoro::Task<> keepDoing(Chore chore);
    QCoro::Task<> passOver(Rows::Row found);

    Context &m_context;
    JournalTail &m_tail;
    Sifter &m_sifter;
    /// Chores take turns step by step, so that together they use one connection.
    KeyLocks m_turns;
};

} // namespace laneway
