#pragma once

#include "model/json.h"

#include <optional>
#include <string>
#include <vector>

namespace laneway {

/// Conditions on a message's headers, all of which must hold.
class HeaderFilter
{
public:
    /// An object that maps each header's name to a string, or to an object with one of `equals`,
    /// `prefix` and `oneOf`.
    static Result<HeaderFilter> parse(std::string_view json);

    /// `headers` is a JSON object, or empty. A header that is missing matches nothing.
    [[nodiscard]] bool matches(std::string_view headers) const;

private:
    struct Condition {
        std::string header;
        std::vector<std::string> values;
        bool isPrefix = false;
    };

    static Result<Condition> parseCondition(JsonValue member);

    std::vector<Condition> m_conditions;
};

/// Which of a queue's messages a group wants, as it is stored. An absent part lets all through.
struct MessageFilter {
    /// For HeaderFilter::parse().
    std::optional<std::string> headersJson;
    /// `*` stands for any text and `?` for one character; a backslash makes the next one literal.
    std::optional<std::string> partitionPattern;
    /// The same for SQL's LIKE.
    std::optional<std::string> partitionLike;

    /// `{"headers": {...}, "partition": "eu-*"}`. Errors name the field.
    static Result<MessageFilter> parse(JsonValue filter);
};

} // namespace laneway
