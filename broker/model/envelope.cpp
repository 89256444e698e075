#include "model/envelope.h"

#include "model/json.h"
#include "model/jsonwriter.h"

#include <algorithm>

namespace laneway {

Envelope Envelope::read(std::string_view json)
{
    if (json.empty())
        return {};
    const Result<JsonDocument> document = JsonDocument::parse(json);
    if (!document)
        return {};
    const JsonValue root = document->root();
    const auto number = [root](std::string_view name) {
        return int(root[name].toInteger().value_or(0));
    };
    return {root["headers"].raw(), number("ttlSeconds"),
            std::clamp(number("priority"), 0, highestPriority), number("redrives")};
}

std::string withRedriveCounted(std::string_view envelope)
{
    JsonWriter json;
    json.beginObject();
    if (const Result<JsonDocument> document = JsonDocument::parse(envelope)) {
        for (const JsonValue member : document->root()) {
            if (member.name() != "redrives")
                json.field(member.name(), RawJson{member.raw()});
        }
    }
    return json.field("redrives", Envelope::read(envelope).redrives + 1).endObject().take();
}

} // namespace laneway
