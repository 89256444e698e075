#include "api/routes.h"

namespace laneway {

void addCallerRoutes(Routes &routes);
void addCellRoutes(Routes &routes);
void addDemoRoutes(Routes &routes);
void addLetterRoutes(Routes &routes);
void addListRoutes(Routes &routes);
void addMessageRoutes(Routes &routes);
void addOperationRoutes(Routes &routes);
void addSurveyRoutes(Routes &routes);
void addExportRoutes(Routes &routes);
void addImportRoutes(Routes &routes);

void addOpsRoutes(Routes &routes)
{
    addCallerRoutes(routes);
    addCellRoutes(routes);
    addDemoRoutes(routes);
    addLetterRoutes(routes);
    addListRoutes(routes);
    addMessageRoutes(routes);
    addOperationRoutes(routes);
    addSurveyRoutes(routes);
    addExportRoutes(routes);
    addImportRoutes(routes);
}

} // namespace laneway
