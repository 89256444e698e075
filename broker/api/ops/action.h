#pragma once

#include "api/ops/opsinput.h"

namespace laneway {

/// A preview that is being made. Its row is stored already, so it can be given items.
struct Draft {
    Uuid id;
    /// The request as it was sent.
    JsonValue body;
    /// Its inputs, checked, as a JSON object.
    std::string request;
};

/// Does the part of a preview that SQL cannot, and gives the JSON object that its plan starts as.
using Prepare = QCoro::Task<Result<std::string>> (*)(const Call &, const Draft &);

/// Something that an operator previews and then applies. The rest of it is SQL functions named
/// after it, which sql/functions/ops_operations.sql describes.
struct Action {
    std::string_view name;
    ParameterList inputs;
    Prepare prepare = nullptr;
};

using Actions = std::vector<Action>;

/// The action that a request's `action` names, with that among its inputs.
[[nodiscard]] Result<const Action *> findAction(JsonValue request);

} // namespace laneway
