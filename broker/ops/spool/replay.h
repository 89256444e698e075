#pragma once

#include "engine/engine.h"
#include "ops/spool/spoolfiles.h"

namespace laneway {

/// Pushes the records of one batch of the spool, each once and each partition's in order.
///
/// The database gives out one ticket for each record of a file, ever, and the commit that stores
/// the record's messages spends it. So what a crash left undone is what still has a ticket.
class SpoolReplay
{
public:
    /// Keeps a record that the database will not take.
    using SetAside = std::function<QCoro::Task<Result<>>(const SpoolFiles::Placed &)>;

    SpoolReplay(Engine &engine, const SpoolFiles::Batch &batch, SetAside setAside);

    /// Pushes what can go side by side. After an error, such as an outage, it can be called again.
    QCoro::Task<Result<>> step();
    [[nodiscard]] bool isDone() const { return m_waiting.empty(); }

private:
    struct Waiting {
        const SpoolFiles::Placed *placed = nullptr;
        std::int64_t ticket = 0;
        int failures = 0;
        bool isSettled = false;
    };
    /// Records of one partition that share a push.
    using Run = std::vector<Waiting *>;

    QCoro::Task<Result<>> fetchTickets();
    QCoro::Task<Result<>> settleDoubts();
    [[nodiscard]] std::vector<Run> nextRuns();
    QCoro::Task<Result<>> push(Run run);

    Engine &m_engine;
    Uuid m_fileId;
    SetAside m_setAside;
    std::vector<Waiting> m_waiting;
    bool m_hasTickets = false;
};

} // namespace laneway
