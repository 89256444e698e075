#include "model/jsonwriter.h"

#include "model/text.h"

#include <simdjson.h>

#include <array>
#include <charconv>
#include <cmath>

namespace laneway {
namespace {

void appendEscape(std::string &out, unsigned char byte)
{
    constexpr std::string_view shortBytes = "\"\\\n\r\t";
    constexpr std::string_view shortLetters = "\"\\nrt";
    constexpr std::string_view hex = "0123456789abcdef";
    out += '\\';
    if (const std::size_t known = shortBytes.find(char(byte)); known != std::string_view::npos)
        out += shortLetters[known];
    else
        out.append("u00").append(1, hex[byte >> 4]).append(1, hex[byte & 15]);
}

/// The length of the valid UTF-8 character that starts `text`, or 0.
std::size_t characterLength(std::string_view text)
{
    const auto lead = static_cast<unsigned char>(text.front());
    const std::size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    return isUtf8(text.substr(0, length)) ? length : 0;
}

template <typename Number>
JsonWriter &writeNumber(JsonWriter &json, Number number)
{
    std::array<char, 32> digits{};
    const char *end = std::to_chars(digits.begin(), digits.end(), number).ptr;
    return json.value(RawJson{{digits.data(), end}});
}

} // namespace

void JsonWriter::separate()
{
    if (m_needsComma)
        m_text += ',';
    m_needsComma = true;
}

JsonWriter &JsonWriter::open(char bracket)
{
    separate();
    m_text += bracket;
    m_needsComma = false;
    return *this;
}

JsonWriter &JsonWriter::close(char bracket)
{
    m_text += bracket;
    m_needsComma = true;
    return *this;
}

JsonWriter &JsonWriter::key(std::string_view name)
{
    open('"');
    m_text += name;
    m_text += '"';
    m_text += ':';
    return *this;
}

JsonWriter &JsonWriter::value(std::string_view text)
{
    open('"');
    std::size_t copied = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const auto byte = static_cast<unsigned char>(text[at]);
        if (byte >= 0x20 && byte < 0x80 && byte != '"' && byte != '\\')
            continue;
        if (const std::size_t length = byte >= 0x80 ? characterLength(text.substr(at)) : 0) {
            at += length - 1;
            continue;
        }
        m_text += text.substr(copied, at - copied);
        copied = at + 1;
        if (byte >= 0x80)
            appendUtf8(m_text, 0xFFFD);
        else
            appendEscape(m_text, byte);
    }
    m_text += text.substr(copied);
    return close('"');
}

JsonWriter &JsonWriter::value(const Uuid &uuid)
{
    open('"');
    m_text += std::string_view(uuid.text());
    return close('"');
}

JsonWriter &JsonWriter::value(RawJson json)
{
    separate();
    m_text += json.text;
    return *this;
}

JsonWriter &JsonWriter::value(double number)
{
    return std::isfinite(number) ? writeNumber(*this, number) : value(nullptr);
}

JsonWriter &JsonWriter::integer(std::int64_t number)
{
    return writeNumber(*this, number);
}

std::string minified(std::string_view json)
{
    std::string compact(json.size() + simdjson::SIMDJSON_PADDING, '\0');
    std::size_t length = 0;
    if (simdjson::minify(json.data(), json.size(), compact.data(), length) != simdjson::SUCCESS)
        return std::string(json);
    compact.resize(length);
    return compact;
}

} // namespace laneway
