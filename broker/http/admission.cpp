#include "http/admission.h"

#include "http/browserguard.h"
#include "model/text.h"

#include <algorithm>

namespace laneway::admission {
namespace {

bool isListed(std::optional<std::string_view> origin, const HttpOptions &options)
{
    return origin && std::ranges::any_of(options.corsOrigins, [&origin](std::string_view listed) {
               return listed == "*" || equalsIgnoringCase(listed, *origin);
           });
}

Reply preflightAnswer(const Request &request)
{
    Reply reply = Reply::noContent();
    reply.headers = {{"Access-Control-Allow-Methods", "GET, HEAD, POST, PUT, PATCH, DELETE"},
                     {"Access-Control-Max-Age", "600"},
                     {"Vary", "Access-Control-Request-Headers"}};
    // A wildcard here would not cover Authorization.
    if (const auto names = request.header("access-control-request-headers"))
        reply.headers.emplace_back("Access-Control-Allow-Headers", *names);
    if (request.header("access-control-request-private-network"))
        reply.headers.emplace_back("Access-Control-Allow-Private-Network", "true");
    return reply;
}

} // namespace

std::optional<Reply> ownAnswer(const Request &request, const HttpOptions &options)
{
    if (options.isLocalPeer && !options.isLocalPeer(request.peerAddress))
        return Reply::failure(403, "this broker serves only its own machine and its containers");
    const bool isLocal = options.address.isLoopback() || options.isLocalPeer;
    const bool isInvited = isListed(request.header("origin"), options);
    if (const auto objection = browserObjection(request, isLocal, options.allowedHosts, isInvited))
        return Reply::failure(403, *objection);
    if (isInvited && request.method == "OPTIONS" && request.header("access-control-request-method"))
        return preflightAnswer(request);
    return std::nullopt;
}

void addCorsHeaders(Reply &reply, const RequestHead &head, const HttpOptions &options)
{
    if (options.corsOrigins.empty())
        return;
    // Also without an origin, or a cache would serve that reply to a page.
    reply.headers.emplace_back("Vary", "Origin");
    const Request request{.headers = head.headers()};
    if (const auto origin = request.header("origin"); isListed(origin, options)) {
        reply.headers.emplace_back("Access-Control-Allow-Origin", *origin);
        reply.headers.emplace_back("Access-Control-Expose-Headers",
                                   "Retry-After, WWW-Authenticate, Content-Disposition");
    }
}

} // namespace laneway::admission
