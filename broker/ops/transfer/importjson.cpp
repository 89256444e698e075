// Imports of JSON: one value a line, values laid out over several lines, or an array.

#include "model/json.h"
#include "model/jsonwriter.h"
#include "model/text.h"
#include "ops/transfer/importfile.h"

#include <algorithm>

namespace laneway {
namespace {

/// The text of what should be one value.
struct Piece {
    int line = 0;
    std::string_view text;
};

using Pieces = std::vector<Piece>;

/// Counts the lines up to places in a text, which are asked for in order.
class LineCounter
{
public:
    explicit LineCounter(std::string_view text) : m_at(text.data()) {}

    int lineOf(std::string_view part)
    {
        for (; m_at < part.data(); ++m_at)
            m_line += int(*m_at == '\n' || (*m_at == '\r' && m_at[1] != '\n'));
        return m_line;
    }

private:
    const char *m_at;
    int m_line = 1;
};

std::string_view firstLine(std::string_view text)
{
    return text.substr(0, text.find_first_of("\r\n"));
}

Pieces splitLines(std::string_view text, LineCounter &lines)
{
    Pieces pieces;
    for (text = trimmed(text); !text.empty() && pieces.size() <= ImportFile::mostMessages;) {
        std::string_view line = firstLine(text);
        text = trimmed(text.substr(line.size()));
        // As in the lines of an array that lost its brackets.
        if (line = trimmed(line); line.ends_with("},"))
            line.remove_suffix(1);
        pieces.push_back({lines.lineOf(line), line});
    }
    return pieces;
}

/// The length of the value that `text` begins with, going by quotes and brackets alone, so that a
/// fault inside one value spoils no other.
std::size_t valueLength(std::string_view text)
{
    int depth = 0;
    bool isInString = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char byte = text[at];
        if (isInString) {
            at += std::size_t(byte == '\\');
            isInString = byte != '"' && byte != '\n';
        } else if (byte == '"') {
            isInString = true;
        } else if (byte == '{' || byte == '[') {
            ++depth;
        } else if ((byte == '}' || byte == ']') && --depth <= 0) {
            return at + 1;
        } else if (byte == ',' && depth == 0) {
            return at;
        }
    }
    return text.size();
}

Pieces splitValues(std::string_view text, LineCounter &lines)
{
    Pieces pieces;
    while (pieces.size() <= ImportFile::mostMessages) {
        text.remove_prefix(std::min(text.find_first_not_of(", \t\r\n"), text.size()));
        if (text.empty())
            break;
        const std::size_t length = valueLength(text);
        pieces.push_back({lines.lineOf(text), trimmed(text.substr(0, length))});
        text.remove_prefix(length);
    }
    return pieces;
}

/// The array that is the whole file, or that is in a push's body or a pop's reply.
std::optional<std::string_view> listIn(std::string_view text)
{
    if (valueLength(text) < text.size())
        return std::nullopt;
    if (text.starts_with('['))
        return text;
    const Result<JsonDocument> document = JsonDocument::parse(text);
    if (!document)
        return std::nullopt;
    for (const char *name : {"items", "messages"}) {
        const JsonValue list = document->root()[name];
        if (!list.isArray() || list.size() == 0)
            continue;
        const JsonValue first = *list.begin();
        if (!first["payload"].isMissing() || !first["transactionId"].isMissing())
            return list.raw();
    }
    return std::nullopt;
}

/// Whether it has a payload and nothing that a message cannot have. An event with a member of its
/// own called `data` or `payload` is not one, and must not lose its other members.
bool describesMessage(JsonValue value)
{
    bool hasPayload = false;
    bool hasAddress = false;
    if (!value.isObject())
        return false;
    for (const JsonValue member : value) {
        const std::optional<ImportField> field = ImportField::named(member.name());
        if (!field)
            return false;
        hasPayload |= field->name == "payload";
        hasAddress |= field->name == "transactionId" || field->name == "partition";
    }
    return hasPayload && (hasAddress || value["data"].isMissing());
}

Result<std::string> membersOf(JsonValue message)
{
    if (!message.isObject())
        return Error::invalid("this is not an object with a payload, as the first message is");
    JsonWriter json;
    // An export gives a payload that has line breaks a second time, exactly.
    const JsonValue exact = message["payloadText"];
    if (exact.isString()) {
        const Result<JsonDocument> payload = JsonDocument::parse(exact.text());
        if (!payload)
            return Error::invalid("payloadText is not JSON: " + payload.error().message);
        if (minified(exact.text()) == minified(message["payload"].raw()))
            json.field("payload", RawJson{payload->root().raw()});
    }
    const bool hasPayload = json.size() > 0;
    for (const JsonValue member : message) {
        const std::optional<ImportField> field = ImportField::named(member.name());
        if (!field)
            return Error::invalid("a message has no member `" + clipped(member.name(), 40) + "`");
        if (hasPayload && field->name == "payload")
            continue;
        const bool isNumberAsName =
            field->kind == ImportField::Kind::Text && member.type() == JsonValue::Type::Number;
        if (isNumberAsName)
            json.field(field->name, member.raw());
        else if (field->kind != ImportField::Kind::Ignored)
            json.field(field->name, RawJson{member.raw()});
    }
    return json.take();
}

} // namespace

ImportFile readJsonImport(std::string_view text)
{
    ImportFile file{.format = "json"};
    LineCounter lines(text);
    text = trimmed(text);
    const std::string_view opening = trimmed(firstLine(text));
    const std::string_view second = firstLine(trimmed(text.substr(opening.size())));

    Pieces pieces;
    bool isCutShort = false;
    // A first line that lacks its closing brace must not swallow the lines after it.
    const bool hasValueALine =
        opening.size() > 1 && opening.starts_with('{') && second.starts_with('{');
    if (const auto list = hasValueALine ? std::nullopt : listIn(text)) {
        isCutShort = !list->ends_with(']');
        pieces = splitValues(list->substr(1, list->size() - (isCutShort ? 1 : 2)), lines);
    } else if (hasValueALine || JsonDocument::parse(opening)) {
        file.format = "ndjson";
        pieces = splitLines(text, lines);
    } else {
        pieces = splitValues(text, lines);
    }

    std::optional<bool> holdsMessages;
    for (const Piece &piece : pieces) {
        const Result<JsonDocument> document = JsonDocument::parse(piece.text);
        if (!document) {
            file.entries.push_back(
                {piece.line, Error::invalid("this is not JSON: " + document.error().message)});
            continue;
        }
        if (!holdsMessages)
            holdsMessages = describesMessage(document->root());
        file.entries.push_back(
            {piece.line, *holdsMessages ? membersOf(document->root())
                                        : "\"payload\":" + std::string(document->root().raw())});
    }
    if (isCutShort) {
        file.entries.push_back({lines.lineOf(text.substr(text.size() - 1)),
                                Error::invalid("the array is never closed; is the file whole?")});
    }
    file.reading = holdsMessages.value_or(false)
                       ? "Each entry is a message with its payload."
                       : "Each entry as a whole is a payload, for the partition Default.";
    return file;
}

} // namespace laneway
