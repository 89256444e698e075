#include "model/text.h"

#include "model/plaintext.h"

#include <simdjson.h>

#include <algorithm>
#include <charconv>

namespace laneway {

bool isUtf8(std::string_view bytes)
{
    return simdjson::validate_utf8(bytes.data(), bytes.size());
}

void appendUtf8(std::string &text, char32_t codePoint)
{
    if (codePoint < 0x80) {
        text += char(codePoint);
        return;
    }
    const int trailing = codePoint < 0x800 ? 1 : codePoint < 0x10000 ? 2 : 3;
    text += char((0xFF80U >> trailing) | (codePoint >> (6 * trailing)));
    for (int shift = 6 * (trailing - 1); shift >= 0; shift -= 6)
        text += char(0x80 | ((codePoint >> shift) & 0x3F));
}

bool hasControlCharacter(std::string_view text)
{
    return !isPlainText(text)
           && std::ranges::any_of(text, [](unsigned char byte) { return byte < 0x20; });
}

std::string_view trimmed(std::string_view text)
{
    constexpr std::string_view space = " \t\r\n";
    const std::size_t first = text.find_first_not_of(space);
    if (first == std::string_view::npos)
        return {};
    return text.substr(first, text.find_last_not_of(space) - first + 1);
}

bool equalsIgnoringCase(std::string_view a, std::string_view b)
{
    const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? char(c - 'A' + 'a') : c; };
    return a.size() == b.size() && (a == b || std::ranges::equal(a, b, {}, lower, lower));
}

std::string clipped(std::string_view text, std::size_t maxBytes)
{
    if (text.size() <= maxBytes)
        return std::string(text);
    while (maxBytes > 0 && (text[maxBytes] & 0xC0) == 0x80)
        --maxBytes;
    return std::string(text.substr(0, maxBytes)) + "...";
}

std::optional<std::int64_t> parseInteger(std::string_view text)
{
    std::int64_t integer = 0;
    const auto [stop, error] = std::from_chars(text.begin(), text.end(), integer);
    if (error != std::errc() || stop != text.end())
        return std::nullopt;
    return integer;
}

std::optional<bool> parseBool(std::string_view text)
{
    const auto is = [text](std::string_view word) { return equalsIgnoringCase(text, word); };
    if (is("true") || is("1") || is("yes") || is("on"))
        return true;
    if (is("false") || is("0") || is("no") || is("off"))
        return false;
    return std::nullopt;
}

} // namespace laneway
