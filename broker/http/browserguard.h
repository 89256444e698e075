#pragma once

#include "http/request.h"

#include <optional>
#include <span>
#include <string>

namespace laneway {

/// Why a request gets 403, if a web page of another site could have sent it.
///
/// Any page can send requests to a broker that its browser reaches, and a pop is a GET. So the API
/// refuses what a browser marks as foreign. A page can also point its own DNS name at loopback,
/// which only Host gives away, so a loopback listener refuses a foreign Host on every path.
///
/// Reads only Origin, Sec-Fetch-Site and Host: clients that are no browser send other marks.
/// `isInvited` says that its Origin is one that may use the API.
[[nodiscard]] std::optional<std::string> browserObjection(const Request &request,
                                                          bool listensOnLoopback,
                                                          std::span<const std::string> allowedHosts,
                                                          bool isInvited = false);

} // namespace laneway
