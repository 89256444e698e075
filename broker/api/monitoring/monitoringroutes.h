#pragma once

#include "api/router.h"

namespace laneway {

/// The reports under /api/v1/status and /api/v1/analytics.
void addAnalyticsRoutes(Routes &routes);
void addMetricsRoutes(Routes &routes);
/// Pop maintenance, and the small routes that Queen's tools call.
void addSystemRoutes(Routes &routes);
void addSpoolRoutes(Routes &routes);

/// The `enabled` of a request that sets a maintenance switch.
[[nodiscard]] Result<bool> readEnabled(const Call &call);

} // namespace laneway
