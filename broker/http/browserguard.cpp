#include "http/browserguard.h"

#include "http/syntax.h"
#include "model/text.h"

namespace laneway {

using namespace syntax;

namespace {

constexpr std::size_t quotedBytes = 100;

std::string_view withoutPort(std::string_view authority)
{
    const std::size_t colon = authority.rfind(':');
    const bool hasPort = colon != std::string_view::npos
                         && std::ranges::all_of(authority.substr(colon + 1), isDigit);
    return hasPort ? authority.substr(0, colon) : authority;
}

bool isLoopbackName(std::string_view name)
{
    if (name.starts_with("127."))
        return std::ranges::all_of(name, [](char c) { return isDigit(c) || c == '.'; });
    if (name.ends_with('.'))
        name.remove_suffix(1);
    // RFC 6761 keeps every name under "localhost" for loopback.
    return name == "[::1]" || equalsIgnoringCase(name.substr(name.rfind('.') + 1), "localhost");
}

/// An entry without a port stands for every port.
bool isListed(std::string_view authority, std::span<const std::string> hosts)
{
    return std::ranges::any_of(hosts, [authority](std::string_view host) {
        return equalsIgnoringCase(host, authority)
               || equalsIgnoringCase(host, withoutPort(authority));
    });
}

bool isOwnOrigin(std::string_view origin, std::string_view host,
                 std::span<const std::string> allowedHosts)
{
    const std::string_view scheme = takeUntil(origin, ':');
    if ((scheme != "http" && scheme != "https") || !origin.starts_with("//"))
        return false;
    origin.remove_prefix(2);
    // A browser leaves the default port out of Origin, while a proxy may put it in Host.
    if (host.ends_with(scheme == "http" ? ":80" : ":443"))
        host = withoutPort(host);
    return equalsIgnoringCase(origin, host) || isListed(origin, allowedHosts);
}

bool isApi(const Request &request)
{
    const auto root = std::ranges::find_if_not(request.path, &std::string::empty);
    return root != request.path.end()
           && (*root == "api" || *root == "streams" || *root == "internal");
}

} // namespace

std::optional<std::string> browserObjection(const Request &request, bool listensOnLoopback,
                                            std::span<const std::string> allowedHosts,
                                            bool isInvited)
{
    const std::string_view host = request.header("host").value_or("");
    if (listensOnLoopback && !host.empty() && !isLoopbackName(withoutPort(host))
        && !isListed(host, allowedHosts) && !isListed("*", allowedHosts)) {
        return "Host '" + clipped(host, quotedBytes)
               + "' is not a name of this loopback listener; add it to the allowed hosts if a "
                 "proxy uses it";
    }
    if (isInvited || !isApi(request))
        return std::nullopt;

    const std::string_view site = request.header("sec-fetch-site").value_or("");
    if (equalsIgnoringCase(site, "cross-site") || equalsIgnoringCase(site, "same-site"))
        return "pages of other sites may not use the API (Sec-Fetch-Site: " + std::string(site)
               + ")";

    const auto origin = request.header("origin");
    if (origin && !isOwnOrigin(*origin, host, allowedHosts)) {
        return "pages of other sites may not use the API (Origin: " + clipped(*origin, quotedBytes)
               + ")";
    }
    return std::nullopt;
}

} // namespace laneway
