#pragma once

#include "api/input.h"

#include <chrono>

namespace laneway {

/// The members of a push item that say how it is to be delivered.
struct EnvelopeInput {
    /// For Message::envelope.
    std::string json;
    std::chrono::milliseconds delay{};
    std::optional<Timestamp> deliverAt;

    static EnvelopeInput read(Fields &item);

    [[nodiscard]] bool isDelayed() const { return delay.count() > 0 || deliverAt; }
};

/// The `delayMs` of a push item or an ack.
[[nodiscard]] std::optional<std::chrono::milliseconds> readDelay(Fields &fields);

} // namespace laneway
