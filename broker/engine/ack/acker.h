#pragma once

#include "engine/ack/ackplanner.h"
#include "engine/commit/attempts.h"

namespace laneway {

/// Commits sets of acks, each on its own.
class Acker
{
public:
    Acker(Context &context, Committer &committer, AckPlanner &planner, SegmentCache &segments)
        : m_context(context), m_committer(committer), m_planner(planner), m_segments(segments)
    {
    }

    /// A request is counted with its first set.
    QCoro::Task<Result<AckOutcome>> ack(Uuid tenant, AckSet set, bool isFirstOfRequest);

    /// Ends a hold by moving the cursor past the message it stands at. False if it is not held.
    QCoro::Task<Result<bool>> passHeld(CursorAddress address, bool keepsDeadLetter);

private:
    Context &m_context;
    Committer &m_committer;
    AckPlanner &m_planner;
    SegmentCache &m_segments;
};

} // namespace laneway
