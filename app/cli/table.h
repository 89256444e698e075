#pragma once

#include <string>
#include <vector>

namespace laneway {

using TableRow = std::vector<std::string>;

/// Lines of aligned columns: the first `textColumns` to the left, the others to the right.
[[nodiscard]] std::string formatTable(const std::vector<TableRow> &rows, std::size_t textColumns);

/// A number for people to read, such as "12,345.6".
[[nodiscard]] std::string formatNumber(double number, int decimals = 0);

} // namespace laneway
