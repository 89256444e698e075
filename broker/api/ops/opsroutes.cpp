#include "api/routes.h"

namespace laneway {

void addDemoRoutes(Routes &routes);
void addOperationRoutes(Routes &routes);
void addCellRoutes(Routes &routes);
void addSurveyRoutes(Routes &routes);

void addOpsRoutes(Routes &routes)
{
    addDemoRoutes(routes);
    addOperationRoutes(routes);
    addCellRoutes(routes);
    addSurveyRoutes(routes);
}

} // namespace laneway
