// Imports of tables, as spreadsheets and databases save them.

#include "model/json.h"
#include "model/jsonwriter.h"
#include "model/text.h"
#include "ops/transfer/csv.h"
#include "ops/transfer/importfile.h"

#include <algorithm>
#include <set>

namespace laneway {
namespace {

/// How far down the header may be, below titles and notes.
constexpr std::size_t headerRows = 20;

struct Layout {
    char separator = ',';
    csv::Row header;
    /// Higher for a likelier header: one that names a payload, and else a wider one.
    std::pair<bool, std::ptrdiff_t> likelihood;
};

bool namesPayload(const std::string &title)
{
    const std::optional<ImportField> field = ImportField::named(title);
    return field && field->name == "payload";
}

Layout findHeader(std::string_view text, char separator)
{
    Layout best{.separator = separator};
    std::size_t seen = 0;
    csv::read(text, separator, [&](csv::Row &row) {
        if (row.cells.front().starts_with("sep="))
            return true;
        const std::pair likelihood(std::ranges::any_of(row.cells, namesPayload),
                                   std::ssize(row.cells) - std::ranges::count(row.cells, ""));
        // Below a row that could be the header, a wider one is a fault and not a better header.
        if (likelihood > best.likelihood && (likelihood.first || best.likelihood.second < 2))
            best = {separator, std::move(row), likelihood};
        return ++seen < headerRows && !best.likelihood.first;
    });
    return best;
}

Layout findLayout(std::string_view text)
{
    Layout best;
    for (const char separator : {',', ';', '\t', '|'}) {
        if (Layout layout = findHeader(text, separator); layout.likelihood > best.likelihood)
            best = std::move(layout);
    }
    return best;
}

class Table
{
public:
    explicit Table(std::vector<std::string> titles) : m_titles(std::move(titles))
    {
        bool hasAddress = false;
        for (const std::string &title : m_titles) {
            const std::optional<ImportField> &field =
                m_fields.emplace_back(ImportField::named(title));
            hasAddress |= field && (field->name == "partition" || field->name == "transactionId");
            if (!title.empty() && !field)
                m_others += (m_others.empty() ? "" : ", ") + clipped(title, 40);
        }
        // Among columns that are all its own, a table's `data` or `payload` is just one more.
        m_hasPayloadColumn =
            (hasAddress || m_others.empty()) && std::ranges::any_of(m_titles, namesPayload);
    }

    [[nodiscard]] std::string reading() const
    {
        if (!m_hasPayloadColumn)
            return "each row as a whole becomes a payload, an object of strings.";
        return "each row is a message with its payload."
               + (m_others.empty() ? "" : " Left out: " + clipped(m_others, 200) + '.');
    }

    [[nodiscard]] Result<std::string> membersOf(std::vector<std::string> &cells) const
    {
        for (std::size_t column = 0; column < cells.size(); ++column) {
            if (!cells[column].empty() && (column >= m_titles.size() || m_titles[column].empty())) {
                return Error::invalid("cell " + std::to_string(column + 1)
                                      + " is under no column's name; put quotes around a cell that "
                                        "holds the separator");
            }
        }
        cells.resize(m_titles.size());

        JsonWriter json;
        for (std::size_t column = 0; column < cells.size(); ++column) {
            const std::optional<ImportField> &field = m_fields[column];
            const std::string &cell = cells[column];
            if (!field || cell.empty() || !isUsed(*field))
                continue;
            if (field->kind == ImportField::Kind::Text) {
                json.field(field->name, csv::unguarded(cell));
                continue;
            }
            const Result<JsonDocument> value = JsonDocument::parse(cell);
            if (!value) {
                return Error::invalid(std::string(field->name)
                                      + " is not JSON: " + value.error().message);
            }
            json.field(field->name, RawJson{value->root().raw()});
        }
        if (!m_hasPayloadColumn)
            json.field("payload", RawJson{asObject(cells)});
        return json.take();
    }

private:
    [[nodiscard]] bool isUsed(const ImportField &field) const
    {
        if (m_hasPayloadColumn)
            return field.kind != ImportField::Kind::Ignored;
        return field.name == "partition" || field.name == "transactionId";
    }

    /// Cells stay strings: 007 and 1,234 are numbers only to someone who knows the table.
    [[nodiscard]] std::string asObject(const std::vector<std::string> &cells) const
    {
        std::string object = "{";
        for (std::size_t column = 0; column < cells.size(); ++column) {
            if (m_titles[column].empty())
                continue;
            object += object.size() > 1 ? "," : "";
            object += JsonWriter().value(m_titles[column]).take() + ':'
                      + JsonWriter().value(cells[column]).take();
        }
        return object + '}';
    }

    std::vector<std::string> m_titles;
    std::vector<std::optional<ImportField>> m_fields;
    /// The names of the columns that a message does not have.
    std::string m_others;
    bool m_hasPayloadColumn = false;
};

} // namespace

Result<ImportFile> readCsvImport(std::string_view text)
{
    const Layout layout = findLayout(text);
    const std::string headerLine = "line " + std::to_string(layout.header.line);
    std::set<std::string_view> titles;
    for (const std::string &title : layout.header.cells) {
        if (!title.empty() && !titles.insert(title).second)
            return Error::invalid(headerLine + " names two columns `" + clipped(title, 40) + "`");
        if (JsonDocument::parse(title)) {
            return Error::invalid(headerLine + " should name the columns, but holds the value `"
                                  + clipped(title, 40)
                                  + "`; add a header such as partition,transactionId,payload");
        }
    }

    const Table table(layout.header.cells);
    ImportFile file{.format = "csv"};
    file.reading = "The columns are named on " + headerLine + "; " + table.reading();
    const std::optional<int> unclosed = csv::read(text, layout.separator, [&](csv::Row &row) {
        if (row.line > layout.header.line && row.cells != layout.header.cells)
            file.entries.push_back({row.line, table.membersOf(row.cells)});
        return file.entries.size() <= ImportFile::mostMessages;
    });
    if (unclosed) {
        file.entries.push_back(
            {*unclosed, Error::invalid("a quote is never closed, so the rest cannot be read")});
    }
    return file;
}

} // namespace laneway
