#include "cli/command.h"

#include "cli/terminal.h"

#include <algorithm>
#include <iostream>

namespace laneway {

ExitCode reportFailure(ExitCode code, std::string_view message)
{
    std::cerr << "lanectl: " << cli::harmless(message) << '\n';
    return code;
}

} // namespace laneway

namespace laneway::cli {

bool Option::isMandatory() const
{
    return isRequired || (isPositional() && !names.starts_with('['));
}

std::string Option::title() const
{
    if (isPositional())
        return names.starts_with('[') ? names.substr(1, names.size() - 2) : names;
    const std::size_t start = names.find("--");
    return names.substr(start, names.find(',', start) - start);
}

std::string Option::key() const
{
    std::string name = title().substr(isPositional() ? 0 : 2);
    for (char &letter : name)
        letter = letter == '_' ? '-' : char(std::tolower(letter));
    return name;
}

std::string Option::placeholder() const
{
    if (isPositional() || kind == Kind::Flag)
        return {};
    switch (kind) {
    case Kind::Integer:
    case Kind::Number:
        return "N";
    case Kind::Time:
        return "TIME";
    case Kind::Duration:
        return "DURATION";
    case Kind::Json:
        return "JSON";
    default:
        return key().ends_with("file") ? "FILE" : "TEXT";
    }
}

std::string Option::description() const
{
    std::string text = help;
    for (const std::string &choice : choices)
        text += (&choice == choices.data() ? ": " : ", ") + choice;
    return fallback.empty() ? text : text + " (default " + fallback + ")";
}

Options operator+(Options first, const Options &second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

const Commands &allCommands()
{
    static const Commands all = [] {
        Commands commands;
        for (const auto add :
             {addProduceCommands, addConsumeCommands, addDiagnosisCommands, addQueueCommands,
              addApplyCommand, addGroupCommands, addMessageCommands, addLetterCommands,
              addTransferCommands, addStateCommands, addCellCommands, addContextCommands,
              addTokenCommand, addAdminCommands, addBenchCommand, addManualCommands})
            add(commands);
        return commands;
    }();
    return all;
}

const Options &globalOptions()
{
    static const Options options{
        {"--server", Kind::Label, "The broker's URL (default LANEWAY_SERVER, else the context's)"},
        {"--token", Kind::Label, "A bearer token (default LANEWAY_TOKEN, else the context's)"},
        {"--context", Kind::Text, "A saved connection (default LANEWAY_CONTEXT, else the current)"},
        {"--cluster", Kind::Label,
         "A cluster behind a gateway (default LANEWAY_CLUSTER, else the context's)"},
        {"--config", Kind::Text, "A queenctl file to take contexts from"},
        {"--insecure", Kind::Flag, "Accept any TLS certificate"},
        {"-o,--output", Kind::Text,
         "table (on a terminal), json (otherwise), wide, ndjson, yaml, raw or jsonpath=EXPR"},
        {"--zone", Kind::Text, "The IANA zone of typed times that name none (default UTC)"},
        {"-q,--quiet", Kind::Flag, "Show no progress or notes"},
        {"--no-headers", Kind::Flag, "Leave out the headings of tables"},
        {"--color", Kind::Flag, "Use colour even when piped"},
        {"--no-color", Kind::Flag, "Use no colour, as does NO_COLOR"},
    };
    return options;
}

} // namespace laneway::cli
