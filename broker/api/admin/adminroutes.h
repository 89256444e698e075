#pragma once

#include "api/router.h"

namespace laneway {

/// The parts of addAdminRoutes().
void addQueueRoutes(Routes &routes);
void addGroupRoutes(Routes &routes);
void addBrowseRoutes(Routes &routes);
void addDeadLetterRoutes(Routes &routes);
void addTraceRoutes(Routes &routes);

} // namespace laneway
