#include "api/input.h"

#include "model/limits.h"
#include "model/names.h"
#include "model/text.h"

namespace laneway {
namespace {

constexpr std::string_view timeForm = "an ISO 8601 time, such as 2027-01-05T09:00:00Z";

} // namespace

void Input::refuse(std::string message)
{
    if (!m_fault)
        m_fault = std::move(message);
}

Result<JsonDocument> parseBody(const Call &call)
{
    Result<JsonDocument> document = JsonDocument::parse(call.request.body);
    if (!document)
        return Error::invalid("bad body: " + document.error().message);
    return document;
}

Fields::Fields(Input &input, JsonValue object) : m_input(input), m_object(object)
{
    if (!object.isObject())
        input.refuse("bad body: it must be a JSON object");
}

Fields::Fields(Input &input, JsonValue object, const char *noun, std::size_t index)
    : m_input(input), m_object(object), m_noun(noun), m_index(index)
{
    if (!object.isObject())
        input.refuse("bad body: " + (noun + (" " + std::to_string(index))) + " must be an object");
}

void Fields::refuse(std::string_view field, std::string_view fault)
{
    std::string message = "bad body: " + std::string(field);
    if (m_noun != nullptr)
        message.append(" of ").append(m_noun).append(" ").append(std::to_string(m_index));
    m_input.refuse(message.append(" ").append(fault));
}

std::optional<std::string_view> Fields::text(std::string_view field)
{
    const JsonValue value = m_object[field];
    if (value.isString())
        return value.text();
    if (!value.isAbsent())
        refuse(field, "must be a string");
    return std::nullopt;
}

std::optional<std::string_view> Fields::name(std::string_view field)
{
    const std::optional<std::string_view> value = text(field);
    if (!value)
        return std::nullopt;
    if (const std::optional<std::string> fault = nameFault(*value))
        refuse(field, *fault);
    else if (m_object[field].hasUnpairedSurrogate())
        refuse(field, "holds an unpaired surrogate");
    else
        return value;
    return std::nullopt;
}

std::optional<std::int64_t> Fields::integer(std::string_view field, std::int64_t lowest,
                                            std::int64_t highest)
{
    const JsonValue value = m_object[field];
    if (value.isAbsent())
        return std::nullopt;
    const std::optional<std::int64_t> number = value.toInteger();
    if (number && *number >= lowest && *number <= highest)
        return number;
    refuse(field, "must be a whole number from " + std::to_string(lowest) + " to "
                      + std::to_string(highest));
    return std::nullopt;
}

std::optional<bool> Fields::flag(std::string_view field)
{
    const JsonValue value = m_object[field];
    if (!value.isAbsent() && !value.toBool())
        refuse(field, "must be true or false");
    return value.toBool();
}

std::optional<Timestamp> Fields::time(std::string_view field)
{
    const std::string_view value = text(field).value_or("");
    const std::optional<Timestamp> time = parseTime(value);
    if (!value.empty() && !time)
        refuse(field, "must be " + std::string(timeForm));
    return time;
}

JsonValue Fields::list(std::string_view field)
{
    const JsonValue value = m_object[field];
    if (value.isAbsent())
        return {};
    if (!value.isArray())
        refuse(field, "must be an array");
    else if (value.size() > limits::itemsPerRequest)
        refuse(field, "exceeds the " + std::to_string(limits::itemsPerRequest) + "-item limit");
    else
        return value;
    return {};
}

bool Parameters::checkName(std::string_view name, std::string_view what)
{
    const std::optional<std::string> fault = nameFault(name);
    if (fault)
        refuse(std::string(what) + " " + *fault);
    return !fault;
}

std::string_view Parameters::nameArgument(std::size_t index, std::string_view what)
{
    const std::string_view argument = m_call.arguments.at(index);
    return checkName(argument, what) ? argument : "";
}

std::optional<std::string_view> Parameters::text(std::string_view parameter) const
{
    const std::optional<std::string_view> value = m_call.request.parameter(parameter);
    return value && !value->empty() ? value : std::nullopt;
}

std::optional<std::string_view> Parameters::name(std::string_view parameter)
{
    const std::optional<std::string_view> value = text(parameter);
    return value && checkName(*value, parameter) ? value : std::nullopt;
}

template <typename Parse>
auto Parameters::parsed(std::string_view parameter, Parse parse, std::string_view wanted)
{
    const std::optional<std::string_view> value = text(parameter);
    const auto result = value ? parse(trimmed(*value)) : std::nullopt;
    if (value && !result) {
        refuse(std::string(parameter) + " must be " + std::string(wanted) + ", not `"
               + clipped(*value, 40) + "`");
    }
    return result;
}

std::optional<std::int64_t> Parameters::integer(std::string_view parameter)
{
    return parsed(parameter, parseInteger, "a whole number");
}

std::optional<bool> Parameters::flag(std::string_view parameter)
{
    return parsed(parameter, parseBool, "true or false");
}

std::optional<Timestamp> Parameters::time(std::string_view parameter)
{
    return parsed(parameter, parseTime, timeForm);
}

} // namespace laneway
