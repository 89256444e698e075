#pragma once

#include "streams/plan.h"

#include <span>

/// What one commit of a stream holds, worked out without I/O of its own.
namespace laneway::client::detail {

/// The row with a partition's watermark. Every commit that could be repeated or raced rewrites it
/// and expects its old value, so only one of them succeeds.
inline constexpr const char *ledgerKey = "__wm__";

/// One partition's messages after the first steps, up to the one that made a step throw.
struct Batch {
    Batch(const Plan &plan, std::span<const Message> leased, const std::string &partitionId);

    /// The rows that a gate needs.
    [[nodiscard]] std::vector<std::string> gateKeys() const;

    std::span<const Message> messages;
    /// Those of each message.
    std::vector<std::vector<Record>> records;
    std::optional<std::string> failure;
};

struct Cycle {
    struct Output {
        std::string partition;
        Json payload;
    };

    /// How many of the batch's messages it completes.
    std::size_t completed = 0;
    /// Why the next one failed, or how long a gate makes it wait.
    std::optional<std::string> failure;
    std::optional<Duration> wait;

    StateChanges changes;
    /// The ledger's new value, but for its revision.
    Json ledger = Json::object({});
    std::vector<Output> outputs;

    std::int64_t droppedLate = 0;
    /// About records that were skipped.
    std::vector<std::string> notices;
};

/// Throws if a step fails on a window's result, which no one message can be blamed for.
Cycle cycleOf(const Plan &plan, const Batch &batch, const StateRows &rows, Time now);
/// Closes the windows of a partition that has no backlog at `now`, on the broker's clock. Nothing
/// if none is due.
std::optional<Cycle> flushOf(const Plan &plan, const StateRows &rows, Time now);

} // namespace laneway::client::detail
