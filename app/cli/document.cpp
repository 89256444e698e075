#include "cli/document.h"

#include "model/jsonwriter.h"

#include <QByteArray>

#include <algorithm>

namespace laneway::cli {

struct Document::Source {
    std::string text;
    JsonDocument index;
};

Result<Document> Document::parse(std::string text)
{
    const auto source = std::make_shared<Source>();
    source->text = std::move(text);
    Result<JsonDocument> index = JsonDocument::parse(source->text);
    if (!index)
        return index.error();
    source->index = std::move(*index);
    Document document;
    document.m_source = source;
    document.m_value = source->index.root();
    return document;
}

bool Document::isPayload() const
{
    return m_name == "payload" || m_name == "data" || m_name == "value";
}

Document Document::child(JsonValue value, std::string_view name) const
{
    Document found;
    found.m_source = m_source;
    found.m_value = value;
    found.m_name = name;
    // JsonDocument has checked such a member, but not indexed it.
    if (found.isPayload() && !value.isMissing()) {
        found = of(found.json());
        found.m_name = name;
    }
    return found;
}

Document Document::at(std::string_view path) const
{
    Document found = *this;
    for (const std::string &name : split(path, '.'))
        found = found[name];
    return found;
}

std::vector<Document> Document::children() const
{
    std::vector<Document> found;
    for (const JsonValue value : m_value)
        found.push_back(child(value, m_value.isObject() ? value.name() : ""));
    return found;
}

std::string Document::text() const
{
    return m_value.isString() || m_value.isAbsent() ? std::string(m_value.text()) : json();
}

Fields &Fields::set(const std::string &name, std::string_view text)
{
    return setJson(name, jsonString(text));
}

Fields &Fields::set(const std::string &name, std::int64_t number)
{
    return setJson(name, std::to_string(number));
}

Fields &Fields::setJson(const std::string &name, std::string json)
{
    std::erase_if(m_members, [&](const auto &member) { return member.first == name; });
    m_members.emplace_back(name, std::move(json));
    return *this;
}

Fields &Fields::copy(const Document &object, std::string_view names)
{
    for (const std::string &name : split(names, ' ')) {
        if (const Document value = object[name]; !value->isAbsent())
            setJson(name, value.json());
    }
    return *this;
}

std::string Fields::json() const
{
    JsonWriter writer;
    std::vector<std::pair<std::string, Fields>> nested;
    writer.beginObject();
    for (const auto &[name, value] : m_members) {
        const std::size_t dot = name.find('.');
        if (dot == std::string::npos) {
            writer.field(name, RawJson{value});
            continue;
        }
        const std::string outer = name.substr(0, dot);
        auto object = std::ranges::find(nested, outer, &std::pair<std::string, Fields>::first);
        if (object == nested.end())
            object = nested.emplace(object, outer, Fields());
        object->second.setJson(name.substr(dot + 1), value);
    }
    for (const auto &[name, object] : nested)
        writer.field(name, RawJson{object.json()});
    return writer.endObject().take();
}

std::string Fields::query() const
{
    std::string text;
    for (const auto &[name, value] : m_members) {
        text += (text.empty() ? "?" : "&") + name.substr(name.rfind('.') + 1) + '='
                + percentEncoded(Document::of(value).text());
    }
    return text;
}

std::string jsonString(std::string_view text)
{
    return JsonWriter().value(text).take();
}

std::string jsonArray(const std::vector<std::string> &elements)
{
    JsonWriter writer;
    writer.beginArray();
    for (const std::string &element : elements)
        writer.value(RawJson{element});
    return writer.endArray().take();
}

std::string percentEncoded(std::string_view text)
{
    return QByteArray(text.data(), qsizetype(text.size())).toPercentEncoding().toStdString();
}

std::vector<std::string> split(std::string_view text, char separator)
{
    std::vector<std::string> parts;
    while (!text.empty()) {
        const std::string_view part = text.substr(0, text.find(separator));
        if (!part.empty())
            parts.emplace_back(part);
        text.remove_prefix(std::min(part.size() + 1, text.size()));
    }
    return parts;
}

} // namespace laneway::cli
