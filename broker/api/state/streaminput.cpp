#include "api/state/streaminput.h"

#include "api/state/kvops.h"

namespace laneway {
namespace {

/// What fits a PostgreSQL index entry.
constexpr std::size_t stateKeyBytes = 2048;

} // namespace

Uuid readRequiredId(Fields &fields, std::string_view field)
{
    const std::optional<Uuid> id = Uuid::parse(readRequiredName(fields, field));
    if (!id)
        fields.refuse(field, "must be a UUID");
    return id.value_or(Uuid());
}

StateOwner StateOwner::read(Fields &fields)
{
    return {readRequiredId(fields, "query_id"), readRequiredId(fields, "partition_id")};
}

std::string_view readRequiredName(Fields &fields, std::string_view field)
{
    const std::string_view name = fields.name(field).value_or("");
    if (name.empty())
        fields.input().refuse(std::string(field) + " is required");
    return name;
}

std::string_view readStateKey(Fields &fields, JsonValue key, std::string_view field)
{
    if (!isStorableText(key))
        fields.refuse(field, "must be a string of Unicode text without NUL");
    else if (key.text().size() > stateKeyBytes)
        fields.refuse(field, "exceeds the " + std::to_string(stateKeyBytes) + "-byte limit");
    return key.text();
}

} // namespace laneway
