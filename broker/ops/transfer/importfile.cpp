#include "ops/transfer/importfile.h"

#include "model/text.h"

#include <QStringDecoder>

#include <algorithm>

namespace laneway {
namespace {

using Kind = ImportField::Kind;

constexpr ImportField usedFields[] = {
    {"payload", Kind::Json}, {"partition", Kind::Text},   {"transactionId", Kind::Text},
    {"headers", Kind::Json}, {"priority", Kind::Json},    {"ttlSeconds", Kind::Json},
    {"traceId", Kind::Text}, {"traceparent", Kind::Text},
};

/// In the form that plainName() gives.
constexpr std::string_view ignoredNames[] = {
    "queue",   "offset",      "messageid",     "createdat",   "id",          "group",
    "error",   "cause",       "deliveries",    "failedat",    "audience",    "producersub",
    "origin",  "partitionid", "consumergroup", "leaseid",     "redrives",    "deliveryattempt",
    "delayms", "deliverat",   "expiresat",     "discardedat", "payloadtext", "worker",
};

std::string plainName(std::string_view spelling)
{
    std::string name;
    for (const char letter : spelling) {
        if (letter != ' ' && letter != '_' && letter != '-')
            name += letter >= 'A' && letter <= 'Z' ? char(letter - 'A' + 'a') : letter;
    }
    return name;
}

Result<std::string> asUtf8(std::string_view bytes)
{
    if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xD0\xCF\x11\xE0"))
        return Error::invalid("this is a workbook or an archive; save its sheet as CSV");
    if (bytes.starts_with("\x1F\x8B"))
        return Error::invalid("this file is compressed with gzip; unpack it first");

    const QByteArrayView view(bytes.data(), qsizetype(bytes.size()));
    const auto marked = QStringConverter::encodingForData(view);
    if (marked && *marked != QStringConverter::Utf8) {
        QStringDecoder decoder(*marked, QStringConverter::Flag::Stateless);
        const QString text = decoder(view);
        if (decoder.hasError())
            return Error::invalid(std::string("the file is not valid ") + decoder.name());
        return text.toStdString();
    }
    if (marked)
        bytes.remove_prefix(byteOrderMark.size());
    for (std::size_t from = 0, line = 1; from < bytes.size(); ++line) {
        const std::string_view text = bytes.substr(from, bytes.find('\n', from) - from);
        if (!isUtf8(text) || text.find('\0') != std::string_view::npos) {
            return Error::invalid("line " + std::to_string(line)
                                  + " is not UTF-8 text; save the file as UTF-8");
        }
        from += text.size() + 1;
    }
    return std::string(bytes);
}

/// Blanks the comments at the top and a Markdown fence around the rest, keeping the lines' numbers.
void blankWrapping(std::string &text)
{
    const auto blankLine = [&](std::size_t from) {
        for (; from < text.size() && text[from] != '\n' && text[from] != '\r'; ++from)
            text[from] = ' ';
        return from;
    };
    for (std::size_t at = 0; (at = text.find_first_not_of(" \t\r\n", at)) != std::string::npos;) {
        const std::string_view rest = std::string_view(text).substr(at);
        if (rest.starts_with("```") && trimmed(rest).ends_with("\n```"))
            blankLine(text.rfind("```"));
        else if (!rest.starts_with("//") && !rest.starts_with("# "))
            break;
        at = blankLine(at);
    }
}

/// A table begins with the names of its columns, or with a title.
bool looksLikeJson(std::string_view text)
{
    const std::string_view start = trimmed(text);
    return start.starts_with('{') || start.starts_with('[');
}

} // namespace

std::optional<ImportField> ImportField::named(std::string_view spelling)
{
    const std::string name = plainName(spelling);
    // A pop calls the payload `data`.
    const std::string_view wanted = name == "data" ? std::string_view("payload") : name;
    for (const ImportField &field : usedFields) {
        if (equalsIgnoringCase(field.name, wanted))
            return field;
    }
    if (std::ranges::find(ignoredNames, wanted) != std::end(ignoredNames))
        return ImportField{};
    return std::nullopt;
}

Result<ImportFile> ImportFile::read(std::string_view bytes)
{
    Result<std::string> text = asUtf8(bytes);
    if (!text)
        return text.error();
    blankWrapping(*text);
    Result<ImportFile> file = looksLikeJson(*text) ? readJsonImport(*text) : readCsvImport(*text);
    if (file && file->entries.empty())
        return Error::invalid("the file holds no messages");
    if (file && file->entries.size() > mostMessages) {
        return Error::invalid("the file exceeds the limit of " + std::to_string(mostMessages)
                              + " messages");
    }
    return file;
}

} // namespace laneway
