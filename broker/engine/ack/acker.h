#pragma once

#include "engine/ack/ackplanner.h"
#include "engine/commit/attempts.h"

namespace laneway {

/// Commits sets of acks, each on its own.
class Acker
{
public:
    Acker(Context &context, Committer &committer, AckPlanner &planner)
        : m_context(context), m_committer(committer), m_planner(planner)
    {
    }

    /// A request is counted with its first set.
    QCoro::Task<Result<AckOutcome>> ack(Uuid tenant, AckSet set, bool isFirstOfRequest);

private:
    Context &m_context;
    Committer &m_committer;
    AckPlanner &m_planner;
};

} // namespace laneway
