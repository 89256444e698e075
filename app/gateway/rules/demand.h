#pragma once

#include "gateway/rules/routeclass.h"
#include "http/reply.h"

#include <set>

namespace laneway::gateway {

/// Queues, each with some of its partitions.
using Places = std::map<std::string, std::set<std::string, std::less<>>, std::less<>>;

/// What one request asks of a plan.
struct Demand {
    /// Pushed items and timer schedules, which the message rate counts.
    std::int64_t messages = 0;
    /// Those, and key/value and state writes.
    std::int64_t items = 0;
    std::int64_t largestItemBytes = 0;
    /// The longest retention that it sets.
    std::int64_t retentionSeconds = 0;
    /// Whether a push block stops it.
    bool stores = false;
    /// Whether it leads to messages that are counted only later.
    bool promisesMessages = false;
    bool needsProduce = false;
    bool needsConsume = false;
    std::vector<std::string_view> features;
    /// What it would make if they were missing.
    Places places;
    /// A stream cycle's items by queue and partition, which is how its reply reports them.
    std::map<std::pair<std::string, std::string>, std::int64_t> sinks;
};

/// Reads a request as the broker will. A body that the broker will refuse may ask for nothing.
[[nodiscard]] Demand demandOf(const RouteRule &rule, const Request &request);

/// The refusal for a feature, a push block or a size, if one applies.
[[nodiscard]] std::optional<Reply> objectionTo(const Demand &demand, const Cluster &cluster);

/// How many messages a broker's reply says were stored, scheduled or delivered.
[[nodiscard]] std::int64_t messagesIn(Shape shape, const Demand &demand, const Reply &reply);

/// The id of the operation in a reply to a Shape::Operation request.
[[nodiscard]] std::optional<Uuid> operationIn(const Reply &reply);

} // namespace laneway::gateway
