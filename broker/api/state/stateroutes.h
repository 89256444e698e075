#pragma once

#include "api/router.h"

namespace laneway {

void addKvRoutes(Routes &routes);
void addSwitchRoutes(Routes &routes);
void addStreamRoutes(Routes &routes);
void addCycleRoutes(Routes &routes);

} // namespace laneway
