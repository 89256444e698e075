#include "gateway/reception.h"

#include "gateway/admission.h"
#include "http/syntax.h"
#include "model/jsonwriter.h"
#include "model/text.h"

namespace laneway::gateway {
namespace {

constexpr std::string_view actHeader = "x-queen-act-cluster";

bool isApiKey(std::string_view token)
{
    return token.starts_with("qk_");
}

bool isOwnPath(const Request &request)
{
    return request.path.front() == "auth" || request.path.front() == ".well-known"
           || matchPath("/api/console/*", request.path);
}

Reply unauthorized(std::string_view token)
{
    return refusal(401, "unauthorized",
                   token.empty() ? "sign in, or send an API key as `Authorization: Bearer`"
                                 : "the credential is unknown, revoked or expired");
}

Reply unknownCluster()
{
    return refusal(421, "cluster_unknown", "the first label of Host names no cluster");
}

Reply noRole()
{
    return refusal(403, "forbidden", "you have no role on that cluster");
}

std::string_view actedCluster(const Request &request)
{
    return trimmed(request.header(actHeader).value_or(""));
}

} // namespace

Reception::Reception(const GatewayOptions &options, Directory &directory, Ledgers &ledgers,
                     Relay &relay)
    : m_options(options), m_directory(directory), m_ledgers(ledgers), m_relay(relay)
{
}

void Reception::useAccounts(Accounts &accounts)
{
    m_routes = accounts.routes();
    m_cookieName = accounts.cookieName();
}

std::string Reception::tokenOf(const Request &request) const
{
    std::string_view value = trimmed(request.header("authorization").value_or(""));
    if (equalsIgnoringCase(syntax::takeUntil(value, ' '), "bearer"))
        return std::string(trimmed(value));
    // A link that someone follows carries the cookie, and a pop is a GET.
    if (request.header("sec-fetch-mode") == "navigate" && request.path.front() != "auth")
        return {};
    for (std::string_view cookies = request.header("cookie").value_or(""); !cookies.empty();) {
        std::string_view cookie = trimmed(syntax::takeUntil(cookies, ';'));
        if (syntax::takeUntil(cookie, '=') == m_cookieName && !isApiKey(cookie))
            return std::string(cookie);
    }
    return {};
}

std::optional<Reply> Reception::answerPublic(const Request &request) const
{
    if (request.path.size() > 3 || (request.method != "GET" && request.method != "HEAD"))
        return std::nullopt;
    const auto is = [&request](std::string_view pattern) {
        return matchPath(pattern, request.path);
    };
    if (is("/healthz")) {
        JsonWriter json;
        json.beginObject()
            .field("status", "ok")
            .field("enforce", m_options.enforcesPlans)
            .field("tenant_header", true);
        return Reply::json(json.endObject().take());
    }
    if (is("/") || is("/console"))
        return m_options.serveConsole(request, "gateway.html");
    if (is("/console/"))
        return Reply{.status = 308, .contentType = {}, .headers = {{"Location", "../console"}}};
    if (is("/assets/:name"))
        return m_options.serveConsole(request, request.path.back());
    return std::nullopt;
}

QCoro::Task<Result<std::shared_ptr<const Cluster>>> Reception::clusterOf(const Request &request)
{
    if (const std::string_view acted = actedCluster(request); !acted.empty())
        co_return co_await m_directory.cluster(acted);
    const std::string_view host = request.header("host").value_or("");
    Result<std::shared_ptr<const Cluster>> named =
        co_await m_directory.cluster(host.substr(0, host.find_first_of(".:")));
    if (named && !*named && !m_options.defaultCluster.empty())
        named = co_await m_directory.cluster(m_options.defaultCluster);
    co_return named;
}

QCoro::Task<std::variant<Caller, Reply>> Reception::identify(const Request &request)
{
    const std::string token = tokenOf(request);
    Result<std::shared_ptr<const ApiKey>> key = std::shared_ptr<const ApiKey>();
    Result<std::shared_ptr<const User>> user = std::shared_ptr<const User>();
    if (isApiKey(token))
        key = co_await m_directory.key(token);
    else if (!token.empty())
        user = co_await m_directory.user(token);
    if (!key || !user)
        co_return refusal(key ? user.error() : key.error());
    if (!*key && !*user)
        co_return unauthorized(token);
    const bool acts = !actedCluster(request).empty();
    if (*key && acts)
        co_return refusal(403, "forbidden",
                          "an API key cannot choose its cluster with x-queen-act-cluster");

    const Result<std::shared_ptr<const Cluster>> cluster = co_await clusterOf(request);
    if (!cluster)
        co_return refusal(cluster.error());
    if (!*cluster)
        co_return acts ? noRole() : unknownCluster();
    if (*key && (*key)->clusterId != (*cluster)->id)
        co_return refusal(403, "forbidden", "key/cluster mismatch");
    if (*key)
        co_return Caller{*cluster, (*key)->name, (*key)->scopes};
    const std::optional<Role> role = (*user)->roleOn(**cluster);
    if (!role)
        co_return noRole();
    co_return Caller{*cluster, (*user)->email, Scopes::of(*role, (*user)->isOperator), true};
}

QCoro::Task<Reply> Reception::answerOwn(Request request)
{
    OwnCall call{.request = std::move(request)};
    const std::string_view method =
        call.request.method == "HEAD" ? std::string_view("GET") : call.request.method;
    const auto route = std::ranges::find_if(m_routes, [&](const OwnRoute &each) {
        return each.method == method && matchPath(each.pattern, call.request.path, &call.arguments);
    });
    if (route == m_routes.end())
        co_return refusal(404, "not_found", "no such route");

    call.token = tokenOf(call.request);
    if (isApiKey(call.token) && route->audience != Audience::Anyone)
        co_return refusal(403, "forbidden",
                          "api keys cannot access the console (human session required)");
    if (!call.token.empty() && !isApiKey(call.token)) {
        const Result<std::shared_ptr<const User>> user = co_await m_directory.user(call.token);
        if (!user)
            co_return refusal(user.error());
        call.user = *user;
    }
    if (!call.user && route->audience != Audience::Anyone)
        co_return unauthorized(call.token);

    if (call.user) {
        const Result<std::shared_ptr<const Cluster>> cluster = co_await clusterOf(call.request);
        if (!cluster)
            co_return refusal(cluster.error());
        call.role = *cluster ? call.user->roleOn(**cluster) : std::nullopt;
        if (call.role)
            call.cluster = *cluster;
        else if (route->audience >= Audience::Member)
            co_return *cluster || !actedCluster(call.request).empty() ? noRole() : unknownCluster();
    }
    if (route->audience == Audience::Admin && call.role != Role::Admin)
        co_return refusal(403, "forbidden", "admin role required");
    if (route->audience >= Audience::Member) {
        std::optional<Reply> refused =
            takeAccountCall(*m_ledgers.of(*call.cluster), method != "GET");
        if (refused)
            co_return std::move(*refused);
    }

    Result<Reply> reply = co_await route->handler(call);
    co_return reply ? std::move(*reply) : refusal(reply.error());
}

QCoro::Task<Reply> Reception::handle(Request request)
{
    if (std::optional<Reply> reply = answerPublic(request))
        co_return std::move(*reply);
    if (isOwnPath(request))
        co_return co_await answerOwn(std::move(request));
    std::variant<Caller, Reply> caller = co_await identify(request);
    if (Reply *reply = std::get_if<Reply>(&caller))
        co_return std::move(*reply);
    co_return co_await m_relay.pass(request, std::get<Caller>(caller));
}

QCoro::Task<std::optional<Reply>> Reception::screen(Request request)
{
    if (isOwnPath(request))
        co_return refusal(413, "payload_too_large", "the body is too large for this route");
    std::variant<Caller, Reply> caller = co_await identify(request);
    if (Reply *reply = std::get_if<Reply>(&caller))
        co_return std::move(*reply);
    co_return std::nullopt;
}

} // namespace laneway::gateway
