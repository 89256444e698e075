#include "unit/jsongrammar.h"

namespace laneway::test {
namespace {

using Text = std::string_view;

bool range(Text &rest, int lowest, int highest)
{
    if (rest.empty())
        return false;
    const int byte = static_cast<unsigned char>(rest.front());
    if (byte < lowest || byte > highest)
        return false;
    rest.remove_prefix(1);
    return true;
}

bool anyOf(Text &rest, Text choices)
{
    return !rest.empty() && choices.find(rest.front()) != Text::npos && range(rest, 0, 255);
}

bool literal(Text &rest, Text word)
{
    if (!rest.starts_with(word))
        return false;
    rest.remove_prefix(word.size());
    return true;
}

bool run(Text &rest, Text choices)
{
    bool found = false;
    while (anyOf(rest, choices))
        found = true;
    return found;
}

bool number(Text &rest)
{
    constexpr Text digits = "0123456789";
    anyOf(rest, "-");
    if (!anyOf(rest, "0") && !run(rest, digits))
        return false;
    if (anyOf(rest, ".") && !run(rest, digits))
        return false;
    if (!anyOf(rest, "eE"))
        return true;
    anyOf(rest, "+-");
    return run(rest, digits);
}

bool character(Text &rest)
{
    const auto tail = [&rest](int count = 1) {
        while (count > 0 && range(rest, 0x80, 0xBF))
            --count;
        return count == 0;
    };
    const auto hex = [&rest](int count) {
        while (count > 0 && anyOf(rest, "0123456789abcdefABCDEF"))
            --count;
        return count == 0;
    };
    if (anyOf(rest, "\\"))
        return anyOf(rest, "u") ? hex(4) : anyOf(rest, "\"\\/bfnrt");
    if (range(rest, 0xC2, 0xDF))
        return tail();
    if (range(rest, 0xE0, 0xE0))
        return range(rest, 0xA0, 0xBF) && tail();
    if (range(rest, 0xED, 0xED))
        return range(rest, 0x80, 0x9F) && tail();
    if (range(rest, 0xE1, 0xEF))
        return tail(2);
    if (range(rest, 0xF0, 0xF0))
        return range(rest, 0x90, 0xBF) && tail(2);
    if (range(rest, 0xF1, 0xF3))
        return tail(3);
    if (range(rest, 0xF4, 0xF4))
        return range(rest, 0x80, 0x8F) && tail(2);
    return range(rest, 0x20, 0x7F);
}

bool string(Text &rest)
{
    if (!literal(rest, "\""))
        return false;
    while (!literal(rest, "\"")) {
        if (!character(rest))
            return false;
    }
    return true;
}

bool spaced(Text &rest, bool (*rule)(Text &))
{
    constexpr Text space = " \t\n\r";
    run(rest, space);
    const bool matches = rule(rest);
    run(rest, space);
    return matches;
}

bool value(Text &rest);

bool contents(Text &rest, Text closer)
{
    spaced(rest, [](Text &) { return true; });
    if (literal(rest, closer))
        return true;
    do {
        if (closer == "}" && !(spaced(rest, string) && literal(rest, ":")))
            return false;
        if (!spaced(rest, value))
            return false;
    } while (literal(rest, ","));
    return literal(rest, closer);
}

bool value(Text &rest)
{
    if (literal(rest, "["))
        return contents(rest, "]");
    if (literal(rest, "{"))
        return contents(rest, "}");
    if (rest.starts_with('"'))
        return string(rest);
    return literal(rest, "true") || literal(rest, "false") || literal(rest, "null") || number(rest);
}

} // namespace

bool isJsonText(std::string_view text)
{
    return spaced(text, value) && text.empty();
}

} // namespace laneway::test
