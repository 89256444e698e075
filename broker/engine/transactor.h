#pragma once

#include "engine/ack/ackplanner.h"
#include "engine/commit/attempts.h"
#include "engine/push/deduplicator.h"

namespace laneway {

/// Commits transactions. Each is one unit of a group commit, planned as its pushes and acks would
/// be on their own.
class Transactor
{
public:
    Transactor(Context &context, Catalog &catalog, Committer &committer, Deduplicator &deduplicator,
               AckPlanner &planner);

    QCoro::Task<Result<TransactionOutcome>> transact(Transaction transaction);

private:
    struct Run;
    /// Nothing if the step found no reason to roll back, or the try must be made again.
    using Step = Result<std::optional<TransactionOutcome>>;

    QCoro::Task<Step> tryOnce(Run &run);
    QCoro::Task<Result<>> openQueues(Run &run, Catalog::IfMissing ifMissing);
    QCoro::Task<Step> planAcks(Run &run);
    QCoro::Task<Step> findDuplicate(Run &run);
    TransactionOutcome settle(Run &run, const UnitOutcome &outcome);

    Context &m_context;
    Catalog &m_catalog;
    Committer &m_committer;
    Deduplicator &m_deduplicator;
    AckPlanner &m_planner;
};

} // namespace laneway
