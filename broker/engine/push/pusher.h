#pragma once

#include "engine/commit/attempts.h"
#include "engine/push/deduplicator.h"
#include "engine/requests.h"

namespace laneway {

/// Stores pushes. Those that queue for one partition go into its next append together.
class Pusher
{
public:
    Pusher(Context &context, Catalog &catalog, Committer &committer, Deduplicator &deduplicator,
           SegmentCache &segments);

    /// Called with an append to a known partition that is about to join a commit.
    std::function<void(const Append &)> onExpected;

    /// The caller keeps the push alive.
    QCoro::Task<PushOutcome> push(Uuid tenant, const PartitionPush &push);

private:
    struct Waiting {
        Uuid tenant;
        const PartitionPush &push;
        Completion<PushOutcome> done;
    };
    using FirstIds = std::unordered_map<IdHash, Uuid, IdHash::Hasher>;

    static std::vector<Waiting *> takeRound(std::span<Waiting *> &waiting);
    QCoro::Task<> serve(std::uint64_t lane);
    /// Returns the ids that were left out as duplicates.
    QCoro::Task<Result<FirstIds>> store(std::uint64_t lane, std::vector<Waiting *> round);
    QCoro::Task<Result<>> dropRepeats(Append &append, std::vector<Deduplicator::Repeat> repeats,
                                      FirstIds &firstIds);

    Context &m_context;
    Catalog &m_catalog;
    Committer &m_committer;
    Deduplicator &m_deduplicator;
    SegmentCache &m_segments;
    /// The pushes that wait for each partition's lock.
    std::unordered_map<std::uint64_t, std::vector<Waiting *>> m_gathering;
};

} // namespace laneway
