#include "ops/transfer/exportwriter.h"

#include "model/jsonwriter.h"
#include "model/text.h"
#include "ops/transfer/csv.h"

#include <utility>

namespace laneway {
namespace {

constexpr std::string_view envelopeColumns[] = {"headers", "priority", "ttlSeconds", "traceparent"};

/// JSON that is not a string begins with a bracket, a letter or a number, so it is never a formula.
std::string cellOf(JsonValue value)
{
    if (value.isAbsent())
        return {};
    return value.isString() ? csv::guarded(value.text()) : std::string(value.raw());
}

} // namespace

ExportWriter::ExportWriter(Format format, std::span<const std::string_view> columns)
    : m_format(format), m_columns(columns)
{
    if (format != Format::Csv)
        return;
    std::vector<std::string> titles(columns.begin(), columns.end());
    titles.insert(titles.end(), {"messageId", "transactionId", "traceId"});
    titles.insert(titles.end(), std::begin(envelopeColumns), std::end(envelopeColumns));
    titles.emplace_back("payload");
    // Without the mark, Excel reads the file in a legacy encoding.
    m_text = byteOrderMark;
    csv::writeRow(m_text, titles);
}

void ExportWriter::add(JsonValue facts, const Message &message)
{
    const Result<JsonDocument> envelope =
        JsonDocument::parse(message.envelope.empty() ? "{}" : message.envelope);
    const JsonValue members = envelope ? envelope->root() : JsonValue();
    if (m_format == Format::Csv)
        addRow(facts, message, members);
    else
        addLine(facts, message, members);
}

std::string ExportWriter::take()
{
    return std::exchange(m_text, {});
}

void ExportWriter::addLine(JsonValue facts, const Message &message, JsonValue envelope)
{
    JsonWriter json;
    json.beginObject();
    for (const std::string_view column : m_columns) {
        if (!facts[column].isAbsent())
            json.field(column, RawJson{facts[column].raw()});
    }
    json.field("messageId", message.id).field("transactionId", message.transactionId);
    if (!message.traceId.empty())
        json.field("traceId", message.traceId);
    if (!message.producerSub.empty())
        json.field("producerSub", message.producerSub);
    // The broker chose these names.
    for (const JsonValue member : envelope)
        json.field(member.name(), RawJson{minified(member.raw())});

    if (message.payload.find_first_of("\r\n") == std::string_view::npos) {
        json.field("payload", RawJson{message.payload});
    } else {
        json.field("payload", RawJson{minified(message.payload)})
            .field("payloadText", message.payload);
    }
    m_text.append(json.endObject().take()).push_back('\n');
}

void ExportWriter::addRow(JsonValue facts, const Message &message, JsonValue envelope)
{
    std::vector<std::string> cells;
    for (const std::string_view column : m_columns)
        cells.push_back(cellOf(facts[column]));
    cells.emplace_back(message.id.text());
    cells.push_back(csv::guarded(message.transactionId));
    cells.push_back(csv::guarded(message.traceId));
    for (const std::string_view column : envelopeColumns)
        cells.push_back(cellOf(envelope[column]));
    cells.emplace_back(message.payload);
    csv::writeRow(m_text, cells);
}

} // namespace laneway
