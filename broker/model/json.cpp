#include "model/json.h"

#include <charconv>
#include <cmath>

namespace laneway {

bool JsonValue::hasUnpairedSurrogate() const
{
    if (isMissing())
        return false;
    const std::uint32_t decoded = m_document->m_nodes[m_index].decoded;
    return decoded != 0 && m_document->m_decoded[decoded - 1].hasUnpairedSurrogate;
}

std::optional<bool> JsonValue::toBool() const
{
    if (type() != Type::Bool)
        return std::nullopt;
    return raw().front() == 't';
}

std::optional<std::int64_t> JsonValue::toInteger() const
{
    if (type() != Type::Number)
        return std::nullopt;
    const std::string_view digits = raw();
    std::int64_t integer = 0;
    const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), integer);
    if (error == std::errc() && stop == digits.end())
        return integer;

    constexpr double firstInexact = 9007199254740992.0;
    const std::optional<double> number = toDouble();
    if (!number || std::trunc(*number) != *number || std::abs(*number) >= firstInexact)
        return std::nullopt;
    return static_cast<std::int64_t>(*number);
}

std::optional<double> JsonValue::toDouble() const
{
    if (type() != Type::Number)
        return std::nullopt;
    double number = 0;
    if (std::from_chars(raw().begin(), raw().end(), number).ec != std::errc())
        return std::nullopt;
    return number;
}

std::string_view JsonValue::name() const
{
    return JsonValue(m_document, m_index - 1).text();
}

JsonValue::Iterator JsonValue::begin() const
{
    if (isMissing())
        return end();
    return {m_document, m_index + (isObject() ? 2 : 1), isObject()};
}

JsonValue::Iterator JsonValue::end() const
{
    if (isMissing())
        return {nullptr, 0, false};
    return {m_document, m_document->m_nodes[m_index].next + (isObject() ? 1 : 0), isObject()};
}

std::size_t JsonValue::size() const
{
    std::size_t count = 0;
    for (auto each = begin(), last = end(); each != last; ++each)
        ++count;
    return count;
}

} // namespace laneway
