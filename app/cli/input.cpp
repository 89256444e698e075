#include "cli/input.h"

#include "model/text.h"

#include <QFile>
#include <QStringDecoder>

#include <algorithm>

namespace laneway::cli {
namespace {

constexpr std::size_t mostFaultsListed = 10;
constexpr const char *blanks = " \t\r\n";

std::string sourceName(const std::string &path)
{
    return path == "-" ? "standard input" : path;
}

int lineBreaksIn(std::string_view text)
{
    int count = 0;
    for (std::size_t at = 0; at < text.size(); ++at)
        count += int(text[at] == '\n' || (text[at] == '\r' && text.substr(at + 1, 1) != "\n"));
    return count;
}

/// The length of the value that `text` begins with: up to the line break at which its brackets are
/// closed. An object that begins a line where no value can stand begins the next record, so that
/// one line that was cut short spoils no other.
std::size_t recordLength(std::string_view text)
{
    int depth = 0;
    bool isInString = false;
    char last = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char byte = text[at];
        if (byte == '\n' || byte == '\r') {
            const bool awaitsValue = text.front() == '[' || last == '[';
            const std::size_t next = at + (text.substr(at, 2) == "\r\n" ? 2 : 1);
            if (depth <= 0 || isInString || (text.substr(next, 1) == "{" && !awaitsValue))
                return at;
        } else if (isInString) {
            at += std::size_t(byte == '\\' && text.find_first_of("\"\\", at + 1) == at + 1);
            isInString = byte != '"';
        } else if (byte != ' ') {
            isInString = byte == '"';
            depth += int(byte == '{' || byte == '[') - int(byte == '}' || byte == ']');
            last = byte;
        }
    }
    return text.size();
}

} // namespace

std::string readBytes(const std::string &path)
{
    QFile file(QString::fromStdString(path));
    const bool isOpen =
        path == "-" ? file.open(0, QIODevice::ReadOnly) : file.open(QIODevice::ReadOnly);
    const QByteArray bytes = isOpen ? file.readAll() : QByteArray();
    if (!isOpen || file.error() != QFile::NoError) {
        throw Stop{ExitCode::Usage,
                   "cannot read " + sourceName(path) + ": " + file.errorString().toStdString()};
    }
    return bytes.toStdString();
}

std::string readText(const std::string &path)
{
    const std::string bytes = readBytes(path);
    const QByteArrayView view(bytes.data(), qsizetype(bytes.size()));
    QStringDecoder decoder(QStringConverter::encodingForData(view).value_or(QStringConverter::Utf8),
                           QStringConverter::Flag::Stateless);
    const QString text = decoder(view);
    const qsizetype fault =
        decoder.hasError() ? text.indexOf(QChar::ReplacementCharacter) : text.indexOf(QChar::Null);
    if (decoder.hasError() || fault >= 0) {
        Faults faults(path);
        faults.add(lineBreaksIn(text.left(fault).toStdString()) + 1,
                   "this is not UTF-8 text; save the file as UTF-8");
        faults.refuseIfAny();
    }
    return text.toStdString();
}

void Faults::add(int line, const std::string &cause)
{
    m_faults.emplace_back(line, cause);
}

void Faults::refuseIfAny(std::int64_t total) const
{
    if (m_faults.empty())
        return;
    auto listed = m_faults;
    std::ranges::sort(listed);
    listed.resize(std::min(listed.size(), mostFaultsListed));
    for (const auto &[line, cause] : listed) {
        reportFailure(ExitCode::Usage,
                      sourceName(m_path) + ", line " + std::to_string(line) + ": " + cause);
    }
    const std::int64_t rest =
        std::max<std::int64_t>(total, std::ssize(m_faults)) - std::ssize(listed);
    throw Stop{ExitCode::Usage,
               (rest > 0 ? "and " + std::to_string(rest) + " more; " : "") + "nothing has changed"};
}

std::vector<Record> readRecords(std::string_view text, Faults &faults)
{
    std::vector<Record> records;
    int line = 1;
    for (std::size_t start = 0; (start = text.find_first_not_of(blanks)) != std::string::npos;) {
        line += lineBreaksIn(text.substr(0, start));
        text.remove_prefix(start);
        const std::string_view piece = text.substr(0, recordLength(text));
        text.remove_prefix(piece.size());
        if (const Result<Document> value = Document::parse(std::string(trimmed(piece))))
            records.push_back({line, *value});
        else
            faults.add(line, "this is not JSON: " + value.error().message);
        line += lineBreaksIn(piece);
    }
    return records;
}

std::vector<Record> unpacked(const std::vector<Record> &records)
{
    std::vector<Record> elements;
    for (const Record &record : records) {
        if (!record.value->isArray()) {
            elements.push_back(record);
            continue;
        }
        int line = record.line;
        std::string_view rest = record.value->raw();
        for (const Document &element : record.value.children()) {
            const auto gap = std::size_t(element->raw().data() - rest.data());
            line += lineBreaksIn(rest.substr(0, gap));
            rest.remove_prefix(gap);
            elements.push_back({line, element});
        }
    }
    return elements;
}

} // namespace laneway::cli
