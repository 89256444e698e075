#pragma once

#include "engine/engine.h"

namespace laneway {

/// One step of an operation, which this broker has claimed.
struct Step {
    Engine &engine;
    Pool &pool;
    Uuid tenant;
    Uuid id;
    /// How many steps came before.
    std::int64_t number = 0;
    /// The operation's, as JSON objects.
    std::string request;
    std::string plan;
};

/// Does the part of a step that SQL cannot, such as pushing messages, and gives a JSON object to
/// merge into the plan. After a crash the step is carried again, so its pushes must spend the rows
/// that they come from.
using Carrier = QCoro::Task<Result<std::string>> (*)(const Step &);

/// Null for an action whose steps are SQL alone.
[[nodiscard]] Carrier carrierOf(std::string_view action);

} // namespace laneway
