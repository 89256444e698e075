#pragma once

#include "engine/ack/ackplanner.h"
#include "engine/pop/groups.h"
#include "engine/pop/sifter.h"

namespace laneway {

/// Claims partitions for a pop and fetches their messages.
class Claimer
{
public:
    struct Candidate {
        ClaimTarget target;
        /// The group whose ready set it was taken from; null on the partition route.
        GroupPtr group;
        /// What that knows of it.
        ReadySet::Turn turn;
        /// Once it has been sifted: the messages to deliver.
        std::vector<std::int64_t> offsets;
    };

    struct Claimed {
        Delivery delivery;
        /// One for each candidate.
        UnitOutcome outcome;
        /// Why some partition's messages cannot be read. They were left where they are.
        std::optional<Error> unreadable;
    };

    Claimer(Context &context, Committer &committer, Groups &groups, SegmentCache &segments,
            AckPlanner &planner, Sifter &sifter);

    /// Tells each candidate's ready set what became of it. If the client has hung up meanwhile, or
    /// the messages cannot be read, the lease is given back.
    QCoro::Task<Result<Claimed>> claim(const PopRequest &request,
                                       std::vector<Candidate> candidates);

private:
    QCoro::Task<Result<>> claimSifted(const PopRequest &request, ClaimTerms terms,
                                      std::vector<Candidate> &candidates,
                                      std::vector<ClaimOutcome> &outcomes);
    void deliver(const PopRequest &request, Candidate &candidate, ClaimOutcome &claim, Span span,
                 Delivery &delivery);
    QCoro::Task<> giveBack(ClaimOutcome claim);

    Context &m_context;
    Committer &m_committer;
    Groups &m_groups;
    SegmentCache &m_segments;
    AckPlanner &m_planner;
    Sifter &m_sifter;
};

} // namespace laneway
