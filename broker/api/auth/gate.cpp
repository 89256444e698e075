#include "api/auth/gate.h"

#include "api/auth/tenancy.h"
#include "model/jsonwriter.h"
#include "model/text.h"

namespace laneway {
namespace {

/// Part by part, so that an escaped slash cannot pass for a real one.
bool isSkipped(std::string_view skipped, const std::vector<std::string> &path)
{
    const bool isPrefix = skipped.size() > 1 && skipped.ends_with('/');
    for (const std::string &part : path) {
        if (isPrefix && skipped == "/")
            return true;
        if (skipped.empty() || skipped.substr(1, skipped.find('/', 1) - 1) != part)
            return false;
        skipped.remove_prefix(part.size() + 1);
    }
    return skipped.empty();
}

std::string_view tokenOf(const Request &request)
{
    constexpr std::string_view scheme = "bearer";
    const std::string_view value = trimmed(request.header("authorization").value_or(""));
    const bool hasScheme = equalsIgnoringCase(value.substr(0, value.find(' ')), scheme);
    return hasScheme ? trimmed(value.substr(scheme.size())) : value;
}

Reply unauthorized(std::string_view error, bool hasToken)
{
    JsonWriter json;
    json.beginObject().field("error", error).field("code", "unauthorized").endObject();
    Reply reply = Reply::json(json.take(), 401);
    reply.headers.emplace_back("WWW-Authenticate",
                               hasToken ? R"(Bearer error="invalid_token")" : "Bearer");
    return reply;
}

Reply forbidden(std::string_view code, std::string_view detail)
{
    JsonWriter json;
    json.beginObject().field("error", "Insufficient permissions");
    return Reply::json(json.field("code", code).field("detail", detail).endObject().take(), 403);
}

} // namespace

std::optional<std::string> roleObjection(const Identity &identity, Access access)
{
    const auto &roles = identity.roles;
    const bool readsAndWrites = roles[AdminRole] || roles[ReadWriteRole];
    if (access == Access::Public || roles[AdminRole] || (access != Access::Admin && readsAndWrites)
        || (access == Access::ReadOnly && roles[ReadOnlyRole])
        || (access == Access::WriteOnly && roles[WriteOnlyRole]))
        return std::nullopt;

    const std::string needed = access == Access::Admin       ? "admin"
                               : access == Access::ReadWrite ? "read-write or admin"
                               : access == Access::ReadOnly  ? "read-only, read-write or admin"
                                                             : "write-only, read-write or admin";
    const std::optional<std::string_view> role = identity.role();
    return "This needs the role " + needed + ", and your token has "
           + (role ? "the role " + std::string(*role) : "no role that this broker knows") + ".";
}

Gate::Gate(AuthOptions options) : m_options(std::move(options)), m_authenticator(m_options) {}

Result<> Gate::start()
{
    return m_options.isEnabled ? m_authenticator.start() : Done{};
}

bool Gate::isOpenTo(const Request &request) const
{
    return !m_options.isEnabled && m_options.anonymous == AuthOptions::Anonymous::Trusted
           && !claimsGateway(request);
}

Access Gate::accessTo(const Route &route, const Request &request) const
{
    const bool trustsAnonymous = m_options.anonymous == AuthOptions::Anonymous::Trusted;
    if ((m_options.guardsMetrics || !trustsAnonymous) && route.pattern.starts_with("/metrics"))
        return Access::ReadOnly;
    const bool skips = std::ranges::any_of(m_options.skipPaths, [&request](const auto &skipped) {
        return isSkipped(skipped, request.path);
    });
    return skips ? Access::Public : route.access;
}

QCoro::Task<std::optional<Reply>> Gate::identify(Access access, Call &call)
{
    using Anonymous = AuthOptions::Anonymous;
    call.hasAuthentication = m_options.isEnabled || m_options.anonymous == Anonymous::Refused;
    if (access == Access::Public || !call.hasAuthentication) {
        Identity anonymous;
        anonymous.roles[AdminRole] = !call.hasAuthentication;
        anonymous.isConfined = m_options.anonymous != Anonymous::Trusted;
        call.identity = std::make_shared<const Identity>(std::move(anonymous));
        co_return std::nullopt;
    }
    if (!m_options.isEnabled)
        co_return unauthorized("Authentication required: call through the gateway", false);

    std::string token(tokenOf(call.request));
    if (token.empty())
        co_return unauthorized("Authentication required", false);
    const Result<IdentityPtr> identity = co_await m_authenticator.identify(std::move(token));
    if (!identity)
        co_return unauthorized(identity.error().message, true);
    call.identity = *identity;
    co_return std::nullopt;
}

QCoro::Task<std::optional<Reply>> Gate::check(const Route &route, Call &call)
{
    Access access = route.access;
    if (claimsGateway(call.request)) {
        if (const Result<> adopted = adoptGatewayCaller(call, m_options.gatewaySecret); !adopted)
            co_return Reply::failure(adopted.error());
    } else {
        access = accessTo(route, call.request);
        std::optional<Reply> refusal = co_await identify(access, call);
        if (refusal)
            co_return refusal;
    }
    call.subject = call.identity->subject;
    if (!call.subject.empty())
        call.actor = call.subject;

    if (!seesCell(call) && isCellRoute(route))
        co_return Reply::failure(operatorOnly());
    if (const std::optional<std::string> objection = roleObjection(*call.identity, access))
        co_return forbidden("forbidden", *objection);
    if (!call.identity->queues)
        co_return std::nullopt;
    const Result<> within = co_await m_queueScope.check(route, call);
    if (within)
        co_return std::nullopt;
    co_return within.error().kind == Error::Kind::Forbidden
        ? forbidden("queue_limited", within.error().message)
        : Reply::failure(within.error());
}

} // namespace laneway
