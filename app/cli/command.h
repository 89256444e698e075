#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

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

/// Prints `message` as an error, and returns `code`.
ExitCode reportFailure(ExitCode code, std::string_view message);

} // namespace laneway

namespace laneway::cli {

/// Ends the command. It is thrown because no command goes on after a failure: one that catches it
/// adds what had been done by then.
struct Stop {
    ExitCode exitCode = ExitCode::Usage;
    std::string message;
    /// Those of the broker's reply, if there was one.
    int status = 0;
    std::string code;
    std::string field;
};

struct Option {
    enum class Kind {
        Text,
        /// Text that may be empty.
        Label,
        /// Text that may be given several times.
        List,
        Flag,
        Integer,
        Number,
        Time,
        Duration,
        Json,
    };

    /// Like "-f,--file", or "QUEUE" for a positional argument and "[QUEUE]" for an optional one.
    std::string names;
    Kind kind = Kind::Text;
    std::string help;
    /// The API's parameter that it fills, if any. "filter.queue" is a member of `filter`.
    std::string field;
    std::string fallback;
    std::vector<std::string> choices;
    bool isRequired = false;

    [[nodiscard]] bool isPositional() const { return !names.starts_with('-'); }
    [[nodiscard]] bool isMandatory() const;
    /// Like "--file" or "QUEUE".
    [[nodiscard]] std::string title() const;
    /// What its value is looked up by: "file" or "queue". Two options may share one.
    [[nodiscard]] std::string key() const;
    /// What stands for its value in help; empty if it takes none.
    [[nodiscard]] std::string placeholder() const;
    [[nodiscard]] std::string description() const;
};

using Kind = Option::Kind;
using Options = std::vector<Option>;

Options operator+(Options first, const Options &second);

class Invocation;
using Run = std::function<ExitCode(Invocation &)>;

/// A row of the table from which parsing, help, completion and the manual all come.
struct Command {
    /// One word, or two of which the first names an earlier row that has no `run`.
    std::string name;
    std::string summary;
    Options options;
    /// One command line a line.
    std::string examples;
    Run run;
    std::string notes;
    /// The operations API's action that it carries out, if any.
    std::string action;
};

using Commands = std::vector<Command>;

[[nodiscard]] const Commands &allCommands();
[[nodiscard]] const Options &globalOptions();

inline constexpr std::string_view programSummary = "The command line for Laneway brokers";
inline constexpr std::string_view exitCodeNotes =
    "Exit codes: 0 success, 1 bad usage or input, 2 server or network failure, 3 access denied,\n"
    "4 nothing to do, 130 interrupted.";

// Each is in the file of its name in commands/.
void addAdminCommands(Commands &commands);
void addApplyCommand(Commands &commands);
void addBenchCommand(Commands &commands);
void addCellCommands(Commands &commands);
void addConsumeCommands(Commands &commands);
void addContextCommands(Commands &commands);
void addDiagnosisCommands(Commands &commands);
void addGroupCommands(Commands &commands);
void addLetterCommands(Commands &commands);
void addManualCommands(Commands &commands);
void addMessageCommands(Commands &commands);
void addProduceCommands(Commands &commands);
void addQueueCommands(Commands &commands);
void addStateCommands(Commands &commands);
void addTokenCommand(Commands &commands);
void addTransferCommands(Commands &commands);

/// What may stand in place of the last of `words`, which follow the program's name.
[[nodiscard]] std::vector<std::string> completions(const std::vector<std::string> &words);

} // namespace laneway::cli
