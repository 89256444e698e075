#include "cli/yamlfile.h"

#include <yaml-cpp/yaml.h>

#include <set>
#include <sstream>

namespace laneway::cli {
namespace {

/// Aliases can make a short file endless.
constexpr int deepest = 32;
constexpr int mostValues = 100'000;

std::string toJson(const YAML::Node &node, int depth, int &values)
{
    if (depth > deepest || ++values > mostValues)
        throw YAML::Exception(node.Mark(), "the file is too deeply nested or too large");
    if (node.IsScalar())
        return jsonString(node.Scalar());
    if (!node.IsMap() && !node.IsSequence())
        return "null";

    std::string inside;
    std::set<std::string> names;
    for (const auto &entry : node) {
        inside += inside.empty() ? "" : ",";
        if (node.IsSequence()) {
            inside += toJson(entry, depth + 1, values);
            continue;
        }
        const std::string &name = entry.first.Scalar();
        if (!names.insert(name).second) {
            throw YAML::Exception(entry.first.Mark(),
                                  '`' + name + "` is given twice; is a `---` missing?");
        }
        inside += jsonString(name) + ':' + toJson(entry.second, depth + 1, values);
    }
    return node.IsMap() ? '{' + inside + '}' : '[' + inside + ']';
}

/// yaml-cpp reports a tab by what it made of the line, which names no cause.
bool isIndentedByTab(const std::string &text, int lineIndex)
{
    std::istringstream lines(text);
    std::string line;
    for (int index = 0; index <= lineIndex; ++index)
        std::getline(lines, line);
    return line.find('\t') < line.find_first_not_of(" \t");
}

} // namespace

std::vector<Record> readYaml(const std::string &text, Faults &faults)
{
    std::vector<Record> records;
    int values = 0;
    const auto add = [&](const YAML::Node &node) {
        records.push_back({node.Mark().line + 1, Document::of(toJson(node, 0, values))});
    };
    try {
        for (const YAML::Node &document : YAML::LoadAll(text)) {
            if (document.IsSequence()) {
                for (const YAML::Node &element : document)
                    add(element);
            } else if (!document.IsNull()) {
                add(document);
            }
        }
    } catch (const YAML::Exception &error) {
        faults.add(error.mark.line + 1, isIndentedByTab(text, error.mark.line)
                                            ? error.msg + "; indent with spaces, not tabs"
                                            : error.msg);
    }
    return records;
}

} // namespace laneway::cli
