#pragma once

#include "model/uuid.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace laneway {

/// The link from a message that an operator sent again to the one it came from. It is the member
/// `origin` of the envelope.
struct Origin {
    enum class Action {
        Redrive, ///< A dead letter, back in its own partition.
        Move,    ///< A dead letter, redriven to another queue.
        Resend,
    };

    Action action = Action::Redrive;
    std::string queue;
    std::string partition;
    std::int64_t offset = 0;
    Uuid messageId;
    Uuid operationId;
    bool isEdited = false;

    [[nodiscard]] static std::optional<Origin> read(std::string_view envelope);

    /// The envelope of the new message. It is due at once, and only a redrive in place goes on
    /// counting redrives.
    [[nodiscard]] std::string addedTo(std::string_view envelope) const;
};

} // namespace laneway
