#pragma once

#include "model/uuid.h"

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
    void reserve(std::size_t bytes) { m_text.reserve(bytes); }

    JsonWriter &beginObject() { return open('{'); }
    JsonWriter &endObject() { return close('}'); }
    JsonWriter &beginArray() { return open('['); }
    JsonWriter &endArray() { return close(']'); }

    /// `name` is written unescaped, so it must not come from a user.
    JsonWriter &key(std::string_view name);

    /// A string. Bytes that are not valid UTF-8 become U+FFFD.
    JsonWriter &value(std::string_view text);
    JsonWriter &value(const char *text) { return value(std::string_view(text)); }
    JsonWriter &value(const Uuid &uuid);
    JsonWriter &value(RawJson json);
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
        return written.m_text.empty() ? *this : value(RawJson{written.m_text});
    }

    [[nodiscard]] std::size_t size() const { return m_text.size(); }
    [[nodiscard]] std::string take() { return std::move(m_text); }

private:
    JsonWriter &open(char bracket);
    JsonWriter &close(char bracket);
    JsonWriter &integer(std::int64_t number);
    void separate();

    std::string m_text;
    bool m_needsComma = false;
};

/// Valid JSON without the white space between its tokens.
[[nodiscard]] std::string minified(std::string_view json);

} // namespace laneway
