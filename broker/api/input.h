#pragma once

#include "api/router.h"
#include "model/json.h"

#include <optional>
#include <string>
#include <string_view>

namespace laneway {

/// Keeps the first fault found while reading a request, so that a handler reads all it needs and
/// checks once. A value that is at fault reads as absent.
class Input
{
public:
    void refuse(std::string message);
    explicit operator bool() const { return !m_fault; }
    /// Only when something was refused.
    [[nodiscard]] Error error() const { return Error::invalid(m_fault.value_or("")); }

private:
    std::optional<std::string> m_fault;
};

/// A request's body, which must be JSON. The error starts "bad body: ".
[[nodiscard]] Result<JsonDocument> parseBody(const Call &call);

/// Reads the members of one object of a request's body. Null counts as absent.
class Fields
{
public:
    /// The body itself.
    Fields(Input &input, JsonValue object);
    /// An element of a list; faults then say "<field> of <noun> <index>".
    Fields(Input &input, JsonValue object, const char *noun, std::size_t index);

    [[nodiscard]] JsonValue operator[](std::string_view field) const { return m_object[field]; }

    /// A missing value if it is not an object.
    [[nodiscard]] JsonValue object() const { return m_object.isObject() ? m_object : JsonValue(); }
    [[nodiscard]] Input &input() const { return m_input; }

    /// Any string.
    std::optional<std::string_view> text(std::string_view field);
    /// A string that can name a queue, partition, group or label.
    std::optional<std::string_view> name(std::string_view field);
    std::optional<std::int64_t> integer(std::string_view field, std::int64_t lowest,
                                        std::int64_t highest);
    std::optional<bool> flag(std::string_view field);
    std::optional<Timestamp> time(std::string_view field);
    /// An array within the limit on items; a missing value if absent.
    JsonValue list(std::string_view field);

    /// Refuses the request as "bad body: <field> <fault>".
    void refuse(std::string_view field, std::string_view fault);

private:
    Input &m_input;
    JsonValue m_object;
    const char *m_noun = nullptr;
    std::size_t m_index = 0;
};

/// Reads a request's path arguments and query parameters. An empty parameter counts as absent.
class Parameters : public Input
{
public:
    explicit Parameters(const Call &call) : m_call(call) {}

    /// A path argument that names a queue, partition or group; `what` is its word in a fault.
    std::string_view nameArgument(std::size_t index, std::string_view what);

    [[nodiscard]] std::optional<std::string_view> text(std::string_view parameter) const;
    std::optional<std::string_view> name(std::string_view parameter);
    std::optional<std::int64_t> integer(std::string_view parameter);
    std::optional<bool> flag(std::string_view parameter);
    std::optional<Timestamp> time(std::string_view parameter);

private:
    template <typename Parse>
    auto parsed(std::string_view parameter, Parse parse, std::string_view wanted);
    bool checkName(std::string_view name, std::string_view what);

    const Call &m_call;
};

} // namespace laneway
