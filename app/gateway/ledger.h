#pragma once

#include "gateway/rules/holdings.h"
#include "gateway/rules/tokenbucket.h"

#include <atomic>
#include <mutex>

namespace laneway::gateway {

/// What this gateway holds for all the clusters of one cell.
struct CellLoad {
    std::atomic<int> parkedPops = 0;
    /// Of large request bodies.
    std::atomic<std::size_t> heldBytes = 0;
};

/// What this gateway has let one cluster use lately. Its mutex guards all of it.
struct Ledger {
    std::mutex mutex;
    /// As of its latest request.
    std::shared_ptr<const Cluster> cluster;
    Instant usedAt;

    TokenBucket requests;
    TokenBucket consoleRequests;
    TokenBucket messages;
    TokenBucket accountReads;
    TokenBucket accountChanges;
    int parkedPops = 0;
    CellLoad *cell = nullptr;
    Holdings holdings;
    /// The latest whose messages were counted, as a repeated request gets the same answer.
    std::deque<Uuid> countedOperations;

    Instant reportedAt;
    Instant measuredAt;
};

/// The ledgers of the clusters in use. Any thread may use it.
class Ledgers
{
public:
    std::shared_ptr<Ledger> of(const Cluster &cluster)
    {
        const std::lock_guard lock(m_mutex);
        std::shared_ptr<Ledger> &ledger = m_ledgers[cluster.id];
        if (!ledger) {
            ledger = std::make_shared<Ledger>();
            ledger->cell = &m_cells[cluster.cell.slug];
        }
        return ledger;
    }

    /// Drops those that nobody has used since `time`, and returns the rest.
    std::vector<std::shared_ptr<Ledger>> usedSince(Instant time)
    {
        const std::lock_guard lock(m_mutex);
        std::erase_if(m_ledgers, [time](const auto &entry) {
            const std::lock_guard own(entry.second->mutex);
            return entry.second.use_count() == 1 && entry.second->usedAt < time;
        });
        std::vector<std::shared_ptr<Ledger>> rest;
        rest.reserve(m_ledgers.size());
        for (const auto &entry : m_ledgers)
            rest.push_back(entry.second);
        return rest;
    }

private:
    std::mutex m_mutex;
    std::map<Uuid, std::shared_ptr<Ledger>> m_ledgers;
    std::map<std::string, CellLoad> m_cells;
};

} // namespace laneway::gateway
