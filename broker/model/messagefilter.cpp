#include "model/messagefilter.h"

#include "model/limits.h"
#include "model/names.h"
#include "model/text.h"

#include <algorithm>

namespace laneway {
namespace {

std::string likePattern(std::string_view glob)
{
    std::string like;
    for (std::size_t i = 0; i < glob.size(); ++i) {
        const bool isEscaped = glob[i] == '\\' && i + 1 < glob.size();
        const char letter = glob[isEscaped ? ++i : i];
        if (!isEscaped && (letter == '*' || letter == '?')) {
            like += letter == '*' ? '%' : '_';
            continue;
        }
        if (letter == '%' || letter == '_' || letter == '\\')
            like += '\\';
        like += letter;
    }
    return like;
}

} // namespace

Result<HeaderFilter::Condition> HeaderFilter::parseCondition(JsonValue member)
{
    Condition condition{.header = std::string(member.name())};
    const Error fault = Error::invalid(
        "filter.headers." + clipped(condition.header, 80)
        + " must be a string, or an object with just one of `equals` or `prefix` (a string) and "
          "`oneOf` (a list of strings)");

    // A header may be named like a payload, whose inside is not indexed.
    const Result<JsonDocument> document = JsonDocument::parse(member.raw());
    if (!document)
        return fault;
    JsonValue operand = document->root();
    std::string_view test = "equals";
    if (operand.isObject() && operand.size() == 1) {
        operand = *operand.begin();
        test = operand.name();
    }

    condition.isPrefix = test == "prefix";
    if ((test == "equals" || test == "prefix") && operand.isString())
        condition.values.emplace_back(operand.text());
    if (test == "oneOf" && operand.isArray()) {
        for (const JsonValue value : operand) {
            if (!value.isString())
                return fault;
            condition.values.emplace_back(value.text());
        }
    }
    return condition.values.empty() ? Result<Condition>(fault) : std::move(condition);
}

Result<HeaderFilter> HeaderFilter::parse(std::string_view json)
{
    if (json.size() > limits::headerBytes) {
        return Error::invalid("filter.headers exceeds the " + std::to_string(limits::headerBytes)
                              + "-byte limit");
    }
    const Result<JsonDocument> document = JsonDocument::parse(json);
    if (!document || !document->root().isObject())
        return Error::invalid("filter.headers must be an object");
    HeaderFilter filter;
    for (const JsonValue member : document->root()) {
        Result<Condition> condition = parseCondition(member);
        if (!condition)
            return condition.error();
        filter.m_conditions.push_back(std::move(*condition));
    }
    return filter;
}

bool HeaderFilter::matches(std::string_view headers) const
{
    if (m_conditions.empty() || headers.empty())
        return m_conditions.empty();
    const Result<JsonDocument> document = JsonDocument::parse(headers);
    return document && std::ranges::all_of(m_conditions, [&](const Condition &condition) {
               const JsonValue header = document->root()[condition.header];
               const auto fits = [&](const std::string &value) {
                   return condition.isPrefix ? header.text().starts_with(value)
                                             : header.text() == value;
               };
               return header.isString() && std::ranges::any_of(condition.values, fits);
           });
}

Result<MessageFilter> MessageFilter::parse(JsonValue filter)
{
    if (!filter.isObject())
        return Error::invalid("filter must be an object with `headers`, `partition` or both");
    for (const JsonValue member : filter) {
        if (member.name() != "headers" && member.name() != "partition") {
            return Error::invalid("filter." + clipped(member.name(), 80)
                                  + " is not known: a filter has `headers` and `partition`");
        }
    }

    MessageFilter parsed;
    if (const JsonValue headers = filter["headers"]; !headers.isAbsent()) {
        if (const Result<HeaderFilter> checked = HeaderFilter::parse(headers.raw()); !checked)
            return checked.error();
        if (headers.size() > 0)
            parsed.headersJson = headers.raw();
    }
    if (const JsonValue pattern = filter["partition"]; !pattern.isAbsent()) {
        if (pattern.text().empty())
            return Error::invalid("filter.partition must be a pattern, such as \"eu-*\"");
        if (const std::optional<std::string> fault = nameFault(pattern.text()))
            return Error::invalid("filter.partition " + *fault);
        parsed.partitionPattern = pattern.text();
        parsed.partitionLike = likePattern(pattern.text());
    }
    return parsed;
}

} // namespace laneway
