#pragma once

#include "store/commit.h"
#include "store/keyring.h"

namespace laneway {

// These encrypt with the installed key, and leave alone what is encrypted already. `queue` is only
// for the error that there is no key, and may be empty.

Result<> encrypt(SegmentPtr &segment, std::string_view queue);
Result<> encrypt(std::vector<SegmentPtr> &segments, std::vector<DelayedMessage> &delayed,
                 std::string_view queue);

} // namespace laneway
