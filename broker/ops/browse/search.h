#pragma once

#include "ops/report.h"

namespace laneway {

/// One call of the search for a name or an id, as the API's reply. `after` is the `next` of the
/// call before, or empty. It answers as soon as it has found something.
Report search(TenantAccess access, std::string text, std::string after);

} // namespace laneway
