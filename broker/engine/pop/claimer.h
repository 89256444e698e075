#pragma once

#include "engine/ack/ackplanner.h"
#include "engine/pop/groups.h"

namespace laneway {

/// Claims partitions for a pop and fetches their messages.
class Claimer
{
public:
    struct Candidate {
        ClaimTarget target;
        /// The group whose ready set it was taken from; null on the partition route.
        GroupPtr group;
    };

    struct Claimed {
        Delivery delivery;
        /// One for each candidate.
        UnitOutcome outcome;
    };

    Claimer(Context &context, Committer &committer, Groups &groups, SegmentCache &segments,
            AckPlanner &planner);

    /// Tells each candidate's ready set what became of it. If the client has hung up meanwhile, or
    /// the messages cannot be read, the lease is given back.
    QCoro::Task<Result<Claimed>> claim(const PopRequest &request,
                                       std::vector<Candidate> candidates);

private:
    QCoro::Task<> giveBack(ClaimOutcome claim);

    Context &m_context;
    Committer &m_committer;
    Groups &m_groups;
    SegmentCache &m_segments;
    AckPlanner &m_planner;
};

} // namespace laneway
