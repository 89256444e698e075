#pragma once

#include <string>
#include <string_view>
#include <variant>

namespace laneway {

struct PayloadFault {
    enum class Kind { NotBase64, TooLarge, NotZstd, NotJson };

    Kind kind;
    /// The words that follow "payload" in an error.
    std::string words;
};

/// The JSON text that a timer's `payload` stands for. `mostBytes` bounds it both as it was sent and
/// expanded.
[[nodiscard]] std::variant<std::string, PayloadFault>
decodeTimerPayload(std::string_view base64, bool isZstd, std::size_t mostBytes);

} // namespace laneway
