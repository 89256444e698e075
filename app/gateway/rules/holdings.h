#pragma once

#include "gateway/rules/demand.h"

#include <deque>

namespace laneway::gateway {

/// The queues and partitions that a cluster has, as far as one gateway knows: what its cell last
/// listed, and what requests have been allowed to make since.
class Holdings
{
public:
    /// What a request was allowed to make. A listing that began before its end may lack that.
    struct Promise {
        Places places;
        Instant endedAt = Instant::max();
    };

    struct Assessment {
        /// Whether anything would be made.
        bool isNew = false;
        /// Why it may not be; or empty.
        std::string excess;
        /// What must be listed again before this can be trusted.
        bool lacksQueues = false;
        std::vector<std::string> lacksPartitionsOf;
    };

    /// What exists is always allowed, even beyond a limit that has been lowered.
    [[nodiscard]] Assessment assess(const Places &places, const Plan &plan, Instant askedAt) const;
    std::shared_ptr<Promise> promise(Places places, const Plan &plan, Instant time);

    void setQueues(const std::vector<std::string> &names, Instant listingBegan);
    void setPartitions(const std::string &queue, const std::vector<std::string> &names,
                       Instant listingBegan);
    /// After something may have been deleted.
    void forget();

private:
    struct Queue {
        std::set<std::string, std::less<>> partitions;
        Instant listedAt;
    };

    void add(const Places &places);

    std::map<std::string, Queue, std::less<>> m_queues;
    Instant m_listedAt;
    std::deque<std::shared_ptr<Promise>> m_promises;
};

} // namespace laneway::gateway
