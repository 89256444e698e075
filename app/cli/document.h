#pragma once

#include "model/json.h"

#include <memory>

namespace laneway::cli {

/// A JSON value that keeps its text alive, and can be looked into at any depth, payloads included.
class Document
{
public:
    Document() = default;
    static Result<Document> parse(std::string text);
    /// For text that is known to be JSON.
    static Document of(std::string text) { return *parse(std::move(text)); }

    JsonValue operator*() const { return m_value; }
    const JsonValue *operator->() const { return &m_value; }
    Document operator[](std::string_view name) const { return child(m_value[name], name); }
    /// Follows a path like "why.label".
    [[nodiscard]] Document at(std::string_view path) const;
    /// An array's elements or an object's members.
    [[nodiscard]] std::vector<Document> children() const;
    /// Its name in its object.
    [[nodiscard]] const std::string &name() const { return m_name; }
    /// Whether it is a user's own value, whose bytes must be kept.
    [[nodiscard]] bool isPayload() const;

    /// A string's text, nothing for null or a missing value, and otherwise its JSON.
    [[nodiscard]] std::string text() const;
    [[nodiscard]] std::string json() const { return std::string(m_value.raw()); }
    [[nodiscard]] std::int64_t integer() const { return m_value.toInteger().value_or(0); }
    [[nodiscard]] bool isTrue() const { return m_value.toBool().value_or(false); }

private:
    struct Source;

    [[nodiscard]] Document child(JsonValue value, std::string_view name) const;

    std::shared_ptr<const Source> m_source;
    JsonValue m_value;
    std::string m_name;
};

/// Named values, to be written as a JSON object or as a query. A name like "filter.queue" is a
/// member of the object `filter`. Setting a name again replaces its value.
class Fields
{
public:
    Fields &set(const std::string &name, std::string_view text);
    Fields &set(const std::string &name, std::int64_t number);
    Fields &setJson(const std::string &name, std::string json);
    /// Sets each of `names`, which spaces separate, that is neither null nor missing in `object`.
    Fields &copy(const Document &object, std::string_view names);

    [[nodiscard]] bool isEmpty() const { return m_members.empty(); }
    [[nodiscard]] std::string json() const;
    [[nodiscard]] Document document() const { return Document::of(json()); }
    /// With its question mark, and only the last part of each name.
    [[nodiscard]] std::string query() const;

private:
    std::vector<std::pair<std::string, std::string>> m_members;
};

[[nodiscard]] std::string jsonString(std::string_view text);
[[nodiscard]] std::string jsonArray(const std::vector<std::string> &elements);
[[nodiscard]] std::string percentEncoded(std::string_view text);

/// Leaves out empty parts.
[[nodiscard]] std::vector<std::string> split(std::string_view text, char separator);

} // namespace laneway::cli
