#pragma once

#include "api/router.h"

namespace laneway {

/// The table of every route, with its access level.
[[nodiscard]] Routes allRoutes();

/// Each adds the routes of one resource.
void addStatusRoutes(Routes &routes);
/// The web console's page and files.
void addConsoleRoutes(Routes &routes);
void addPushRoutes(Routes &routes);
void addPopRoutes(Routes &routes);
void addAckRoutes(Routes &routes);
void addTransactionRoutes(Routes &routes);
void addConfigureRoutes(Routes &routes);
/// Queues, groups, messages, dead letters and traces.
void addAdminRoutes(Routes &routes);
/// Pauses, a group's settings, and holds.
void addControlRoutes(Routes &routes);
void addTimerRoutes(Routes &routes);
/// Key/value, streams and their switches.
void addStateRoutes(Routes &routes);
/// Everything under /api/v1/ops.
void addOpsRoutes(Routes &routes);
void addOpenApiRoutes(Routes &routes);

} // namespace laneway
