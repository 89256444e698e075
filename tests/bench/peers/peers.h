#pragma once

#include "cli/bench/target.h"

#include <memory>

// Other brokers, each started for one run and driven by its own C client. None has a cheap ordered
// partition, so each is used as it commonly is for order: a stream or queue for each consumer, to
// which partitions are assigned by remainder.

namespace laneway::bench {

/// Redis Streams with `appendfsync always`: pipelined XADD, XREADGROUP, and one XACK a batch.
[[nodiscard]] std::unique_ptr<Target> makeRedisTarget();
/// Quorum queues with publisher confirms, a prefetch of two batches, and one ack a batch.
[[nodiscard]] std::unique_ptr<Target> makeRabbitTarget();
/// JetStream on files, with message ids, two batches in flight and one ack a batch. It answers
/// before it syncs.
[[nodiscard]] std::unique_ptr<Target> makeNatsTarget();

/// How long a peer may take over a request before the run fails.
inline constexpr std::chrono::milliseconds peerPatience{30'000};

[[nodiscard]] inline std::string shardName(std::size_t partition, const Shape &shape)
{
    return "shard" + std::to_string(partition % std::size_t(shape.consumers));
}

} // namespace laneway::bench
