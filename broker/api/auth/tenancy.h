#pragma once

// Who a gateway says is calling, and what such a caller is kept from. See docs/tenancy.md.

#include "api/router.h"

namespace laneway {

/// Whether the request has any header that only a gateway may send.
[[nodiscard]] bool claimsGateway(const Request &request);

/// Checks a gateway's secret, and gives the call the tenant and caller that it names.
[[nodiscard]] Result<> adoptGatewayCaller(Call &call, std::string_view secret);

/// Whether the caller may see and change what all tenants of the cell share.
[[nodiscard]] bool seesCell(const Call &call);
/// Whether only those who see the cell may call it.
[[nodiscard]] bool isCellRoute(const Route &route);
[[nodiscard]] Error operatorOnly();

/// A JSON object of checked inputs, with the member that laneway.sees_cell() looks for.
[[nodiscard]] std::string withScope(const Call &call, std::string inputs);

/// What a caller is told of a failure on the cell's side, whose own words name hosts and folders.
[[nodiscard]] std::string_view failureText(const Call &call, std::string_view text);
/// The same for one item of a reply, unless the error is the caller's own.
[[nodiscard]] std::string_view failureText(const Call &call, const Error &error);

/// Applies failureText() to a 5xx, and tells a gateway which tenant was served.
void finishForTenant(const Call &call, Reply &reply);

} // namespace laneway
