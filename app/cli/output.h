#pragma once

#include "cli/document.h"

namespace laneway::cli {

/// How a reply looks as a table.
struct View {
    /// The member that holds the rows; empty if the reply is itself the array.
    std::string rows;
    /// Like "NAME=name LAG=messages.pending +ID=id", where `+` marks a column of `-o wide`. With
    /// none, the reply is shown a member a line.
    std::string columns;
};

/// Prints replies in the format that was asked for.
class Output
{
public:
    /// Refuses a format that it does not know.
    Output(const std::string &format, bool hasHeadings, bool hasColor);

    /// Whether people are reading: the format is `table` or `wide`.
    [[nodiscard]] bool isForPeople() const { return m_format == "table" || m_format == "wide"; }

    void show(const Document &reply, const View &view = {}) const;
    /// Shows `sentence` to people, and `reply` to programs.
    void tell(const std::string &sentence, const Document &reply) const;

    /// Harmless, and in the colour of one of the API's tones or severities.
    [[nodiscard]] std::string painted(std::string_view text, std::string_view tone) const;
    [[nodiscard]] std::string table(const std::vector<Document> &rows,
                                    const std::string &columns) const;

private:
    [[nodiscard]] std::string outline(const Document &object) const;

    std::string m_format;
    /// The steps of a JSON path: names, indexes and `*`.
    std::vector<std::string> m_path;
    bool m_hasHeadings;
    bool m_hasColor;
};

/// JSON as it stands, unless it has line breaks, which takes its white space out.
[[nodiscard]] std::string onOneLine(std::string_view json);

} // namespace laneway::cli
