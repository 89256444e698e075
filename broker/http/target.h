#pragma once

#include "http/request.h"

#include <string_view>

namespace laneway {

/// Fills the request's path and query from a request target that starts with '/'. Every target has
/// a meaning, because some SDKs put names in it without escaping them.
void decodeTarget(std::string_view target, Request &request);

} // namespace laneway
