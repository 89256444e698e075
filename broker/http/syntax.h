#pragma once

#include <algorithm>
#include <string_view>

/// The small pieces of RFC 9110's grammar that requests and replies share.
namespace laneway::syntax {

/// Removes and returns what precedes the first `separator`, or everything if there is none.
constexpr std::string_view takeUntil(std::string_view &text, char separator)
{
    const std::string_view taken = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(taken.size() + 1, text.size()));
    return taken;
}

constexpr char lowerCase(char c)
{
    return c >= 'A' && c <= 'Z' ? char(c - 'A' + 'a') : c;
}

constexpr bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

/// -1 for anything but a hexadecimal digit.
constexpr int hexValue(char c)
{
    const char lower = lowerCase(c);
    if (lower >= 'a' && lower <= 'f')
        return lower - 'a' + 10;
    return isDigit(c) ? c - '0' : -1;
}

/// Whether `text` may be a header's name.
constexpr bool isToken(std::string_view text)
{
    return !text.empty() && std::ranges::all_of(text, [](char c) {
        const char lower = lowerCase(c);
        return (lower >= 'a' && lower <= 'z') || isDigit(c)
               || std::string_view("-!#$%&'*+.^_`|~").find(c) != std::string_view::npos;
    });
}

/// Whether `c` may not be in a header's value.
constexpr bool isControl(char c)
{
    return (static_cast<unsigned char>(c) < 0x20 && c != '\t') || c == 0x7F;
}

} // namespace laneway::syntax
