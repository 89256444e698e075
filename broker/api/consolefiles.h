#pragma once

#include "http/reply.h"

namespace laneway {

/// Answers a request for one of the web console's files, such as "index.html".
[[nodiscard]] Reply serveConsoleFile(const Request &request, std::string_view name);

} // namespace laneway
