#pragma once

#include "model/message.h"
#include "model/result.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace laneway {

class SegmentReader;

/// How clients name a message.
struct MessageAddress {
    Uuid partitionId;
    std::string_view transactionId;
};

/// A message that was read back, with its own copy of its content.
struct StoredMessage {
    Uuid id;
    std::string transactionId;
    std::string payload;
    std::optional<std::string> traceId;
    std::optional<std::string> producerSub;
    /// A JSON object, or empty.
    std::string envelope;
    /// The error of its dead letter.
    std::optional<std::string> error;
    /// What the database knows of it, as a JSON object.
    std::string factsJson;

    /// The message at an index of a segment. Fails if the segment is damaged.
    static Result<StoredMessage> read(const Result<SegmentReader> &segment, std::int64_t index);

    /// What it counts against a page's size.
    [[nodiscard]] std::int64_t bytes() const;
    /// Valid as long as this is unchanged.
    [[nodiscard]] Message view() const;
};

} // namespace laneway
