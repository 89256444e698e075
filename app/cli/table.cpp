#include "cli/table.h"

#include <QLocale>

#include <algorithm>

namespace laneway {
namespace {

std::size_t characterCount(const std::string &text)
{
    return std::size_t(std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; }));
}

} // namespace

std::string formatTable(const std::vector<TableRow> &rows, std::size_t textColumns)
{
    std::vector<std::size_t> widths;
    for (const TableRow &row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], characterCount(row[column]));
    }

    std::string text;
    for (const TableRow &row : rows) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column) {
            const std::string padding(widths[column] - characterCount(row[column]), ' ');
            line += column < textColumns ? row[column] + padding : padding + row[column];
            line += "  ";
        }
        line.erase(line.find_last_not_of(' ') + 1);
        text.append(line).append("\n");
    }
    return text;
}

std::string formatNumber(double number, int decimals)
{
    return QLocale(QLocale::English).toString(number, 'f', decimals).toStdString();
}

} // namespace laneway
