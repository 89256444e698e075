#pragma once

#include "model/result.h"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace laneway::bench {

/// A pattern of load. `shapeNumbers` says what each number means.
struct Shape {
    std::string name;
    int partitions = 1;
    int producers = 1;
    int consumers = 1;
    int pushBatch = 1;
    int popBatch = 1;
    int popPartitions = 1;
    int backlog = 1;
    int rate = 0;
    /// Consumers are dealt out among them in turn.
    int groups = 1;

    [[nodiscard]] bool isPaced() const { return rate > 0; }
};

struct ShapeNumber {
    int Shape::*member;
    const char *option;
    const char *jsonKey;
    int least;
    int most;
    const char *meaning;
};

inline constexpr std::array<ShapeNumber, 9> shapeNumbers{{
    {&Shape::partitions, "partitions", "partitions", 1, 10'000'000, "Partitions in the queue"},
    {&Shape::producers, "producers", "producers", 1, 10'000, "Connections that push"},
    {&Shape::consumers, "consumers", "consumers", 1, 10'000, "Connections that pop and ack"},
    {&Shape::pushBatch, "push-batch", "pushBatch", 1, 100'000, "Messages in a push"},
    {&Shape::popBatch, "pop-batch", "popBatch", 1, 100'000, "Most messages in a pop"},
    {&Shape::popPartitions, "pop-partitions", "popPartitions", 1, 100'000,
     "Most partitions in a pop"},
    {&Shape::backlog, "backlog", "backlog", 1, 1'000'000'000,
     "Most messages pushed and not yet acked"},
    {&Shape::rate, "rate", "rate", 0, 100'000'000, "Messages to push a second; 0 for no limit"},
    {&Shape::groups, "groups", "groups", 1, 100, "Groups that each consume every message"},
}};

struct Timing {
    double warmUpSeconds = 2;
    double seconds = 10;
    /// How long the final drain may go without a delivery before the rest count as lost.
    double drainTimeoutSeconds = 10;
    /// Measuring ends early once this many are acked. Zero for no such end.
    std::uint64_t messages = 0;
};

/// The shape named dense, sparse or paced.
Result<Shape> standardShape(std::string_view name);

/// An error names the option at fault.
Result<> validate(const Shape &shape);
Result<> validate(const Timing &timing);

} // namespace laneway::bench
