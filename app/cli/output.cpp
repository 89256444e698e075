#include "cli/output.h"

#include "cli/command.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "model/jsonwriter.h"
#include "model/text.h"

#include <algorithm>

namespace laneway::cli {
namespace {

constexpr std::size_t widestCell = 72;
constexpr std::string_view pathFormat = "jsonpath=";

bool isBranch(const Document &value)
{
    return !value.isPayload() && (value->isObject() || value->isArray()) && value->size() > 0;
}

std::string asJson(const Document &value, const std::string &indent)
{
    if (!isBranch(value))
        return value.json();
    std::string text = value->isObject() ? "{" : "[";
    for (const Document &child : value.children()) {
        text += (text.size() > 1 ? ",\n  " : "\n  ") + indent;
        text += value->isObject() ? jsonString(child.name()) + ": " : "";
        text += asJson(child, indent + "  ");
    }
    return text + '\n' + indent + (value->isObject() ? '}' : ']');
}

/// Leaves are written as JSON, which is also YAML, so that no number or payload changes.
std::string asYaml(const Document &value, const std::string &indent)
{
    if (!isBranch(value))
        return onOneLine(value->raw());
    std::string text;
    for (const Document &child : value.children()) {
        const std::string &name = child.name();
        const bool isPlain = name.size() > 1 && !parseBool(name) && name != "null"
                             && std::ranges::all_of(name, [](unsigned char letter) {
                                    return std::isalpha(letter) || letter == '_';
                                });
        text += text.empty() ? "" : '\n' + indent;
        if (value->isArray())
            text += "- ";
        else
            text +=
                (isPlain ? name : jsonString(name)) + (isBranch(child) ? ":\n  " + indent : ": ");
        text += asYaml(child, indent + "  ");
    }
    return text;
}

std::vector<std::string> readPath(std::string_view expression)
{
    std::string path(trimmed(expression));
    if (path.starts_with('{') && path.ends_with('}'))
        path = path.substr(1, path.size() - 2);
    if (path.empty() || path.find_first_of("{}()?@:,'\"") != std::string::npos
        || path.find("..") != std::string::npos) {
        throw Stop{ExitCode::Usage, "-o jsonpath takes names, indexes and *, like .queues[*].name"};
    }
    for (std::size_t at = 0; (at = path.find("[]", at)) != std::string::npos;)
        path.insert(++at, "*");
    std::ranges::replace_if(
        path, [](char sign) { return sign == '[' || sign == ']'; }, '.');
    return split(path.substr(path.starts_with('$') ? 1 : 0), '.');
}

std::vector<Document> follow(const Document &root, const std::vector<std::string> &path)
{
    std::vector<Document> found{root};
    for (const std::string &step : path) {
        const std::optional<std::int64_t> index = parseInteger(step);
        for (const Document &value : std::exchange(found, {})) {
            const std::vector<Document> children = value.children();
            const auto count = std::ssize(children);
            if (step == "*")
                found.insert(found.end(), children.begin(), children.end());
            else if (value->isArray() && index && *index >= -count && *index < count)
                found.push_back(children[(*index + count) % count]);
            else if (!value[step]->isMissing())
                found.push_back(value[step]);
        }
    }
    return found;
}

std::string cellText(const Document &value)
{
    const std::string text = value->isString() ? value.text() : onOneLine(value.text());
    return text.empty() ? "-" : harmless(text);
}

bool holdsRows(const Document &value)
{
    return isBranch(value) && value->isArray() && (*value->begin()).isObject();
}

/// A heading and a value for each leaf, with `lists` taking the arrays of objects.
void flatten(const Document &object, const std::string &prefix, std::vector<TableRow> &leaves,
             std::vector<std::pair<std::string, Document>> &lists)
{
    for (const Document &member : object.children()) {
        const std::string path = prefix + member.name();
        if (holdsRows(member))
            lists.emplace_back(path, member);
        else if (isBranch(member) && member->isObject())
            flatten(member, path + '.', leaves, lists);
        else
            leaves.push_back({harmless(path), cellText(member)});
    }
}

std::string everyColumn(const Document &row)
{
    std::vector<TableRow> leaves;
    std::vector<std::pair<std::string, Document>> lists;
    flatten(row, "", leaves, lists);
    std::string columns;
    for (const TableRow &leaf : leaves)
        columns += leaf[0] + '=' + leaf[0] + ' ';
    return columns;
}

} // namespace

Output::Output(const std::string &format, bool hasHeadings, bool hasColor)
    : m_format(format == "jsonl" ? "ndjson" : format),
      m_hasHeadings(hasHeadings),
      m_hasColor(hasColor)
{
    const std::vector<std::string> known = split("table wide json ndjson yaml raw", ' ');
    if (format.starts_with(pathFormat)) {
        m_path = readPath(format.substr(pathFormat.size()));
    } else if (std::ranges::count(known, m_format) == 0) {
        throw Stop{ExitCode::Usage,
                   "-o must be table, wide, json, ndjson, yaml, raw or jsonpath=EXPR, not "
                       + format};
    }
}

void Output::show(const Document &reply, const View &view) const
{
    const Document rows = reply.at(view.rows);
    std::string text;
    if (isForPeople()) {
        if (!view.columns.empty())
            text = table(rows.children(), view.columns);
        else if (reply->isArray())
            text =
                holdsRows(reply) ? table(reply.children(), everyColumn(reply.children()[0])) : "";
        else
            text = outline(reply);
        print(text);
        return;
    }

    if (m_format == "json") {
        text = asJson(reply, "") + '\n';
    } else if (m_format == "yaml") {
        text = harmless(asYaml(reply, ""), Layout::Lines) + '\n';
    } else if (m_format == "raw") {
        text = reply.json() + '\n';
    } else if (m_format == "ndjson") {
        for (const Document &row : rows->isArray() ? rows.children() : std::vector{reply})
            text += onOneLine(row->raw()) + '\n';
    } else {
        for (const Document &value : follow(reply, m_path))
            text += (value->isString() ? value.text() : value.json()) + '\n';
    }
    printData(text);
}

void Output::tell(const std::string &sentence, const Document &reply) const
{
    if (isForPeople())
        print(harmless(sentence) + '\n');
    else
        show(reply);
}

std::string Output::painted(std::string_view text, std::string_view tone) const
{
    const char *color = tone == "critical"  ? "\033[1;31m"
                        : tone == "warning" ? "\033[1;33m"
                        : tone == "ok"      ? "\033[32m"
                                            : "\033[1m";
    return m_hasColor ? color + harmless(text) + "\033[0m" : harmless(text);
}

std::string Output::table(const std::vector<Document> &rows, const std::string &columns) const
{
    const bool isWide = m_format == "wide";
    std::vector<TableRow> lines(rows.size() + 1);
    for (const std::string &column : split(columns, ' ')) {
        const std::size_t start = column.starts_with('+') ? 1 : 0;
        const std::size_t sign = column.find('=');
        if (start == 1 && !isWide)
            continue;
        lines[0].push_back(column.substr(start, sign - start));
        for (std::size_t row = 0; row < rows.size(); ++row) {
            const std::string cell = cellText(rows[row].at(column.substr(sign + 1)));
            lines[row + 1].push_back(isWide ? cell : clipped(cell, widestCell));
        }
    }
    const std::size_t count = lines[0].size();
    if (!m_hasHeadings)
        lines.erase(lines.begin());
    return formatTable(lines, count);
}

std::string Output::outline(const Document &object) const
{
    std::vector<TableRow> leaves;
    std::vector<std::pair<std::string, Document>> lists;
    flatten(object, "", leaves, lists);
    std::string text = formatTable(leaves, 2);
    for (const auto &[path, list] : lists) {
        const std::vector<Document> rows = list.children();
        text += '\n' + painted(path, "") + '\n' + table(rows, everyColumn(rows[0]));
    }
    return text;
}

std::string onOneLine(std::string_view json)
{
    return json.find_first_of("\r\n") == std::string_view::npos ? std::string(json)
                                                                : minified(json);
}

} // namespace laneway::cli
