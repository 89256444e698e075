#pragma once

#include "api/input.h"

namespace laneway {

/// Whose state a streams request is about.
struct StateOwner {
    Uuid query;
    Uuid partition;

    static StateOwner read(Fields &fields);
};

/// A name that must be there and not empty. Clients match the words of that refusal.
std::string_view readRequiredName(Fields &fields, std::string_view field);
Uuid readRequiredId(Fields &fields, std::string_view field);

/// A key of stream state, or a prefix of one; `field` is its word in a fault.
std::string_view readStateKey(Fields &fields, JsonValue key, std::string_view field);

} // namespace laneway
