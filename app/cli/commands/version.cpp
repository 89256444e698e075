#include "cli/command.h"
#include "model/jsonwriter.h"

#include <CLI/CLI.hpp>

#include <iostream>

namespace laneway {
namespace {

ExitCode printVersion(const GlobalOptions &options)
{
    if (options.output == OutputFormat::Json) {
        JsonWriter json;
        json.beginObject().field("version", LANEWAY_VERSION).endObject();
        std::cout << json.take() << '\n';
    } else {
        std::cout << "lanectl " LANEWAY_VERSION "\n";
    }
    return ExitCode::Success;
}

} // namespace

Command addVersionCommand(CLI::App &program)
{
    CLI::App *parser = program.add_subcommand("version", "Print the version of lanectl");
    parser->footer("Example:\n  lanectl version -o json");
    return {parser, printVersion};
}

} // namespace laneway
