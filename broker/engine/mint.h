#pragma once

#include "model/uuid.h"

namespace laneway {

/// A new version 7 UUID, greater than the last one made on this thread.
[[nodiscard]] Uuid mintId();
/// The same, with the time of the last one: it spares the items of one request the clock.
[[nodiscard]] Uuid mintNextId();

} // namespace laneway
