// The grammar of RFC 8259. simdjson's own parsers cannot serve: its DOM refuses valid numbers and
// escapes, and its raw slices let invalid text through.

#include "model/json.h"
#include "model/limits.h"
#include "model/plaintext.h"
#include "model/text.h"

#include <algorithm>
#include <charconv>
#include <limits>

namespace laneway {
namespace {

std::optional<char32_t> hexUnit(std::string_view text)
{
    constexpr std::size_t digits = 4;
    const std::string_view hex = text.substr(0, digits);
    unsigned unit = 0;
    if (hex.size() < digits || std::from_chars(hex.begin(), hex.end(), unit, 16).ptr != hex.end())
        return std::nullopt;
    return unit;
}

constexpr std::string_view escapeLetters = "\"\\/bfnrt";
constexpr std::string_view escapedBytes = "\"\\/\b\f\n\r\t";

bool holdsUserValue(std::string_view name)
{
    return name == "payload" || name == "data" || name == "value";
}

} // namespace

/// Methods return false after recording a fault. With Index false they check and keep nothing.
class JsonScanner
{
public:
    explicit JsonScanner(JsonDocument &document)
        : m_document(document),
          m_start(document.m_text.data()),
          m_at(m_start),
          m_end(m_start + document.m_text.size())
    {
    }

    std::optional<Error> scan()
    {
        if (m_document.m_text.starts_with(byteOrderMark))
            m_at += byteOrderMark.size();
        skipSpace();
        if (value<true>(0)) {
            skipSpace();
            if (m_at == m_end)
                return std::nullopt;
            fail("unexpected text after the JSON value");
        }
        const std::string field = m_path.starts_with('.') ? m_path.substr(1) : m_path;
        return Error::invalid((field.empty() ? "" : field + ": ") + m_fault + " at byte "
                              + std::to_string(m_at - m_start));
    }

private:
    [[nodiscard]] char peek() const { return m_at == m_end ? '\0' : *m_at; }
    [[nodiscard]] std::string_view rest() const { return {m_at, m_end}; }
    [[nodiscard]] std::uint32_t position() const { return std::uint32_t(m_at - m_start); }

    bool take(char expected)
    {
        if (peek() != expected)
            return false;
        ++m_at;
        return true;
    }

    [[gnu::always_inline]] void skipSpace()
    {
        if (peek() > ' ') [[likely]]
            return;
        while (peek() == ' ' || peek() == '\n' || peek() == '\r' || peek() == '\t')
            ++m_at;
    }

    [[gnu::cold]] bool fail(std::string fault)
    {
        m_fault = std::move(fault);
        return false;
    }

    [[gnu::cold]] bool expected(const char *what)
    {
        return fail(std::string("invalid JSON, expected ") + what
                    + (m_at == m_end ? " but the text ends" : ""));
    }

    [[gnu::cold]] bool failInside(const std::string &step)
    {
        constexpr std::size_t longestPath = 200;
        m_path = clipped(step + m_path, longestPath);
        return false;
    }

    /// Most values are strings, which are scanned without a call.
    template <bool Index>
    [[gnu::always_inline]] bool value(int depth)
    {
        if constexpr (Index)
            return indexed([&] { return peek() == '"' ? string() : bareValue<true>(depth); });
        return peek() == '"' ? string() : bareValue<false>(depth);
    }

    template <typename Scan>
    [[gnu::always_inline]] bool indexed(Scan scanValue)
    {
        auto &nodes = m_document.m_nodes;
        const std::size_t index = nodes.size();
        if (index == limits::jsonValues)
            return failAtLimit();
        nodes.emplace_back().begin = position();
        const bool isString = peek() == '"';
        if (!scanValue())
            return false;
        JsonDocument::Node &node = nodes[index];
        node.end = position();
        node.next = std::uint32_t(nodes.size());
        if (isString && m_sawEscape) [[unlikely]]
            keepDecoded(node);
        return true;
    }

    [[gnu::cold]] bool failAtLimit()
    {
        return fail("exceeds the limit of " + std::to_string(limits::jsonValues) + " JSON values");
    }

    [[gnu::noinline]] void keepDecoded(JsonDocument::Node &string)
    {
        m_document.m_decoded.push_back(unescape({m_start + string.begin + 1, m_at - 1}));
        string.decoded = std::uint32_t(m_document.m_decoded.size());
    }

    template <bool Index>
    bool bareValue(int depth)
    {
        switch (peek()) {
        case '"':
            return string();
        case '{':
        case '[':
            if (depth == limits::jsonNesting)
                return fail("nesting exceeds the " + std::to_string(depth) + "-level limit");
            return *m_at++ == '{' ? object<Index>(depth + 1) : array<Index>(depth + 1);
        case 't':
            return word("true");
        case 'f':
            return word("false");
        case 'n':
            return word("null");
        default:
            return number();
        }
    }

    template <bool Index>
    bool object(int depth)
    {
        skipSpace();
        if (take('}'))
            return true;
        do {
            skipSpace();
            if (!member<Index>(depth))
                return false;
            skipSpace();
        } while (take(','));
        return take('}') || expected("',' or '}'");
    }

    template <bool Index>
    [[gnu::always_inline]] bool member(int depth)
    {
        if (peek() != '"')
            return expected("a member name in double quotes");
        if (!value<Index>(depth))
            return false;
        skipSpace();
        if (!take(':'))
            return expected("':'");
        skipSpace();
        if constexpr (Index) {
            const auto keyIndex = std::uint32_t(m_document.m_nodes.size() - 1);
            const std::string_view key = m_document.at(keyIndex).text();
            // A payload has the whole nesting allowance, however deep the request wraps it.
            const bool scanned = holdsUserValue(key) ? indexed([&] { return bareValue<false>(0); })
                                                     : value<true>(depth);
            return scanned || failInside("." + std::string(m_document.at(keyIndex).text()));
        }
        return value<false>(depth);
    }

    template <bool Index>
    bool array(int depth)
    {
        skipSpace();
        if (take(']'))
            return true;
        std::size_t element = 0;
        do {
            skipSpace();
            if (!value<Index>(depth))
                return Index && failInside("[" + std::to_string(element) + "]");
            ++element;
            skipSpace();
        } while (take(','));
        return take(']') || expected("',' or ']'");
    }

    bool word(std::string_view literal)
    {
        if (!rest().starts_with(literal))
            return expected("a value");
        m_at += literal.size();
        return true;
    }

    bool digits()
    {
        const char *first = m_at;
        while (peek() >= '0' && peek() <= '9')
            ++m_at;
        return m_at != first;
    }

    bool number()
    {
        const bool negative = take('-');
        if (!take('0') && !digits())
            return expected(negative ? "a digit" : "a value");
        if (take('.') && !digits())
            return expected("a digit");
        if (take('e') || take('E')) {
            if (!take('+'))
                take('-');
            return digits() || expected("a digit");
        }
        return true;
    }

    [[gnu::always_inline]] bool string()
    {
        const char *first = m_at + 1;
        const char *stop = skipPlainText(first, m_end);
        m_sawEscape = false;
        if (stop == m_end || *stop != '"') [[unlikely]]
            return restOfString(first, stop);
        m_at = stop + 1;
        return true;
    }

    /// Goes on with a string that is not all plain text.
    bool restOfString(const char *first, const char *stop)
    {
        bool isAscii = true;
        for (m_at = stop; peek() != '"'; m_at = skipPlainText(m_at, m_end)) {
            if (m_at == m_end)
                return expected("a closing quote");
            if (static_cast<unsigned char>(*m_at) < 0x20)
                return fail("invalid JSON, a control character in a string is not escaped");
            if (take('\\')) {
                if (!escape())
                    return false;
                continue;
            }
            isAscii = false;
            m_at = std::find_if(m_at, m_end, [](unsigned char byte) { return byte < 0x80; });
        }
        if (!isAscii && !isUtf8({first, m_at})) {
            m_at = first - 1;
            return fail("invalid UTF-8 in the string");
        }
        ++m_at;
        return true;
    }

    bool escape()
    {
        m_sawEscape = true;
        if (take('u')) {
            if (!hexUnit(rest()))
                return expected("four hex digits");
            m_at += 4;
            return true;
        }
        if (escapeLetters.find(peek()) == std::string_view::npos)
            return expected("a valid escape");
        ++m_at;
        return true;
    }

    /// Decodes the inside of a string that has been checked.
    static JsonDocument::Decoded unescape(std::string_view text)
    {
        constexpr char32_t surrogateMask = 0xFC00;
        JsonDocument::Decoded decoded;
        for (auto slash = text.find('\\'); slash != std::string_view::npos;
             slash = text.find('\\')) {
            decoded.text += text.substr(0, slash);
            const char letter = text[slash + 1];
            text.remove_prefix(slash + 2);
            if (letter != 'u') {
                decoded.text += escapedBytes[escapeLetters.find(letter)];
                continue;
            }
            char32_t point = hexUnit(text).value_or(0);
            text.remove_prefix(4);
            const char32_t low = text.starts_with("\\u") ? hexUnit(text.substr(2)).value_or(0) : 0;
            if ((point & surrogateMask) == 0xD800 && (low & surrogateMask) == 0xDC00) {
                point = 0x10000 + ((point - 0xD800) << 10) + (low - 0xDC00);
                text.remove_prefix(6);
            } else if (point >= 0xD800 && point <= 0xDFFF) {
                point = 0xFFFD;
                decoded.hasUnpairedSurrogate = true;
            }
            appendUtf8(decoded.text, point);
        }
        decoded.text += text;
        return decoded;
    }

    JsonDocument &m_document;
    const char *m_start;
    const char *m_at;
    const char *m_end;
    bool m_sawEscape = false;
    std::string m_fault;
    std::string m_path;
};

Result<JsonDocument> JsonDocument::parse(std::string_view text)
{
    if (text.size() >= std::numeric_limits<std::uint32_t>::max())
        return Error::invalid("the JSON text exceeds 4 GiB");
    JsonDocument document;
    document.m_text = text;
    document.m_nodes.reserve(std::min<std::size_t>(text.size() / 16, 4096));
    if (std::optional<Error> fault = JsonScanner(document).scan())
        return *fault;
    return document;
}

} // namespace laneway
