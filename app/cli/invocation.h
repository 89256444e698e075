#pragma once

#include "cli/cell.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/terminal.h"

#include <map>

namespace laneway::cli {

/// What was typed for each option, by its key.
using Values = std::map<std::string, std::vector<std::string>>;

/// One run of a command: its checked arguments, its cell and its output.
class Invocation
{
public:
    /// Refuses a value that does not suit its option.
    Invocation(const Command &command, Values values);

    [[nodiscard]] const Command &command() const { return m_command; }
    [[nodiscard]] const Output &output() const { return m_output; }
    /// Looks up the context and its token at the first call.
    Cell &cell();
    /// The context's name if it is marked as production, or else nothing.
    std::string productionName();

    /// Whether it was typed. The others give its fallback if not.
    [[nodiscard]] bool has(const std::string &key) const { return m_values.contains(key); }
    [[nodiscard]] std::string text(const std::string &key) const;
    [[nodiscard]] std::vector<std::string> list(const std::string &key) const;
    [[nodiscard]] bool flag(const std::string &key) const;
    [[nodiscard]] std::int64_t integer(const std::string &key) const;
    [[nodiscard]] double number(const std::string &key) const;
    [[nodiscard]] std::chrono::milliseconds duration(const std::string &key) const;
    /// In RFC 3339. The broker reads `typed`, so that "5m ago" goes by its clock.
    std::string time(const std::string &typed, const std::string &title);

    /// The API's parameters that the options fill.
    Fields fields();
    /// With each `{key}` replaced by that option's value.
    [[nodiscard]] std::string path(std::string pattern) const;

    /// A line on standard error, unless --quiet.
    void note(const std::string &sentence) const;

private:
    void check(const Option &option) const;
    [[nodiscard]] Output chosenOutput() const;

    const Command &m_command;
    Values m_values;
    Output m_output;
    std::unique_ptr<Cell> m_cell;
    std::string m_productionName;
};

template <typename T>
T orStop(Result<T> result)
{
    if (!result)
        throw Stop{ExitCode::Usage, result.error().message};
    return std::move(*result);
}

/// Like "1 message" or "1,200 messages".
[[nodiscard]] std::string counted(std::int64_t count, const std::string &noun);

} // namespace laneway::cli
