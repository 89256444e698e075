#pragma once

#include "model/json.h"
#include "model/message.h"

#include <span>
#include <string>
#include <string_view>

namespace laneway {

/// Writes messages as the lines of a file that an import reads back with every payload's bytes.
class ExportWriter
{
public:
    enum class Format { Ndjson, Csv };

    /// `columns` names the facts that each message has beside its own, and must outlive this.
    ExportWriter(Format format, std::span<const std::string_view> columns);

    /// `facts` is an object with a member for each of those columns.
    void add(JsonValue facts, const Message &message);
    /// What was written since the last call.
    [[nodiscard]] std::string take();

private:
    void addLine(JsonValue facts, const Message &message, JsonValue envelope);
    void addRow(JsonValue facts, const Message &message, JsonValue envelope);

    Format m_format;
    std::span<const std::string_view> m_columns;
    std::string m_text;
};

} // namespace laneway
