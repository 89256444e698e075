#include "api/state/stateroutes.h"

#include "api/routes.h"

namespace laneway {

void addStateRoutes(Routes &routes)
{
    addKvRoutes(routes);
    addSwitchRoutes(routes);
    addStreamRoutes(routes);
    addCycleRoutes(routes);
}

} // namespace laneway
