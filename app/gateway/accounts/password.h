#pragma once

#include "model/result.h"

#include <string_view>

// Passwords are kept as scrypt hashes in the PHC format: $scrypt$ln=15,r=8,p=3$salt$hash. Hashing
// and checking each take 32 MiB and a good part of a second, so no event loop may call them.

namespace laneway::gateway {

/// Says why this may not be chosen as a password.
Result<> checkNewPassword(std::string_view password);

Result<std::string> hashPassword(std::string_view password);

/// With an empty or unreadable hash it is false, and takes as long as with any other.
[[nodiscard]] bool matchesHash(std::string_view password, std::string_view hash);

} // namespace laneway::gateway
