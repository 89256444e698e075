#pragma once

#include "laneway/error.h"

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace laneway::client {

/// One JSON value, kept as its exact text: numbers are not rounded, nor members reordered.
///
/// Looking inside reads the text each time. To use another JSON library, pass text() to it and
/// its output to parse().
class LANEWAY_PUBLIC Json
{
public:
    struct Member;

    /// `null`.
    Json() = default;
    Json(std::nullptr_t) {}
    Json(std::same_as<bool> auto flag) : m_text(flag ? "true" : "false") {}
    template <std::integral Integer>
    Json(Integer number) requires(!std::same_as<Integer, bool>) : m_text(std::to_string(number))
    {
    }
    /// Throws unless it is finite.
    Json(double number);
    /// A JSON string. Explicit, so that JSON text is not quoted by mistake. Throws unless UTF-8.
    explicit Json(std::string_view string);
    explicit Json(const char *string) : Json(std::string_view(string)) {}

    /// Throws unless `text` is JSON. Only the white space around the value is dropped.
    static Json parse(std::string_view text);
    /// `Json::object({{"order", 42}, {"city", "Oslo"}})`
    static Json object(const std::vector<Member> &members);
    static Json array(const std::vector<Json> &elements);

    [[nodiscard]] const std::string &text() const { return m_text; }

    [[nodiscard]] bool isNull() const { return m_text == "null"; }
    [[nodiscard]] bool isNumber() const;
    [[nodiscard]] bool isString() const { return m_text.starts_with('"'); }
    [[nodiscard]] bool isArray() const { return m_text.starts_with('['); }
    [[nodiscard]] bool isObject() const { return m_text.starts_with('{'); }

    // These throw if the value is of another type.

    [[nodiscard]] bool asBool() const;
    [[nodiscard]] std::int64_t asInteger() const;
    [[nodiscard]] double asNumber() const;
    [[nodiscard]] std::string asString() const;
    [[nodiscard]] std::vector<Json> elements() const;
    [[nodiscard]] std::vector<Member> members() const;
    /// A copy of this object with one member set.
    [[nodiscard]] Json with(const Member &member) const;

    /// A copy of an object's member; null if there is none. It is const so that assigning to it,
    /// which would change nothing, does not compile.
    const Json operator[](std::string_view name) const;

    /// Compares the texts.
    bool operator==(const Json &) const = default;

private:
    friend struct detail::Access;

    std::string m_text = "null";
};

struct Json::Member {
    template <typename Value>
    Member(std::string memberName, Value &&memberValue)
        : name(std::move(memberName)), value(std::forward<Value>(memberValue))
    {
    }

    std::string name;
    Json value;
};

} // namespace laneway::client
