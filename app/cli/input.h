#pragma once

#include "cli/command.h"
#include "cli/document.h"

namespace laneway::cli {

/// The bytes of a file, or of standard input for "-".
[[nodiscard]] std::string readBytes(const std::string &path);
/// The same as UTF-8. The file is UTF-8, or UTF-16 with a byte order mark.
[[nodiscard]] std::string readText(const std::string &path);

/// Gathers what is wrong with a file, so that all of it is reported before anything is sent.
class Faults
{
public:
    explicit Faults(std::string path) : m_path(std::move(path)) {}

    void add(int line, const std::string &cause);
    /// Lists the first few, and stops the command if there are any. `total` counts those that
    /// were not added too.
    void refuseIfAny(std::int64_t total = 0) const;

private:
    std::string m_path;
    std::vector<std::pair<int, std::string>> m_faults;
};

struct Record {
    /// Where it begins, counted from 1.
    int line = 0;
    Document value;
};

/// The JSON values of a text: one a line, or each laid out over several lines.
[[nodiscard]] std::vector<Record> readRecords(std::string_view text, Faults &faults);
/// With each array replaced by its elements.
[[nodiscard]] std::vector<Record> unpacked(const std::vector<Record> &records);

} // namespace laneway::cli
