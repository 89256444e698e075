#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace laneway::csv {

struct Row {
    /// The line on which it begins, counted from 1.
    int line = 0;
    std::vector<std::string> cells;
};

/// Gives `take` each row that has some text, until it returns false. The result is the line of a
/// row whose quotes are never closed.
std::optional<int> read(std::string_view text, char separator,
                        const std::function<bool(Row &)> &take);

/// Adds a row as RFC 4180 has it.
void writeRow(std::string &out, std::span<const std::string> cells);

/// Text that a spreadsheet would run as a formula gets an apostrophe in front. So does text that
/// looks as if it had got one, which is what lets unguarded() undo it exactly.
[[nodiscard]] std::string guarded(std::string_view text);
[[nodiscard]] std::string_view unguarded(std::string_view cell);

} // namespace laneway::csv
