#pragma once

#include <string_view>

namespace laneway {

/// Takes a time that does not depend on where the two differ. An empty secret matches nothing.
[[nodiscard]] bool isSameSecret(std::string_view given, std::string_view secret);

} // namespace laneway
