#include "gateway/rules/holdings.h"

#include "model/text.h"

#include <algorithm>

namespace laneway::gateway {
namespace {

using namespace std::chrono_literals;

/// How old a listing may be, to refuse something new and to allow it.
constexpr auto ageToRefuse = 1s;
constexpr auto ageToAllow = 30s;
/// Longer than any listing takes.
constexpr auto promiseLifetime = 2min;

bool isOlder(Instant listedAt, Instant askedAt, bool refuses)
{
    return listedAt == Instant() || listedAt < askedAt - (refuses ? ageToRefuse : ageToAllow);
}

} // namespace

Holdings::Assessment Holdings::assess(const Places &places, const Plan &plan, Instant askedAt) const
{
    static const Queue missing;
    Assessment assessment;
    std::int64_t newQueues = 0;
    for (const auto &[name, partitions] : places) {
        const auto found = m_queues.find(name);
        const Queue &queue = found == m_queues.end() ? missing : found->second;
        newQueues += &queue == &missing ? 1 : 0;
        if (!plan.partitionsPerQueue)
            continue;
        const auto added = std::ranges::count_if(partitions, [&queue](const std::string &each) {
            return !queue.partitions.contains(each);
        });
        if (added == 0)
            continue;
        assessment.isNew = true;
        const bool isOver = std::ssize(queue.partitions) + added > *plan.partitionsPerQueue;
        if (isOver)
            assessment.excess = "queue `" + clipped(name, 80)
                                + "` would have more partitions than the plan's limit of "
                                + std::to_string(*plan.partitionsPerQueue);
        if (&queue != &missing && isOlder(queue.listedAt, askedAt, isOver))
            assessment.lacksPartitionsOf.push_back(name);
    }
    if (newQueues > 0) {
        assessment.isNew = true;
        const bool isOver = plan.queues && std::ssize(m_queues) + newQueues > *plan.queues;
        if (isOver)
            assessment.excess = "this cluster would have more queues than the plan's limit of "
                                + std::to_string(*plan.queues);
        assessment.lacksQueues = isOlder(m_listedAt, askedAt, !assessment.excess.empty());
    }
    return assessment;
}

std::shared_ptr<Holdings::Promise> Holdings::promise(Places places, const Plan &plan, Instant time)
{
    for (auto &[name, partitions] : places) {
        const auto found = m_queues.find(name);
        std::erase_if(partitions, [&](const std::string &each) {
            return !plan.partitionsPerQueue
                   || (found != m_queues.end() && found->second.partitions.contains(each));
        });
    }
    add(places);
    while (!m_promises.empty() && m_promises.front()->endedAt < time - promiseLifetime)
        m_promises.pop_front();
    return m_promises.emplace_back(std::make_shared<Promise>(Promise{std::move(places)}));
}

void Holdings::add(const Places &places)
{
    // A queue that the last listing lacked had no partitions then.
    for (const auto &[name, partitions] : places)
        m_queues.try_emplace(name, Queue{.listedAt = m_listedAt})
            .first->second.partitions.insert(partitions.begin(), partitions.end());
}

void Holdings::setQueues(const std::vector<std::string> &names, Instant listingBegan)
{
    auto earlier = std::exchange(m_queues, {});
    for (const std::string &name : names)
        m_queues[name] = std::move(earlier[name]);
    m_listedAt = listingBegan;
    for (const auto &promise : m_promises) {
        if (promise->endedAt >= listingBegan)
            add(promise->places);
    }
}

void Holdings::setPartitions(const std::string &queue, const std::vector<std::string> &names,
                             Instant listingBegan)
{
    const auto found = m_queues.find(queue);
    if (found == m_queues.end())
        return;
    found->second = {{names.begin(), names.end()}, listingBegan};
    for (const auto &promise : m_promises) {
        const auto promised = promise->places.find(queue);
        if (promise->endedAt >= listingBegan && promised != promise->places.end())
            found->second.partitions.insert(promised->second.begin(), promised->second.end());
    }
}

void Holdings::forget()
{
    m_queues.clear();
    m_listedAt = {};
}

} // namespace laneway::gateway
