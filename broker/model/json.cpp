#include "model/json.h"

#include <charconv>
#include <cmath>

namespace laneway {

JsonValue::Iterator &JsonValue::Iterator::operator++()
{
    m_index = m_document->m_nodes[m_index].next + (m_skipsKeys ? 1 : 0);
    return *this;
}

JsonValue::Type JsonValue::type() const
{
    if (isMissing())
        return Type::Missing;
    switch (raw().front()) {
    case '"':
        return Type::String;
    case '{':
        return Type::Object;
    case '[':
        return Type::Array;
    case 'n':
        return Type::Null;
    case 't':
    case 'f':
        return Type::Bool;
    default:
        return Type::Number;
    }
}

std::string_view JsonValue::raw() const
{
    if (isMissing())
        return {};
    const JsonDocument::Node &node = m_document->m_nodes[m_index];
    return {m_document->m_text.data() + node.begin, node.end - node.begin};
}

std::string_view JsonValue::text() const
{
    if (!isString())
        return {};
    const JsonDocument::Node &node = m_document->m_nodes[m_index];
    if (node.decoded != 0)
        return m_document->m_decoded[node.decoded - 1].text;
    return {m_document->m_text.data() + node.begin + 1, node.end - node.begin - 2};
}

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

JsonValue JsonValue::operator[](std::string_view name) const
{
    JsonValue found;
    if (!isObject())
        return found;
    const auto &nodes = m_document->m_nodes;
    for (std::uint32_t key = m_index + 1; key < nodes[m_index].next; key = nodes[key + 1].next) {
        const JsonDocument::Node &node = nodes[key];
        const bool mayMatch = node.decoded != 0 || node.end - node.begin == name.size() + 2;
        if (mayMatch && JsonValue(m_document, key).text() == name)
            found = {m_document, key + 1};
    }
    return found;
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
