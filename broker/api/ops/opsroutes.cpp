#include "api/routes.h"

namespace laneway {

void addOpsRoutes(Routes & /*routes*/) {}

} // namespace laneway
