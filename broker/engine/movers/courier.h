#pragma once

#include "engine/context.h"
#include "engine/movers/load.h"

#include <QLoggingCategory>

#include <set>

namespace laneway {

class Pusher;

Q_DECLARE_LOGGING_CATEGORY(logMovers)

/// Pushes loads. A partition that is slow or failing holds up only its own messages: its lane stays
/// busy until its load has landed, or has failed and waited out a backoff.
class Courier
{
public:
    Courier(Context &context, Pusher &pusher) : m_context(context), m_pusher(pusher) {}

    /// Called when a lane that deliver() left busy is free again.
    std::function<void()> onLaneFree;

    /// Waits for the loads, but not for long. One for a busy lane is dropped. The rows of a load
    /// that did not land are still in their table.
    QCoro::Task<> deliver(std::vector<Load> loads);

    [[nodiscard]] std::vector<std::string> busyLanes() const
    {
        return {m_busy.begin(), m_busy.end()};
    }
    /// Whether so much is held up that no more should be read.
    [[nodiscard]] bool isFull() const;

private:
    struct Batch;

    QCoro::Task<> carry(Load load, std::shared_ptr<Batch> batch);
    QCoro::Task<Result<>> push(Load &load);
    std::chrono::milliseconds backoffFor(const std::string &lane, const Error &error);

    Context &m_context;
    Pusher &m_pusher;
    std::set<std::string> m_busy;
    std::size_t m_carriedBytes = 0;
    /// Failures in a row, by lane.
    std::map<std::string, int> m_failures;
};

} // namespace laneway
