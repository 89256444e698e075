#pragma once

#include "actionfixture.h"

namespace laneway::test {

/// The steps that the suites about dead letters share.
class LetterFixture : public ActionFixture
{
protected:
    /// Dead-letters all that a group has still to read of `queue`, and counts it.
    int failAll(const QString &group, const QString &error = "boom") const
    {
        int count = 0;
        for (;;) {
            const Popped popped = a.pop(queue, as(group, "batch=1"));
            if (popped.isEmpty())
                return count;
            a.ack(popped.ackItem(popped.ids(), "dlq").with("error", error));
            ++count;
        }
    }

    /// Gives `group` a dead letter of the message `m` in each of `count` partitions.
    void failPartitions(int count, const QString &group) const
    {
        fillPartitions(count);
        for (;;) {
            const Popped popped = a.pop(queue, as(group, "batch=64&partitions=64"));
            if (popped.isEmpty())
                return;
            std::vector<Json> acks;
            for (const Json &message : popped.messages().elements())
                acks.push_back(
                    popped.ackItem("m", "dlq").with("partitionId", message["partitionId"]));
            a.ackBatch(acks);
        }
    }

    [[nodiscard]] Json letters(const QString &query = {}) const
    {
        return b.getJson("ops/dead-letters?queue=" + queue + '&' + query);
    }
    /// Oldest first.
    [[nodiscard]] QString letterIds(const QString &query = {}) const
    {
        return letters("order=asc&" + query)["items"].each("transactionId");
    }
    [[nodiscard]] Json causes(const QString &query = {}) const
    {
        return b.getJson("ops/causes?queue=" + queue + '&' + query);
    }

    /// A request for an action on those letters of `queue` that match `filter`.
    [[nodiscard]] Json onLetters(const QString &action, const Json &filter = object()) const
    {
        return object({{"action", action}, {"filter", filter.with("queue", queue)}});
    }
};

} // namespace laneway::test
