#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace laneway::bench {

inline constexpr std::size_t payloadBytes = 256;

/// What a payload says about itself. A default stamp stands for a message that is not ours.
struct Stamp {
    std::uint32_t partition = UINT32_MAX;
    /// Counts from 0 in each partition.
    std::uint64_t sequence = 0;
    /// On the load generator's steady clock.
    std::int64_t sentAtNs = 0;

    bool operator==(const Stamp &) const = default;
};

/// Appends an order as `payloadBytes` of JSON, about a third of which cannot be compressed.
void appendPayload(std::string &text, const Stamp &stamp);

/// Appends an id that no other partition and sequence has. It needs no escaping.
void appendTransactionId(std::string &text, const Stamp &stamp);

/// Finds the stamp, even in a payload whose keys and spacing were changed, as `jsonb` does.
[[nodiscard]] Stamp readStamp(std::string_view payload);

/// As readStamp(), but only if every byte is as appendPayload() wrote it.
[[nodiscard]] Stamp readStampIfIntact(std::string_view payload);

} // namespace laneway::bench
