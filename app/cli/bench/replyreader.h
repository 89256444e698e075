#pragma once

#include "cli/bench/payload.h"
#include "model/result.h"

#include <vector>

namespace laneway::bench {

// Each may grow the capacity of `body`, so as to parse it in place.

/// Succeeds if a push's reply says that all of its `count` messages were queued.
Result<> readPushReply(std::string &body, std::size_t count);

/// Appends a stamp for each message of a pop's reply to `stamps`, and to `acks` the elements of
/// the `acknowledgments` array that completes them.
Result<> readPopReply(std::string &body, std::vector<Stamp> &stamps, std::string &acks);

/// Succeeds if a batch ack's reply says that all of its `count` acks were applied.
Result<> readAckReply(std::string &body, std::size_t count);

} // namespace laneway::bench
