#pragma once

#include "cli/bench/payload.h"

#include <cstdint>
#include <string>
#include <vector>

namespace laneway::bench {

struct Violations {
    std::uint64_t lost = 0;
    std::uint64_t duplicated = 0;
    /// First delivered after a later message of the same partition.
    std::uint64_t reordered = 0;
    /// Delivered, but not as any message was sent.
    std::uint64_t damaged = 0;

    [[nodiscard]] bool any() const { return *this != Violations(); }
    bool operator==(const Violations &) const = default;
};

[[nodiscard]] std::string describe(const Violations &violations);

/// Checks that each partition's messages arrive once each and in order. Takes a bit a message.
class Verifier
{
public:
    explicit Verifier(int partitions) : m_partitions(std::size_t(partitions)) {}

    /// Notes that `count` more messages go to `partition`, and returns the first one's sequence.
    std::uint64_t send(std::uint32_t partition, int count);

    /// Notes a delivery, and returns whether it is the first of a message that was sent.
    bool deliver(const Stamp &stamp);

    [[nodiscard]] std::uint64_t sent() const { return m_sent; }

    /// Counts every message that has not arrived as lost.
    [[nodiscard]] Violations violations() const { return m_violations; }

private:
    struct Partition {
        /// By sequence.
        std::vector<bool> isDelivered;
        std::uint64_t highestDelivered = 0;
    };

    std::vector<Partition> m_partitions;
    std::uint64_t m_sent = 0;
    Violations m_violations;
};

} // namespace laneway::bench
