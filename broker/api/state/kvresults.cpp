#include "api/state/kvresults.h"

namespace laneway {

void writeKvResult(JsonWriter &json, const KvOp &op, JsonValue outcome)
{
    json.field("op", op.name);
    if (op.writes()) {
        const bool isApplied = outcome["reason"].isAbsent();
        const bool isEchoed = isApplied && op.kind == KvOp::Kind::Put;
        json.field("applied", isApplied)
            .field("key", op.key)
            .field("value", RawJson{isEchoed ? *op.value : outcome["value"].raw()})
            .field("version", outcome["version"].toInteger());
        if (!isApplied)
            json.field("reason", outcome["reason"].text());
        return;
    }

    if (op.kind == KvOp::Kind::Get) {
        const bool isFound = outcome.size() > 0;
        json.field("found", isFound);
        if (!isFound)
            json.field("key", op.key);
    }
    for (const JsonValue member : outcome)
        json.field(member.name(), RawJson{minified(member.raw())});
}

void writeLostPrecondition(JsonWriter &json, JsonValue lost, std::size_t firstIndex)
{
    const JsonValue outcome = lost["outcome"];
    json.field("ok", false)
        .field("failedIndex", std::int64_t(firstIndex) + lost["lost"].toInteger().value_or(0))
        .field("kvReason", outcome["reason"].text())
        .field("version", outcome["version"].toInteger())
        .field("value", RawJson{outcome["value"].raw()});
}

} // namespace laneway
