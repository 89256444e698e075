#pragma once

#include "model/uuid.h"

namespace laneway {

/// A new version 7 UUID, greater than the last one made on this thread.
[[nodiscard]] Uuid mintId();

} // namespace laneway
