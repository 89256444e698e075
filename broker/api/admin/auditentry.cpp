#include "api/admin/auditentry.h"

#include "model/jsonwriter.h"
#include "model/names.h"
#include "model/text.h"

#include <algorithm>

namespace laneway {
namespace {

constexpr std::size_t mostTextBytes = 2000;

/// As PostgreSQL's `text` can hold it. A header's bytes that are not UTF-8 are Latin-1.
std::string storable(std::string_view text)
{
    std::string stored =
        isUtf8(text) ? std::string(text) : QString::fromLatin1(QByteArrayView(text)).toStdString();
    std::ranges::replace(stored, '\0', ' ');
    return clipped(stored, mostTextBytes);
}

} // namespace

std::string auditEntry(const Call &call, const AuditedChange &change)
{
    JsonWriter json;
    json.beginObject().field("tenant", call.tenant).field("actor", storable(call.actor));
    json.field("action", change.action).field("summary", storable(change.summary));
    json.field("queue", change.queue).field("group", change.group);
    if (const std::string_view reason = call.request.header("x-reason").value_or("");
        !reason.empty())
        json.field("reason", storable(reason));
    return json.endObject().take();
}

std::string scopeText(std::optional<std::string_view> group, std::string_view queue,
                      std::optional<std::string_view> partition)
{
    std::string text = group ? groupTitle(*group) + " on " : "";
    if (partition)
        text.append("partition ").append(*partition).append(" of ");
    return text.append(queue);
}

std::string groupTitle(std::string_view group)
{
    return std::string(group == queueModeGroup ? "queue mode" : group);
}

} // namespace laneway
