#pragma once

#include "http/httpserver.h"
#include "http/requesthead.h"

/// Which callers the adapter serves, by their address and by what their browser says of them.
namespace laneway::admission {

/// The reply to a request that is not for the handler: a refusal, or that to a CORS preflight.
[[nodiscard]] std::optional<Reply> ownAnswer(const Request &request, const HttpOptions &options);

/// Lets a page of a listed origin read the reply to `head`.
void addCorsHeaders(Reply &reply, const RequestHead &head, const HttpOptions &options);

} // namespace laneway::admission
