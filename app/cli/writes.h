#pragma once

#include "cli/invocation.h"

/// Changes: previewed, confirmed, applied and followed to their end.
namespace laneway::cli {

inline const Option dryRunOption{"--dry-run", Kind::Flag,
                                 "Say what would happen, and change nothing"};
inline const Option yesOption{"-y,--yes", Kind::Flag, "Go ahead without asking"};
inline const Options actionOptions{
    dryRunOption,
    yesOption,
    {"--reason", Kind::Text, "Why, for the audit log"},
    {"--no-wait", Kind::Flag, "Return while a long operation is still running"}};

/// Makes a row of the table carry out `action`: with its own `run`, or else with what the options
/// fill. It gets the options that all actions take.
[[nodiscard]] Command acting(const std::string &action, Command command);

[[nodiscard]] Document preview(Invocation &call, const std::string &action, Fields request);
/// Shows the preview, as --dry-run does.
ExitCode showPreview(Invocation &call, const std::string &action, const Fields &request);
/// Previews the command's action. Unless that is all that was asked, applies it.
ExitCode act(Invocation &call, const Fields &request, bool alwaysAsks = false);
/// Waits for an operation to end, and shows how it did.
ExitCode follow(Invocation &call, Document operation);

/// Returns if --yes was given, or if the user types `word` at a terminal.
void confirm(Invocation &call, const std::string &consequence, const std::string &word = "yes");
/// The same, but only if the context is marked as production.
void confirmInProduction(Invocation &call, const std::string &consequence);

/// The lanectl command line that does what the API's `fix` suggests, or else its label.
[[nodiscard]] std::string commandFor(const Document &fix);

} // namespace laneway::cli
