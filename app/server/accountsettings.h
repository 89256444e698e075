#pragma once

#include "gateway/accounts/options.h"
#include "server/settingstable.h"

namespace laneway {

/// The gateway's settings for signing in, bound to the fields of `options`.
[[nodiscard]] std::vector<Setting> accountSettings(gateway::AccountOptions &options);

/// Refuses settings that contradict each other or lack their other half.
Result<> checkAccountOptions(const gateway::AccountOptions &options);

} // namespace laneway
