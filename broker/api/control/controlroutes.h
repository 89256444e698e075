#pragma once

#include "api/router.h"

namespace laneway {

/// The part of addControlRoutes() that acts on a whole group.
void addSettingsRoutes(Routes &routes);

} // namespace laneway
