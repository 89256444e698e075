#pragma once

#include "server/settings.h"

namespace laneway {

/// Installs the keys that the settings give. A local cell adds those of its own key file, which
/// is made if need be.
Result<> installKeys(const Settings &settings, bool runsLocalCell);

} // namespace laneway
