#include "api/routes.h"

namespace laneway {

void addDemoRoutes(Routes &routes);
void addOperationRoutes(Routes &routes);

void addOpsRoutes(Routes &routes)
{
    addDemoRoutes(routes);
    addOperationRoutes(routes);
}

} // namespace laneway
