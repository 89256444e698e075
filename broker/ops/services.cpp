#include "ops/demoswitch.h"
#include "ops/encryption/rotation.h"
#include "ops/operations/runner.h"
#include "ops/ops.h"
#include "ops/quotas.h"
#include "ops/sharedreports.h"
#include "ops/spool/spool.h"
#include "ops/survey/survey.h"

namespace laneway {

void Ops::addServices()
{
    add<Spool>();
    add<KeyRotation>();
    add<DemoSwitch>();
    add<Quotas>();
    add<OperationRunner>();
    add<Survey>();
    add<SharedReports>();
}

} // namespace laneway
