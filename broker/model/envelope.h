#pragma once

#include <string>
#include <string_view>

namespace laneway {

/// What the broker itself needs from a message's envelope. The envelope is stored as a JSON object
/// of the members that a pop adds to the message, or is empty if there are none.
struct Envelope {
    static constexpr int highestPriority = 9;

    /// A JSON object of strings that points into the envelope, or empty.
    std::string_view headers;
    /// Zero if it never expires.
    int ttlSeconds = 0;
    int priority = 0;
    /// How often a shovel has sent it round again.
    int redrives = 0;

    static Envelope read(std::string_view json);
};

/// The same envelope with one more redrive.
[[nodiscard]] std::string withRedriveCounted(std::string_view envelope);

} // namespace laneway
