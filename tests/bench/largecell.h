#pragma once

#include "lanewaydtarget.h"

namespace laneway::bench {

struct CellSize {
    int partitions = 1'000'000;
    int deadLetters = 500'000;
};

/// The queue `orders`, with the partitions customer-1, customer-2 and so on. Each has two segments
/// of ten messages: one between a day and eight days old, and one from the last twelve hours.
///
/// `billing` has read everything, and `analytics` only the older segments. `fulfilment` lags in a
/// tenth of the partitions and is held in a few. The dead letters have eight causes.
namespace largecell {

inline constexpr int messagesPerPartition = 20;
/// That of the oldest message. No other has it.
inline constexpr std::string_view oldestTransactionId = "oldest-0";

/// Fills an empty database, mostly with SQL copies of rows that the broker wrote, and surveys it.
/// One that was filled before is left as it is, if it has that size.
Result<> fill(const LanewaydTarget::Options &broker, CellSize size);

} // namespace largecell
} // namespace laneway::bench
