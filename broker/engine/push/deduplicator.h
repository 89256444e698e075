#pragma once

#include "engine/catalog.h"
#include "engine/push/idfilter.h"
#include "engine/support/lrucache.h"
#include "store/commit.h"
#include "store/journal.h"

#include <deque>

namespace laneway {

/// Finds the ids of an append that its partition already holds. Filters spare the database most
/// of the search; the commit checks whatever they do not reach, under the partition's lock.
class Deduplicator
{
public:
    struct Repeat {
        IdHash hash;
        /// Where the first message is, unless retention has deleted it.
        std::optional<std::int64_t> offset;
        /// The first message's id, if it is a delayed one that has no offset yet.
        Uuid delayedId;
    };

    enum class Depth {
        Quick,    ///< As far as the filters reach.
        Thorough, ///< Up to the partition's head.
    };

    explicit Deduplicator(Context &context)
        : m_context(context), m_partitions(context.options.dedupFilterBytes)
    {
    }

    /// Extends the append's clearance, which holds once the repeats have been taken out of it.
    /// The caller holds the partition's lock.
    QCoro::Task<Result<std::vector<Repeat>>> screen(Append &append, QueuePtr queue, Depth depth);

    /// Takes note of an append that was committed.
    void remember(const Append &append, const AppendOutcome &outcome);

    /// Frees the filters of partitions whose ids have all left their window.
    void sweep();
    void forgetAll() { m_partitions.clear(); }

private:
    struct Partition {
        std::int64_t id = 0;
        int windowSeconds = 0;
        bool isQueuedToLoad = false;
        IdFilter filter;
    };

    /// Counts a filter that has changed against the budget, which may drop it.
    void account(std::uint64_t lane, const IdFilter &filter);
    void queueLoad(std::uint64_t lane, Partition &partition);
    /// Reads the ids that filters lack: those from before a restart, and other brokers' pushes.
    QCoro::Task<> load();

    Context &m_context;
    LruCache<std::uint64_t, Partition> m_partitions;
    std::deque<std::uint64_t> m_toLoad;
    bool m_isLoading = false;
    Instant m_nextWarning;
};

} // namespace laneway
