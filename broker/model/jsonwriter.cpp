#include "model/jsonwriter.h"

#include "model/plaintext.h"
#include "model/text.h"

#include <simdjson.h>

#include <array>
#include <charconv>
#include <cmath>
#include <utility>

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

[[gnu::noinline]] std::string escaped(std::string_view text)
{
    std::string out;
    while (!text.empty()) {
        const auto byte = static_cast<unsigned char>(text.front());
        const auto length =
            byte >= 0x80
                ? characterLength(text)
                : std::size_t(skipPlainText(text.data(), text.data() + text.size()) - text.data());
        if (length > 0)
            out += text.substr(0, length);
        else if (byte >= 0x80)
            appendUtf8(out, 0xFFFD);
        else
            appendEscape(out, byte);
        text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return out;
}

template <typename Number>
JsonWriter &writeNumber(JsonWriter &json, Number number)
{
    std::array<char, 32> digits{};
    const char *end = std::to_chars(digits.begin(), digits.end(), number).ptr;
    return json.value(RawJson{{digits.data(), end}});
}

} // namespace

void JsonWriter::grow(std::size_t bytes)
{
    m_text.resize(std::max({m_size + bytes, m_size + m_size / 2, std::size_t(256)}));
}

std::string JsonWriter::take()
{
    m_text.resize(std::exchange(m_size, 0));
    return std::exchange(m_text, {});
}

JsonWriter &JsonWriter::quoted(std::string_view plainText)
{
    char *at = std::copy(plainText.begin(), plainText.end(), beginToken(plainText.size() + 2, '"'));
    *at = '"';
    return endToken(at + 1, true);
}

JsonWriter &JsonWriter::value(std::string_view text)
{
    return isPlainText(text) ? quoted(text) : quoted(escaped(text));
}

JsonWriter &JsonWriter::value(const Uuid &uuid)
{
    return quoted(uuid.text());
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
