#pragma once

#include "api/state/kvops.h"
#include "model/jsonwriter.h"

namespace laneway {

/// Writes the members of an operation's result, apart from `index`, given its outcome from
/// laneway.apply_kv().
void writeKvResult(JsonWriter &json, const KvOp &op, JsonValue outcome);

/// Writes the members that say which required operation was refused, given what
/// laneway.apply_kv() says was lost. The call's operations are numbered from `firstIndex`.
void writeLostPrecondition(JsonWriter &json, JsonValue lost, std::size_t firstIndex);

} // namespace laneway
