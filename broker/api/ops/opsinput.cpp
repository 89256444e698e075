#include "api/ops/opsinput.h"

#include "api/admin/adminreply.h"
#include "api/auth/tenancy.h"
#include "model/names.h"
#include "model/text.h"
#include "ops/typedtime.h"

namespace laneway {
namespace {

using Type = Parameter::Type;

constexpr std::int64_t defaultTextBytes = 4096;
constexpr std::size_t mostIds = 1000;

Error fault(std::string_view field, const std::string &text)
{
    JsonWriter details;
    details.beginObject().field("field", field).endObject();
    return {Error::Kind::Invalid, clipped(field, 40) + " " + text, details.take()};
}

template <typename Words, typename Spell>
std::string listed(const Words &words, Spell spell)
{
    std::string list;
    for (const auto &word : words)
        list.append(list.empty() ? "" : ", ").append(std::invoke(spell, word));
    return list.empty() ? "none" : list;
}

Result<const Parameter *> find(const ParameterList &parameters, std::string_view name)
{
    const auto found = std::ranges::find(parameters, name, &Parameter::name);
    if (found != parameters.end())
        return &*found;
    return fault(name, "is not known here; known are: " + listed(parameters, &Parameter::name));
}

/// What is wrong with `text` as the parameter's value; otherwise it has been written.
std::optional<std::string> writePlain(JsonWriter &json, const Parameter &parameter,
                                      std::string_view text)
{
    const std::string notThat = ", not `" + clipped(text, 40) + "`";
    switch (parameter.type) {
    case Type::Name:
        if (std::optional<std::string> wrong = nameFault(text))
            return wrong;
        break;
    case Type::Text: {
        const std::int64_t most =
            parameter.highest == Parameter().highest ? defaultTextBytes : parameter.highest;
        if (std::ssize(text) > most)
            return "exceeds the " + std::to_string(most) + "-byte limit";
        if (text.find('\0') != std::string_view::npos || !isUtf8(text))
            return "must be UTF-8 without NUL";
        break;
    }
    case Type::Integer: {
        const std::optional<std::int64_t> number = parseInteger(trimmed(text));
        if (!number || *number < parameter.lowest)
            return "must be a whole number from " + std::to_string(parameter.lowest) + notThat;
        if (*number > parameter.highest)
            return "must be at most " + std::to_string(parameter.highest) + notThat;
        json.value(*number);
        return std::nullopt;
    }
    case Type::Number: {
        const Result<JsonDocument> document = JsonDocument::parse(text);
        const std::optional<double> number = document ? document->root().toDouble() : std::nullopt;
        if (!number || *number < 0 || *number > double(parameter.highest))
            return "must be a number from 0" + notThat;
        json.value(*number);
        return std::nullopt;
    }
    case Type::Flag: {
        const std::optional<bool> flag = parseBool(trimmed(text));
        if (!flag)
            return "must be true or false" + notThat;
        json.value(*flag);
        return std::nullopt;
    }
    case Type::Choice:
        if (std::ranges::find(parameter.choices, text) == parameter.choices.end())
            return "must be one of " + listed(parameter.choices, std::identity()) + notThat;
        break;
    case Type::Id:
    case Type::IdList: {
        const std::optional<Uuid> id = Uuid::parse(trimmed(text));
        if (!id)
            return "must be a UUID" + notThat;
        json.value(*id);
        return std::nullopt;
    }
    case Type::Time:
    case Type::Object:
        return "must be an object";
    }
    json.value(text);
    return std::nullopt;
}

Result<> writeText(JsonWriter &json, const Parameter &parameter, std::string_view text,
                   std::string_view zone)
{
    if (parameter.type == Type::Time) {
        const auto clock =
            std::chrono::floor<Timestamp::duration>(std::chrono::system_clock::now());
        const Result<Timestamp> time = readTypedTime(parameter.name, text, zone, clock);
        if (!time)
            return time.error();
        json.value(formatTime(*time, Fraction::Micros));
    } else if (const std::optional<std::string> wrong = writePlain(json, parameter, text)) {
        return fault(parameter.name, *wrong);
    }
    return Done{};
}

Result<> writeIds(JsonWriter &json, const Parameter &parameter,
                  const std::vector<std::string_view> &ids)
{
    if (ids.size() > mostIds)
        return fault(parameter.name, "exceeds the " + std::to_string(mostIds) + "-item limit");
    json.beginArray();
    for (const std::string_view id : ids) {
        if (const std::optional<std::string> wrong = writePlain(json, parameter, id))
            return fault(parameter.name, *wrong);
    }
    json.endArray();
    return Done{};
}

Result<std::string> readObject(JsonValue object, const ParameterList &parameters,
                               std::string_view outerZone);

Result<> writeMember(JsonWriter &json, const Parameter &parameter, JsonValue value,
                     std::string_view zone)
{
    if (parameter.type == Type::IdList) {
        if (!value.isArray())
            return fault(parameter.name, "must be an array");
        std::vector<std::string_view> ids;
        for (const JsonValue id : value)
            ids.push_back(id.isString() ? id.text() : id.raw());
        return writeIds(json, parameter, ids);
    }
    if (parameter.type == Type::Object && value.isObject()) {
        if (parameter.members == nullptr && value.raw().find("\\u0000") != std::string_view::npos)
            return fault(parameter.name, "must not hold NUL");
        const Result<std::string> object = parameter.members != nullptr
                                               ? readObject(value, *parameter.members, zone)
                                               : std::string(value.raw());
        if (!object)
            return object.error();
        json.value(RawJson{*object});
        return Done{};
    }
    const bool takesLiteral = parameter.type == Type::Integer || parameter.type == Type::Number
                              || parameter.type == Type::Flag || parameter.type == Type::Time
                              || parameter.type == Type::Object;
    if (!value.isString() && !takesLiteral)
        return fault(parameter.name, "must be a string");
    // A document does not decode its members named `payload` or `value`.
    const Result<JsonDocument> alone = JsonDocument::parse(value.raw());
    if (!alone)
        return alone.error();
    return writeText(json, parameter, value.isString() ? alone->root().text() : value.raw(), zone);
}

Result<std::string> readObject(JsonValue object, const ParameterList &parameters,
                               std::string_view outerZone)
{
    for (const JsonValue member : object) {
        const Result<const Parameter *> known = find(parameters, member.name());
        if (!known && member.name() != "zone")
            return known.error();
    }
    const std::string_view zone = object["zone"].isString() ? object["zone"].text() : outerZone;
    JsonWriter json;
    json.beginObject();
    for (const Parameter &parameter : parameters) {
        const JsonValue value = object[parameter.name];
        if (value.isAbsent() && parameter.isRequired)
            return fault(parameter.name, "is required");
        if (value.type() == JsonValue::Type::Null) {
            json.field(parameter.name, nullptr);
        } else if (!value.isAbsent()) {
            const Result<> written = writeMember(json.key(parameter.name), parameter, value, zone);
            if (!written)
                return written.error();
        }
    }
    return json.endObject().take();
}

std::vector<std::string_view> splitAtCommas(std::string_view text)
{
    std::vector<std::string_view> parts;
    for (std::size_t from = 0; from <= text.size();) {
        parts.push_back(text.substr(from, text.find(',', from) - from));
        from += parts.back().size() + 1;
    }
    return parts;
}

} // namespace

ParameterList paged(ParameterList own, std::vector<std::string_view> sorts)
{
    own.push_back({.name = "limit", .type = Type::Integer, .lowest = 1, .highest = 500});
    own.push_back({.name = "after", .type = Type::Text, .highest = 8192});
    own.push_back({.name = "q", .type = Type::Text});
    own.push_back({.name = "order", .type = Type::Choice, .choices = {"asc", "desc"}});
    if (!sorts.empty())
        own.push_back({.name = "sort", .type = Type::Choice, .choices = std::move(sorts)});
    return own;
}

Result<std::string> readQuery(const Call &call, const ParameterList &parameters)
{
    for (const auto &[name, text] : call.request.query) {
        if (const Result<const Parameter *> known = find(parameters, name);
            !known && name != "zone")
            return known.error();
    }
    JsonWriter json;
    json.beginObject();
    for (const Parameter &parameter : parameters) {
        const std::string_view text = call.request.parameter(parameter.name).value_or("");
        if (text.empty() && parameter.isRequired)
            return fault(parameter.name, "is required");
        if (text.empty())
            continue;
        json.key(parameter.name);
        const Result<> written =
            parameter.type == Type::IdList
                ? writeIds(json, parameter, splitAtCommas(text))
                : writeText(json, parameter, text, call.request.parameter("zone").value_or(""));
        if (!written)
            return written.error();
    }
    return json.endObject().take();
}

Result<std::string> readMembers(JsonValue object, const ParameterList &parameters)
{
    return readObject(object, parameters, "");
}

QCoro::Task<Result<Reply>> answerQuery(const Call &call, const char *sql,
                                       const ParameterList &parameters)
{
    const Result<std::string> query = readQuery(call, parameters);
    if (!query)
        co_return query.error();
    Statement statement(sql, call.tenant, withScope(call, *query));
    co_return co_await replyWith(readReport(call.engine, std::move(statement)));
}

} // namespace laneway
