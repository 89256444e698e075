#include "api/routes.h"

namespace laneway {

void addOperationRoutes(Routes &routes);

void addOpsRoutes(Routes &routes)
{
    addOperationRoutes(routes);
}

} // namespace laneway
