#pragma once

#include <chrono>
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
    /// Zero for no limit.
    int maxDeliveries = 0;
    bool holdsWhenExhausted = false;
    int backoffMs = 0;
    double backoffMultiplier = 2;
    int backoffMaxMs = 0;

    /// How long to wait after the `failures`-th failure. `jitter` is from 0 to 1.
    [[nodiscard]] std::chrono::milliseconds backoff(int failures, double jitter) const;
};

/// How often the messages after a cursor have been delivered. Every batch begins at the cursor,
/// so it is enough to know how many batches had each end.
struct DeliveryCounts {
    std::vector<std::pair<std::int64_t, int>> batchesByEnd;

    [[nodiscard]] int of(std::int64_t offset) const;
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
    Held,         ///< Out of retries on a queue that stops the partition instead.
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
                                     std::span<const PlacedAck> acks,
                                     const DeliveryCounts &deliveries = {});

/// What becomes of a message that has used up its retries or deliveries.
[[nodiscard]] AckEffect effectOfExhaustion(const RetryPolicy &policy);

} // namespace laneway
