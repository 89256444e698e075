#include "api/admin/adminroutes.h"

#include "api/routes.h"

namespace laneway {

void addAdminRoutes(Routes &routes)
{
    addQueueRoutes(routes);
    addGroupRoutes(routes);
    addBrowseRoutes(routes);
    addDeadLetterRoutes(routes);
    addTraceRoutes(routes);
}

} // namespace laneway
