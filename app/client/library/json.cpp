#include "laneway/json.h"

#include "access.h"
#include "model/json.h"
#include "model/jsonwriter.h"
#include "model/text.h"

#include <cmath>

namespace laneway::client {
namespace {

using detail::Access;

JsonDocument documentOf(std::string_view text)
{
    Result<JsonDocument> document = JsonDocument::parse(text);
    if (!document)
        throw Error(Error::Kind::Invalid, "not JSON: " + document.error().message);
    return std::move(*document);
}

[[noreturn]] void refuse(const Json &value, std::string_view wanted)
{
    throw Error(Error::Kind::Invalid,
                "expected " + std::string(wanted) + ", not " + clipped(value.text(), 60));
}

} // namespace

Json::Json(double number)
{
    detail::require(std::isfinite(number), "JSON has no infinity and no NaN");
    constexpr double exactIntegers = 0x1p53;
    m_text = number == std::trunc(number) && std::abs(number) <= exactIntegers
                 ? std::to_string(std::int64_t(number))
                 : JsonWriter().value(number).take();
}

Json::Json(std::string_view string)
{
    detail::require(isUtf8(string), "a JSON string must be UTF-8; encode other bytes first");
    m_text = JsonWriter().value(string).take();
}

Json Json::parse(std::string_view text)
{
    return Access::json(documentOf(text).root().raw());
}

Json Json::object(const std::vector<Member> &members)
{
    std::string text;
    for (const Member &member : members)
        text.append(text.empty() ? "" : ",")
            .append(Json(member.name).text())
            .append(":")
            .append(member.value.text());
    return Access::json('{' + text + '}');
}

Json Json::array(const std::vector<Json> &elements)
{
    std::string text;
    for (const Json &element : elements)
        text.append(text.empty() ? "" : ",").append(element.text());
    return Access::json('[' + text + ']');
}

bool Json::isNumber() const
{
    return m_text.find_first_of("-0123456789") == 0;
}

bool Json::asBool() const
{
    if (m_text != "true" && m_text != "false")
        refuse(*this, "true or false");
    return m_text == "true";
}

std::int64_t Json::asInteger() const
{
    const std::optional<std::int64_t> number = documentOf(m_text).root().toInteger();
    if (!number)
        refuse(*this, "a whole number of 64 bits");
    return *number;
}

double Json::asNumber() const
{
    const std::optional<double> number = documentOf(m_text).root().toDouble();
    if (!number)
        refuse(*this, "a number that fits a double");
    return *number;
}

std::string Json::asString() const
{
    if (!isString())
        refuse(*this, "a string");
    return std::string(documentOf(m_text).root().text());
}

std::vector<Json> Json::elements() const
{
    if (!isArray())
        refuse(*this, "an array");
    const JsonDocument document = documentOf(m_text);
    std::vector<Json> all;
    for (const JsonValue element : document.root())
        all.push_back(Access::json(element.raw()));
    return all;
}

std::vector<Json::Member> Json::members() const
{
    if (!isObject())
        refuse(*this, "an object");
    const JsonDocument document = documentOf(m_text);
    std::vector<Member> all;
    for (const JsonValue member : document.root())
        all.emplace_back(std::string(member.name()), Access::json(member.raw()));
    return all;
}

Json Json::with(const Member &member) const
{
    std::vector<Member> all = members();
    bool isReplaced = false;
    for (Member &old : all) {
        if (old.name == member.name) {
            old.value = member.value;
            isReplaced = true;
        }
    }
    if (!isReplaced)
        all.push_back(member);
    return object(all);
}

const Json Json::operator[](std::string_view name) const
{
    return isObject() ? Access::json(documentOf(m_text).root()[name].raw()) : Json();
}

} // namespace laneway::client
