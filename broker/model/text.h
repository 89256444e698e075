#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace laneway {

inline constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

[[nodiscard]] bool isUtf8(std::string_view bytes);
void appendUtf8(std::string &text, char32_t codePoint);

/// Whether every byte is from 0x20 to 0x7F.
[[nodiscard]] inline bool isPrintableAscii(std::string_view text)
{
    unsigned outside = 0;
    for (const unsigned char byte : text)
        outside |= unsigned(byte - 0x20) | byte;
    return outside < 0x80;
}

/// Whether any byte is below 0x20.
[[nodiscard]] bool hasControlCharacter(std::string_view text);

/// Without leading and trailing ASCII white space.
[[nodiscard]] std::string_view trimmed(std::string_view text);
[[nodiscard]] bool equalsIgnoringCase(std::string_view a, std::string_view b);

/// At most `maxBytes` of `text`, cut between characters, with "..." added if any was left out.
[[nodiscard]] std::string clipped(std::string_view text, std::size_t maxBytes);

/// A decimal integer and nothing else.
[[nodiscard]] std::optional<std::int64_t> parseInteger(std::string_view text);
/// true/false, 1/0, yes/no or on/off, in any case.
[[nodiscard]] std::optional<bool> parseBool(std::string_view text);

} // namespace laneway
