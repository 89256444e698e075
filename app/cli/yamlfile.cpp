#include "cli/yamlfile.h"

#include <yaml-cpp/yaml.h>

#include <set>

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
        faults.add(error.mark.line + 1, error.msg);
    }
    return records;
}

} // namespace laneway::cli
