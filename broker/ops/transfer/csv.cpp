#include "ops/transfer/csv.h"

#include <algorithm>
#include <csv.h>

namespace laneway::csv {
namespace {

bool looksLikeFormula(std::string_view text)
{
    const std::size_t first = text.find_first_not_of("' ");
    return first != std::string_view::npos
           && std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos;
}

class Reader
{
public:
    Reader(char separator, const std::function<bool(Row &)> &take) : m_take(take)
    {
        csv_init(&m_parser, CSV_REPALL_NL);
        csv_set_delim(&m_parser, static_cast<unsigned char>(separator));
        // The default grows a cell's buffer by 128 bytes at a time.
        csv_set_blk_size(&m_parser, std::size_t(1) << 20);
    }
    ~Reader() { csv_free(&m_parser); }
    Reader(const Reader &) = delete;
    Reader &operator=(const Reader &) = delete;

    std::optional<int> read(std::string_view text)
    {
        // A line at a time, because libcsv does not count them.
        while (!text.empty() && m_wantsMore) {
            std::size_t end = std::min(text.find_first_of("\r\n"), text.size() - 1) + 1;
            if (text.substr(end - 1).starts_with("\r\n"))
                ++end;
            ++m_line;
            if (m_row.line == 0)
                m_row.line = m_line;
            csv_parse(&m_parser, text.data(), end, onCell, onRow, this);
            text.remove_prefix(end);
        }
        // Strict only now, so that JSON in a cell without quotes around it is let through.
        csv_set_opts(&m_parser, CSV_STRICT | CSV_STRICT_FINI);
        if (m_wantsMore && csv_fini(&m_parser, onCell, onRow, this) != 0)
            return m_row.line;
        return std::nullopt;
    }

private:
    static void onCell(void *bytes, std::size_t size, void *reader)
    {
        std::string &cell = static_cast<Reader *>(reader)->m_row.cells.emplace_back();
        if (size > 0)
            cell.assign(static_cast<const char *>(bytes), size);
    }

    static void onRow(int /*terminator*/, void *reader)
    {
        Reader &self = *static_cast<Reader *>(reader);
        if (self.m_wantsMore && !std::ranges::all_of(self.m_row.cells, &std::string::empty))
            self.m_wantsMore = self.m_take(self.m_row);
        self.m_row = {};
    }

    const std::function<bool(Row &)> &m_take;
    csv_parser m_parser{};
    Row m_row;
    int m_line = 0;
    bool m_wantsMore = true;
};

} // namespace

std::optional<int> read(std::string_view text, char separator,
                        const std::function<bool(Row &)> &take)
{
    return Reader(separator, take).read(text);
}

void writeRow(std::string &out, std::span<const std::string> cells)
{
    for (const std::string &cell : cells) {
        if (&cell != cells.data())
            out += ',';
        // Other programs may split at a semicolon or a tab, and trim spaces.
        if (cell.find_first_of("\",;\t\r\n ") == std::string::npos) {
            out += cell;
            continue;
        }
        const std::size_t start = out.size();
        const std::size_t size = csv_write(nullptr, 0, cell.data(), cell.size());
        out.resize(start + size);
        csv_write(&out[start], size, cell.data(), cell.size());
    }
    out += "\r\n";
}

std::string guarded(std::string_view text)
{
    return (looksLikeFormula(text) ? "'" : "") + std::string(text);
}

std::string_view unguarded(std::string_view cell)
{
    return cell.starts_with('\'') && looksLikeFormula(cell) ? cell.substr(1) : cell;
}

} // namespace laneway::csv
