#pragma once

#include "model/result.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace laneway {

class JsonDocument;

/// A view of one value of a JsonDocument, or of a member that is missing.
class JsonValue
{
public:
    enum class Type { Missing, Null, Bool, Number, String, Array, Object };

    class Iterator
    {
    public:
        JsonValue operator*() const { return {m_document, m_index}; }
        Iterator &operator++();
        bool operator==(const Iterator &) const = default;

    private:
        friend class JsonValue;
        Iterator(const JsonDocument *document, std::uint32_t index, bool skipsKeys)
            : m_document(document), m_index(index), m_skipsKeys(skipsKeys)
        {
        }

        const JsonDocument *m_document;
        std::uint32_t m_index;
        bool m_skipsKeys;
    };

    JsonValue() = default;

    [[nodiscard]] Type type() const;
    [[nodiscard]] bool isMissing() const { return m_document == nullptr; }
    /// Missing or null: an optional field treats both alike.
    [[nodiscard]] bool isAbsent() const { return isMissing() || type() == Type::Null; }
    [[nodiscard]] bool isString() const { return type() == Type::String; }
    [[nodiscard]] bool isArray() const { return type() == Type::Array; }
    [[nodiscard]] bool isObject() const { return type() == Type::Object; }

    /// The value's bytes exactly as they were written.
    [[nodiscard]] std::string_view raw() const;

    /// A string's decoded text, valid as long as the document; empty for other types. An unpaired
    /// surrogate escape becomes U+FFFD.
    [[nodiscard]] std::string_view text() const;
    /// Whether text() had to replace an unpaired surrogate.
    [[nodiscard]] bool hasUnpairedSurrogate() const;

    [[nodiscard]] std::optional<bool> toBool() const;
    /// A number with no fraction (`3`, `3.0`, `3e2`) that fits.
    [[nodiscard]] std::optional<std::int64_t> toInteger() const;
    [[nodiscard]] std::optional<double> toDouble() const;

    /// An object's member; the last one if the name repeats.
    JsonValue operator[](std::string_view name) const;
    /// The name of this value in its object. Only for a value got by iterating over an object.
    [[nodiscard]] std::string_view name() const;

    /// The elements of an array or the member values of an object; nothing for other types.
    [[nodiscard]] Iterator begin() const;
    [[nodiscard]] Iterator end() const;
    [[nodiscard]] std::size_t size() const;

private:
    friend class JsonDocument;
    JsonValue(const JsonDocument *document, std::uint32_t index)
        : m_document(document), m_index(index)
    {
    }

    const JsonDocument *m_document = nullptr;
    std::uint32_t m_index = 0;
};

/// Checks and indexes JSON text without converting it, so that a payload keeps its bytes.
///
/// Accepts exactly RFC 8259 in valid UTF-8, after an optional byte order mark. Members named
/// `payload`, `data` or `value` are users' own: they are checked but not indexed, so only their
/// raw() is of use. Parse that text to look inside one.
class JsonDocument
{
public:
    /// `text` must outlive the document. The error names the field and the byte at fault.
    static Result<JsonDocument> parse(std::string_view text);

    /// Valid until the document is moved or destroyed.
    [[nodiscard]] JsonValue root() const { return at(0); }

private:
    friend class JsonValue;
    friend class JsonScanner;

    /// A value or a member name, in document order.
    struct Node {
        std::uint32_t begin = 0;
        std::uint32_t end = 0;
        /// The index of the first node after this one and its children.
        std::uint32_t next = 0;
        /// For a string with escapes, one more than its index in m_decoded.
        std::uint32_t decoded = 0;
    };

    struct Decoded {
        std::string text;
        bool hasUnpairedSurrogate = false;
    };

    [[nodiscard]] JsonValue at(std::uint32_t index) const { return {this, index}; }

    std::string_view m_text;
    std::vector<Node> m_nodes;
    std::vector<Decoded> m_decoded;
};

// These run several times for each message.

inline JsonValue::Iterator &JsonValue::Iterator::operator++()
{
    m_index = m_document->m_nodes[m_index].next + (m_skipsKeys ? 1 : 0);
    return *this;
}

inline JsonValue::Type JsonValue::type() const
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

inline std::string_view JsonValue::raw() const
{
    if (isMissing())
        return {};
    const JsonDocument::Node &node = m_document->m_nodes[m_index];
    return {m_document->m_text.data() + node.begin, node.end - node.begin};
}

inline std::string_view JsonValue::text() const
{
    if (!isString())
        return {};
    const JsonDocument::Node &node = m_document->m_nodes[m_index];
    if (node.decoded != 0)
        return m_document->m_decoded[node.decoded - 1].text;
    return {m_document->m_text.data() + node.begin + 1, node.end - node.begin - 2};
}

inline JsonValue JsonValue::operator[](std::string_view name) const
{
    JsonValue found;
    if (!isObject())
        return found;
    const auto &nodes = m_document->m_nodes;
    for (std::uint32_t key = m_index + 1; key < nodes[m_index].next; key = nodes[key + 1].next) {
        const JsonDocument::Node &node = nodes[key];
        const std::string_view text =
            node.decoded != 0 ? std::string_view(m_document->m_decoded[node.decoded - 1].text)
                              : std::string_view(m_document->m_text.data() + node.begin + 1,
                                                 node.end - node.begin - 2);
        if (text == name)
            found = {m_document, key + 1};
    }
    return found;
}

} // namespace laneway
