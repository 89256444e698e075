#include "desktop/payloadlines.h"

#include "model/json.h"

#include <algorithm>

namespace laneway {
namespace {

using Kind = PayloadLine::Kind;

constexpr int narrowestValue = 8;

class Layout
{
public:
    Layout(const QString &text, int columns)
        : m_text(text), m_size(int(text.size())), m_columns(std::max(columns, 2 * narrowestValue))
    {
    }

    std::vector<PayloadLine> ofText()
    {
        for (int begin = 0; begin < m_size;) {
            const int found = int(m_text.indexOf('\n', begin));
            const int end = found < 0 ? m_size : found;
            add({.valueBegin = begin, .valueSize = end - begin});
            begin = end + 1;
        }
        return std::move(m_lines);
    }

    /// The text must be valid JSON.
    std::vector<PayloadLine> ofJson()
    {
        PayloadLine line;
        for (int at = skipSpace(0); at < m_size; at = skipSpace(at)) {
            const QChar first = m_text[at];
            if (first == ',') {
                m_lines.back().hasComma = true;
                ++at;
                continue;
            }
            const int end = endOfToken(at);
            if (const int next = skipSpace(end); next < m_size && m_text[next] == ':') {
                line.keyBegin = at;
                line.keySize = end - at;
                at = next + 1;
                continue;
            }
            line.valueBegin = at;
            line.valueSize = end - at;
            addValue(std::exchange(line, {}), first);
            at = end;
        }
        return std::move(m_lines);
    }

private:
    static bool opens(QChar c) { return c == '{' || c == '['; }
    static bool closes(QChar c) { return c == '}' || c == ']'; }

    [[nodiscard]] int skipSpace(int at) const
    {
        while (at < m_size && (m_text[at].unicode() <= ' ' || m_text[at] == QChar::ByteOrderMark))
            ++at;
        return at;
    }

    /// An empty object or array written without spaces is one token.
    [[nodiscard]] int endOfToken(int at) const
    {
        const QChar first = m_text[at++];
        if (opens(first))
            return closes(m_text[at]) ? at + 1 : at;
        if (closes(first))
            return at;
        if (first == '"') {
            while (m_text[at] != '"')
                at += m_text[at] == '\\' ? 2 : 1;
            return at + 1;
        }
        while (at < m_size && m_text[at].unicode() > ' ' && m_text[at] != ','
               && !closes(m_text[at]))
            ++at;
        return at;
    }

    void addValue(PayloadLine line, QChar first)
    {
        if (closes(first)) {
            line.kind = Kind::Close;
            m_lines[m_open.back()].close = int(m_lines.size());
            m_open.pop_back();
        } else if (!m_open.empty()) {
            ++m_lines[m_open.back()].children;
        }
        line.indent = quint8(std::min({2 * int(m_open.size()), m_columns / 2, 255}));
        if (opens(first) && line.valueSize == 1) {
            line.kind = Kind::Open;
            m_open.push_back(int(m_lines.size()));
        } else if (first == '"') {
            line.kind = Kind::String;
        } else if (!opens(first) && !closes(first)) {
            line.kind = Kind::Number;
        }
        add(line);
    }

    /// Adds the line, and further ones for what does not fit.
    void add(PayloadLine line)
    {
        const int end = line.valueBegin + line.valueSize;
        const int hanging = line.kind == Kind::Text ? 0 : std::min(line.indent + 2, 255);
        do {
            // A column is left for a comma, and two for the colon after a key.
            const int room = m_columns - line.indent - 1 - (line.keySize ? line.keySize + 2 : 0);
            const int rest = end - line.valueBegin;
            const bool fitsBelow = line.keySize && line.kind != Kind::Open
                                   && (rest < m_columns - hanging || room < narrowestValue);
            if (rest > room && fitsBelow)
                line.valueSize = 0;
            else
                line.valueSize = std::min(rest, std::max(room, narrowestValue));
            if (line.valueSize < rest && m_text[line.valueBegin + line.valueSize].isLowSurrogate())
                ++line.valueSize;
            m_lines.push_back(line);
            line = {.valueBegin = line.valueBegin + line.valueSize,
                    .indent = quint8(hanging),
                    .kind = line.kind};
        } while (line.valueBegin < end);
    }

    const QString &m_text;
    int m_size;
    int m_columns;
    std::vector<PayloadLine> m_lines;
    /// The lines of the objects and arrays not yet closed.
    std::vector<int> m_open;
};

} // namespace

QString jsonError(const QString &text)
{
    const QByteArray bytes = text.toUtf8();
    const Result<JsonDocument> parsed =
        JsonDocument::parse({bytes.constData(), std::size_t(bytes.size())});
    return parsed ? QString() : QString::fromStdString(parsed.error().message);
}

std::vector<PayloadLine> layOutPayload(const QString &text, int columns)
{
    Layout layout(text, columns);
    return jsonError(text).isEmpty() ? layout.ofJson() : layout.ofText();
}

} // namespace laneway
