#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace laneway::cli {

enum class Stream { Input, Output, Errors };
enum class Layout { OneLine, Lines };

[[nodiscard]] bool isTerminal(Stream stream);

/// With `\uXXXX` in place of whatever a terminal would act on and not show: control characters,
/// overrides of the writing direction, and bytes that are not UTF-8.
[[nodiscard]] std::string harmless(std::string_view text, Layout layout = Layout::OneLine);

/// Writes to standard output at once. The caller has made users' text harmless.
void print(std::string_view text);
/// Writes the exact bytes to a file or a pipe, and harmless ones to a terminal.
void printData(std::string_view bytes);

/// Puts a question on the terminal and gives the line typed.
[[nodiscard]] std::string ask(std::string_view question, bool isSecret = false);

/// A bar on standard error, if that is a terminal. It is wiped when this is destroyed.
class Progress
{
public:
    Progress(std::string unit, bool isWanted);
    ~Progress();
    Progress(const Progress &) = delete;
    Progress &operator=(const Progress &) = delete;

    /// `total` is 0 if it is unknown.
    void show(std::int64_t done, std::int64_t total);

private:
    std::string m_unit;
    bool m_isShown;
    std::chrono::steady_clock::time_point m_nextDraw;
};

} // namespace laneway::cli
