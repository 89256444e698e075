#include "ops/operations/runner.h"
#include "ops/ops.h"

namespace laneway {

void Ops::addServices()
{
    add<OperationRunner>();
}

} // namespace laneway
