#include "cli/commandline.h"

#include "cli/command.h"

#include <CLI/CLI.hpp>

#include <unistd.h>

#include <cstdlib>
#include <iostream>

namespace laneway {
namespace {

constexpr const char *defaultServer = "http://127.0.0.1:6632";

constexpr const char *footer = R"(Examples:
  lanectl bench
  lanectl --server https://broker.example.com --token "$TOKEN" bench sparse -o json

Exit codes: 0 success, 1 bad usage, 2 server or network failure, 3 access denied,
4 nothing to do, 130 interrupted.)";

/// LANEWAY_<name>, else QUEEN_<name>, else `fallback`. An empty variable counts as unset.
std::string fromEnvironment(const std::string &name, const char *fallback)
{
    for (const char *prefix : {"LANEWAY_", "QUEEN_"}) {
        const char *value = std::getenv((prefix + name).c_str());
        if (value && *value)
            return value;
    }
    return fallback;
}

} // namespace

ExitCode reportFailure(ExitCode code, std::string_view message)
{
    std::cerr << "lanectl: " << message << '\n';
    return code;
}

int runCommandLine(int argc, const char *const *argv)
{
    GlobalOptions options{.server = fromEnvironment("SERVER", defaultServer),
                          .token = fromEnvironment("TOKEN", "")};
    std::string output = isatty(STDOUT_FILENO) ? "table" : "json";

    CLI::App program("The command line for Laneway brokers.", "lanectl");
    program.fallthrough()->require_subcommand(0, 1)->footer(footer);
    program.set_version_flag("--version", "lanectl " LANEWAY_VERSION);
    program
        .add_option("--server", options.server,
                    std::string("The broker (default: LANEWAY_SERVER, else ") + defaultServer + ")")
        ->type_name("URL");
    program.add_option("--token", options.token, "A bearer token (default: LANEWAY_TOKEN)");
    program.add_option("-o,--output", output, "Default: table on a terminal, otherwise json")
        ->check(CLI::IsMember({"table", "json"}));
    program.add_flag("-q,--quiet", options.isQuiet, "Show no progress");

    const std::vector<Command> commands{addBenchCommand(program), addTokenCommand(program),
                                        addVersionCommand(program)};

    try {
        program.parse(argc, argv);
    } catch (const CLI::Success &helpOrVersion) {
        return program.exit(helpOrVersion);
    } catch (const CLI::ParseError &error) {
        return int(reportFailure(ExitCode::Usage, error.what() + std::string(" (see --help)")));
    }
    options.output = output == "table" ? OutputFormat::Table : OutputFormat::Json;

    for (const Command &command : commands) {
        if (!command.parser->parsed())
            continue;
        const ExitCode code = command.run(options);
        if (!std::cout.flush())
            return int(reportFailure(ExitCode::Failure, "cannot write to standard output"));
        return int(code);
    }
    std::cerr << program.help();
    return int(ExitCode::Usage);
}

} // namespace laneway
