#pragma once

#include "model/uuid.h"

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace laneway {

/// JSON text that is written as it stands. The caller vouches that it is valid.
struct RawJson {
    std::string_view text;
};

/// Writes compact JSON, placing the commas.
///
///     JsonWriter json;
///     json.beginObject().field("ok",
///     true).key("ids").beginArray().value(1).endArray().endObject();
class JsonWriter
{
public:
    void reserve(std::size_t bytes) { room(bytes - std::min(bytes, m_size)); }

    JsonWriter &beginObject() { return open('{'); }
    JsonWriter &endObject() { return close('}'); }
    JsonWriter &beginArray() { return open('['); }
    JsonWriter &endArray() { return close(']'); }

    /// `name` is written unescaped, so it must not come from a user.
    JsonWriter &key(std::string_view name)
    {
        char *at = std::copy(name.begin(), name.end(), beginToken(name.size() + 3, '"'));
        *at++ = '"';
        *at++ = ':';
        return endToken(at, false);
    }

    /// A string. Bytes that are not valid UTF-8 become U+FFFD.
    JsonWriter &value(std::string_view text);
    JsonWriter &value(const char *text) { return value(std::string_view(text)); }
    JsonWriter &value(const Uuid &uuid);
    JsonWriter &value(RawJson json)
    {
        return endToken(std::copy(json.text.begin(), json.text.end(), beginToken(json.text.size())),
                        true);
    }
    JsonWriter &value(std::nullptr_t) { return value(RawJson{"null"}); }
    JsonWriter &value(bool flag) { return value(RawJson{flag ? "true" : "false"}); }
    JsonWriter &value(double number);
    JsonWriter &value(std::integral auto number) { return integer(std::int64_t(number)); }

    template <typename T>
    JsonWriter &value(const std::optional<T> &optional)
    {
        return optional ? value(*optional) : value(nullptr);
    }

    template <typename T>
    JsonWriter &field(std::string_view name, const T &content)
    {
        return key(name).value(content);
    }

    /// Adds members that another writer wrote with field(), to write shared ones only once.
    JsonWriter &fields(const JsonWriter &written)
    {
        return written.m_size == 0 ? *this
                                   : value(RawJson{{written.m_text.data(), written.m_size}});
    }

    [[nodiscard]] std::size_t size() const { return m_size; }
    [[nodiscard]] std::string take();

private:
    /// Where the next `bytes` can be written.
    char *room(std::size_t bytes)
    {
        if (m_text.size() - m_size < bytes)
            grow(bytes);
        return m_text.data() + m_size;
    }

    char *beginToken(std::size_t bytes)
    {
        char *at = room(bytes + 1);
        *at = ',';
        return at + (m_needsComma ? 1 : 0);
    }

    char *beginToken(std::size_t bytes, char first)
    {
        char *at = beginToken(bytes);
        *at = first;
        return at + 1;
    }

    JsonWriter &endToken(const char *end, bool needsComma)
    {
        m_size = std::size_t(end - m_text.data());
        m_needsComma = needsComma;
        return *this;
    }

    JsonWriter &open(char bracket) { return endToken(beginToken(1, bracket), false); }
    JsonWriter &close(char bracket)
    {
        char *at = room(1);
        *at = bracket;
        return endToken(at + 1, true);
    }

    JsonWriter &quoted(std::string_view plainText);
    JsonWriter &integer(std::int64_t number);
    void grow(std::size_t bytes);

    /// The first m_size bytes are written; the rest is room.
    std::string m_text;
    std::size_t m_size = 0;
    bool m_needsComma = false;
};

/// Valid JSON without the white space between its tokens.
[[nodiscard]] std::string minified(std::string_view json);

} // namespace laneway
