#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace CLI {
class App;
}

namespace laneway {

enum class ExitCode {
    Success = 0,
    Usage = 1,
    /// The server, the network, or anything else that went wrong.
    Failure = 2,
    AccessDenied = 3,
    NothingToDo = 4,
    Interrupted = 130,
};

enum class OutputFormat { Table, Json };

/// The options that every command accepts.
struct GlobalOptions {
    std::string server;
    std::string token;
    OutputFormat output = OutputFormat::Table;
    bool isQuiet = false;
};

struct Command {
    /// The subcommand whose presence selects this command.
    CLI::App *parser = nullptr;
    std::function<ExitCode(const GlobalOptions &)> run;
};

/// Prints `message` as an error, and returns `code`.
ExitCode reportFailure(ExitCode code, std::string_view message);

// Each is in the file of its name in commands/.
Command addBenchCommand(CLI::App &program);
Command addTokenCommand(CLI::App &program);
Command addVersionCommand(CLI::App &program);

} // namespace laneway
