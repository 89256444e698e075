#pragma once

#include "ops/operations/carrier.h"

namespace laneway {

/// Pushes what is left of the batch in a redrive's plan, and lists the letters that are `damaged`.
QCoro::Task<Result<std::string>> carryRedrive(const Step &step);

/// Pushes the message that the preview of a push or resend staged, and says if it was a
/// `duplicate`.
QCoro::Task<Result<std::string>> carryStaged(const Step &step);

} // namespace laneway
