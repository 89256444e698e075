#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace laneway {

/// In the order in which they win when several name one message.
enum class AckStatus { DeadLetter, Failed, Retry, Completed };

/// A status as clients spell it, in any case; nothing for an unknown word.
[[nodiscard]] std::optional<AckStatus> parseAckStatus(std::string_view text);

/// A group's place in a partition.
struct Cursor {
    /// The first offset not finished.
    std::int64_t next = 0;
    /// The end of the outstanding batch, whether or not its lease has expired.
    std::optional<std::int64_t> batchEnd;
    int failures = 0;

    bool operator==(const Cursor &) const = default;
};

struct RetryPolicy {
    int retryLimit = 0;
    bool keepsDeadLetters = true;
};

struct PlacedAck {
    /// Nothing if the id is unknown or lies beyond the outstanding batch.
    std::optional<std::int64_t> offset;
    AckStatus status = AckStatus::Completed;
};

enum class AckEffect {
    Applied,
    DeadLettered,
    Dropped,      ///< Out of retries on a queue that keeps no dead letters.
    Noop,         ///< Completed, but the cursor had passed it.
    TooLate,      ///< Not completed, and the cursor had passed it.
    Unresolvable, ///< It has no offset.
};

struct AckDecision {
    Cursor cursor;
    /// One for each ack.
    std::vector<AckEffect> effects;
    /// The ack that ended the batch early, if one did.
    std::optional<std::size_t> signal;
};

/// Decides one set of acks on one cursor. Completing a message completes every earlier one. The
/// lowest message that is not completed is the signal: the cursor stays below it, unless it is
/// dead-lettered or dropped, and the rest of the batch is delivered again.
[[nodiscard]] AckDecision decideAcks(const Cursor &cursor, const RetryPolicy &policy,
                                     std::span<const PlacedAck> acks);

} // namespace laneway
