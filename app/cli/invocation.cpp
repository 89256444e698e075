#include "cli/invocation.h"

#include "cli/contexts.h"
#include "cli/table.h"
#include "model/text.h"

#include <QRegularExpression>

#include <algorithm>
#include <iostream>

namespace laneway::cli {
namespace {

std::optional<bool> readFlag(const std::string &text)
{
    return text == "always" || text == "never" ? text == "always" : parseBool(text);
}

std::optional<double> readNumber(const std::string &text)
{
    const Result<Document> number = Document::parse(text);
    return number ? (*number)->toDouble() : std::nullopt;
}

/// Like 500ms, 10s or 1m30s.
std::optional<std::chrono::milliseconds> readDuration(const std::string &text)
{
    static const QRegularExpression part(R"(\G(\d{1,6}(?:\.\d+)?)(ms|s|m|h|d))");
    static const std::map<QString, double> millis{
        {"ms", 1}, {"s", 1e3}, {"m", 6e4}, {"h", 3.6e6}, {"d", 8.64e7}};
    double total = 0;
    qsizetype end = text == "0" ? 1 : 0;
    for (auto parts = part.globalMatch(QString::fromStdString(text)); parts.hasNext();) {
        const QRegularExpressionMatch match = parts.next();
        total += match.captured(1).toDouble() * millis.at(match.captured(2));
        end = match.capturedEnd();
    }
    if (end == 0 || end != std::ssize(text))
        return std::nullopt;
    return std::chrono::milliseconds(std::int64_t(total));
}

/// What the value should have been; empty if it is that.
std::string unmetRule(const Option &option, const std::string &value)
{
    if (!option.choices.empty() && std::ranges::count(option.choices, value) == 0)
        return Option{.help = "one of", .choices = option.choices}.description();
    switch (option.kind) {
    case Kind::Flag:
        return readFlag(value) ? "" : "true or false";
    case Kind::Integer:
        return parseInteger(value).value_or(-1) >= 0 ? "" : "a whole number, 0 or more";
    case Kind::Number:
        return readNumber(value) ? "" : "a number";
    case Kind::Duration:
        return readDuration(value) ? "" : "a duration such as 500ms, 10s or 1m30s";
    case Kind::Json: {
        const Result<Document> json = Document::parse(value);
        return json ? "" : "JSON (" + json.error().message + ")";
    }
    default:
        return {};
    }
}

} // namespace

Invocation::Invocation(const Command &command, Values values)
    : m_command(command), m_values(std::move(values)), m_output(chosenOutput())
{
    for (const Option &option : globalOptions() + command.options)
        check(option);
}

void Invocation::check(const Option &option) const
{
    const std::vector<std::string> values = list(option.key());
    for (const std::string &value : values) {
        // An unset shell variable must not widen a filter to everything.
        if (value.empty() && option.kind != Kind::Label)
            throw Stop{ExitCode::Usage, option.title() + " is empty"};
        if (option.kind != Kind::List && value != values.front())
            throw Stop{ExitCode::Usage, option.title() + " is given twice"};
        if (!option.field.empty() && !isUtf8(value))
            throw Stop{ExitCode::Usage, option.title() + " is not UTF-8 text"};
        if (const std::string rule = unmetRule(option, value); !rule.empty()) {
            throw Stop{ExitCode::Usage,
                       option.title() + " must be " + rule + ", not `" + clipped(value, 60) + '`'};
        }
    }
}

Output Invocation::chosenOutput() const
{
    const bool isWatched = isTerminal(Stream::Output);
    const bool suitsColor =
        isWatched && qEnvironmentVariableIsEmpty("NO_COLOR") && qgetenv("TERM") != "dumb";
    return {has("output") ? text("output")
            : isWatched   ? "table"
                          : "json",
            !flag("no-headers"), !flag("no-color") && (has("color") ? flag("color") : suitsColor)};
}

Cell &Invocation::cell()
{
    if (!m_cell) {
        const Context context = chosenContext(*this);
        m_productionName = context.profile.isProduction ? context.name() : "";
        m_cell = std::make_unique<Cell>(addressOf(context, *this),
                                        flag("insecure") || context.isInsecure);
    }
    return *m_cell;
}

std::string Invocation::productionName()
{
    cell();
    return m_productionName;
}

std::string Invocation::text(const std::string &key) const
{
    if (has(key))
        return m_values.at(key).back();
    const auto option = std::ranges::find(m_command.options, key, &Option::key);
    return option == m_command.options.end() ? "" : option->fallback;
}

std::vector<std::string> Invocation::list(const std::string &key) const
{
    return has(key) ? m_values.at(key) : std::vector<std::string>();
}

bool Invocation::flag(const std::string &key) const
{
    return readFlag(text(key)).value_or(false);
}

std::int64_t Invocation::integer(const std::string &key) const
{
    return parseInteger(text(key)).value_or(0);
}

double Invocation::number(const std::string &key) const
{
    return readNumber(text(key)).value_or(0);
}

std::chrono::milliseconds Invocation::duration(const std::string &key) const
{
    return readDuration(text(key)).value_or(std::chrono::milliseconds(0));
}

std::string Invocation::time(const std::string &typed, const std::string &title)
{
    if (typed == "beginning" || typed == "start")
        return "1970-01-01T00:00:00Z";
    const bool looksBack = (title == "--since" || title == "--from") && readDuration(typed);
    Fields query;
    query.set("text", looksBack ? typed + " ago" : typed);
    if (has("zone"))
        query.set("zone", text("zone"));
    try {
        return cell().get("ops/time", query)["time"].text();
    } catch (const Stop &stop) {
        if (stop.status != 400)
            throw;
        const std::string name = stop.field == "zone" ? "--zone" : title;
        throw Stop{ExitCode::Usage, stop.message.starts_with(stop.field + ' ')
                                        ? name + stop.message.substr(stop.field.size())
                                        : name + ": " + stop.message};
    }
}

Fields Invocation::fields()
{
    Fields filled;
    for (const Option &option : m_command.options) {
        const std::string key = option.key();
        if (option.field.empty() || (!has(key) && option.fallback.empty()))
            continue;
        if (option.kind == Kind::Flag) {
            filled.setJson(option.field, flag(key) ? "true" : "false");
        } else if (option.kind == Kind::Integer) {
            filled.set(option.field, integer(key));
        } else if (option.kind == Kind::Number || option.kind == Kind::Json) {
            filled.setJson(option.field, text(key));
        } else if (option.kind == Kind::Time) {
            filled.set(option.field, time(text(key), option.title()));
        } else if (option.kind == Kind::List) {
            std::vector<std::string> elements = list(key);
            std::ranges::transform(elements, elements.begin(), jsonString);
            filled.setJson(option.field, jsonArray(elements));
        } else {
            filled.set(option.field, text(key));
        }
    }
    return filled;
}

std::string Invocation::path(std::string pattern) const
{
    for (std::size_t open = 0; (open = pattern.find('{')) != std::string::npos;) {
        const std::size_t length = pattern.find('}') - open + 1;
        pattern.replace(open, length, percentEncoded(text(pattern.substr(open + 1, length - 2))));
    }
    return pattern;
}

void Invocation::note(const std::string &sentence) const
{
    if (!flag("quiet"))
        std::cerr << harmless(sentence) << '\n';
}

std::string counted(std::int64_t count, const std::string &noun)
{
    return formatNumber(double(count)) + ' ' + noun + (count == 1 ? "" : "s");
}

} // namespace laneway::cli
