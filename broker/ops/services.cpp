#include "ops/demoswitch.h"
#include "ops/operations/runner.h"
#include "ops/ops.h"

namespace laneway {

void Ops::addServices()
{
    add<DemoSwitch>();
    add<OperationRunner>();
}

} // namespace laneway
