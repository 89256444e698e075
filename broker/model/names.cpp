#include "model/names.h"

#include "model/limits.h"
#include "model/text.h"

#include <algorithm>

namespace laneway {
namespace {

bool isDigit(char c)
{
    return c >= '0' && c <= '9';
}

bool isLetter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

/// The length of the word at the start of `text`: letters and digits, with joining marks inside.
std::size_t wordLength(std::string_view text)
{
    const auto isCore = [text](std::size_t at) {
        return at < text.size() && (isDigit(text[at]) || isLetter(text[at]));
    };
    std::size_t length = 0;
    while (isCore(length)
           || (length > 0 && isCore(length + 1)
               && std::string_view("-_.:@").find(text[length]) != std::string_view::npos))
        ++length;
    return length;
}

std::string masked(std::string_view word)
{
    if (std::ranges::none_of(word, isDigit))
        return word.find('@') == std::string_view::npos ? std::string(word) : "‹id›";
    constexpr std::size_t longestUnit = 3;
    const std::size_t number = std::min(word.find_first_not_of("0123456789.:-"), word.size());
    const std::string_view unit = word.substr(number);
    if (number > 0 && unit.size() <= longestUnit && std::ranges::all_of(unit, isLetter))
        return "‹n›" + std::string(unit);
    return "‹id›";
}

} // namespace

std::optional<std::string> nameFault(std::string_view name)
{
    if (name.size() > limits::nameBytes)
        return "exceeds the " + std::to_string(limits::nameBytes) + "-byte limit";
    if (isPrintableAscii(name))
        return std::nullopt;
    if (hasControlCharacter(name))
        return "must not hold control characters";
    if (!isUtf8(name))
        return "is not valid UTF-8";
    return std::nullopt;
}

std::string errorSignature(std::string_view error)
{
    constexpr std::size_t longest = 200;
    error = trimmed(error);
    error = trimmed(error.substr(0, error.find('\n')));
    std::string signature;
    while (!error.empty() && signature.size() <= longest) {
        const std::size_t length = wordLength(error);
        if (length > 0)
            signature += masked(error.substr(0, length));
        else
            signature += hasControlCharacter(error.substr(0, 1)) ? ' ' : error.front();
        error.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return clipped(signature, longest);
}

} // namespace laneway
