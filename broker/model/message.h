#pragma once

#include "model/uuid.h"

#include <string_view>

namespace laneway {

/// One message. It points into the request or the segment that it was read from.
struct Message {
    Uuid id;
    std::string_view transactionId;
    /// JSON text, exactly as it was pushed.
    std::string_view payload;
    /// An empty one of these was not set.
    std::string_view traceId;
    std::string_view producerSub;
    /// See model/envelope.h.
    std::string_view envelope;

    bool operator==(const Message &) const = default;
};

} // namespace laneway
