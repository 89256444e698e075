#include "ops/ops.h"

namespace laneway {

void Ops::addServices() {}

} // namespace laneway
