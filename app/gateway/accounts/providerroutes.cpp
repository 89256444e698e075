// Signing in with Google or GitHub: OAuth 2's authorization code flow, with PKCE. A signed cookie
// carries the flow's state, so any gateway can finish what another began.

#include "gateway/accounts/desk.h"
#include "gateway/accounts/pages.h"
#include "gateway/accounts/provider.h"
#include "model/json.h"
#include "model/jsonwriter.h"
#include "model/text.h"

#include <QLoggingCategory>

namespace laneway::gateway {
namespace {

Q_LOGGING_CATEGORY(logProviders, "laneway.accounts", QtInfoMsg)

constexpr std::chrono::seconds flowLife{600};

struct Way {
    Provider provider;
    std::string name;
    std::string title;
    std::string scope;
    const ProviderOptions &options;
};

Way wayOf(const Desk &desk, const OwnCall &call)
{
    if (call.request.path.at(1) == "google")
        return {Provider::Google, "google", "Google", "openid email", desk.options.google};
    return {Provider::GitHub, "github", "GitHub", "user:email", desk.options.github};
}

Reply notConfigured(const Way &way)
{
    return refusal(404, "not_configured", "this gateway does not offer sign-in with " + way.title);
}

Cookie flowCookie(const Desk &desk, const Request &request, const std::string &value)
{
    return {.name = desk.options.cookieName + "_flow",
            .value = value,
            .life = value.empty() ? std::chrono::seconds(0) : flowLife,
            .path = "/auth/",
            .isSecure = desk.visitor(request).usesTls};
}

std::string callbackUrl(const Desk &desk, const Request &request, const Way &way)
{
    std::string origin = desk.options.publicUrl;
    if (origin.empty()) {
        origin = desk.visitor(request).usesTls ? "https://" : "http://";
        origin += request.header("host").value_or("");
    }
    return origin + "/auth/" + way.name + "/callback";
}

Answer begin(Desk &desk, const OwnCall &call)
{
    const Request &request = call.request;
    const Way way = wayOf(desk, call);
    if (way.options.clientId.empty())
        co_return notConfigured(way);
    const std::string next = localPath(request.parameter("next").value_or(""));

    // The cookie must be set by the host that the provider returns to. The mark ends the loop that
    // a proxy would cause by changing Host.
    if (!desk.options.publicUrl.empty() && !request.parameter("moved")
        && !equalsIgnoringCase(request.header("host").value_or(""),
                               publicAuthority(desk.options))) {
        co_return redirect(desk.options.publicUrl + "/auth/" + way.name + '?'
                           + formEncoded({{"next", next}, {"moved", "1"}}));
    }

    const std::string state = toBase64Url(randomBytes(32));
    const std::string verifier = toBase64Url(randomBytes(32));
    JsonWriter claims;
    claims.field("state", state).field("verifier", verifier).field("next", next);
    const Result<std::string> flow = desk.signer->sign(way.name, fromNow(flowLife), claims);
    if (!flow)
        co_return flow.error();
    const std::string query = formEncoded({{"response_type", "code"},
                                           {"client_id", way.options.clientId},
                                           {"redirect_uri", callbackUrl(desk, request, way)},
                                           {"scope", way.scope},
                                           {"state", state},
                                           {"code_challenge", toBase64Url(sha256(verifier))},
                                           {"code_challenge_method", "S256"}});
    co_return withCookie(redirect(way.options.authorizeUrl + '?' + query),
                         flowCookie(desk, request, *flow));
}

Answer conclude(Desk &desk, const OwnCall &call, const Way &way)
{
    const Request &request = call.request;
    const std::string_view cookie = cookieOf(request, flowCookie(desk, request, "").name);
    const std::string claims = desk.signer->verify(way.name, cookie).value_or("{}");
    const Result<JsonDocument> document = JsonDocument::parse(claims);
    const JsonValue flow = document->root();
    const std::string next = localPath(flow["next"].text());
    const auto refuse = [&](int status, const char *code, const std::string &text) {
        const bool wantsPage =
            request.header("accept").value_or("").find("text/html") != std::string_view::npos;
        return wantsPage ? signInPage(desk.options, next, "", {status, text})
                         : refusal(status, code, text);
    };
    if (flow["state"].isMissing() || request.parameter("state") != flow["state"].text())
        co_return refuse(400, "invalid_request", "that sign-in has expired, or began elsewhere");
    const Authorization authorization{std::string(request.parameter("code").value_or("")),
                                      std::string(flow["verifier"].text()),
                                      callbackUrl(desk, request, way)};
    if (authorization.code.empty())
        co_return refuse(403, "forbidden", way.title + " did not sign you in");

    const std::string address = desk.visitor(request).address;
    const Result<Rows> counted =
        co_await desk.services.database.query("SELECT laneway_gateway.count_try('provider ' || "
                                              "laneway_gateway.network_of($1), 60, '1 min')",
                                              address);
    if (!counted)
        co_return counted.error();
    if (const std::int64_t wait = (*counted)[0][0].integer(); wait > 0)
        co_return withRetryAfter(refuse(429, "rate_limited", tooManyTries(wait)), wait);

    const Result<ProviderAccount> account =
        co_await fetchAccount(way.provider, way.options, authorization);
    if (!account) {
        qCWarning(logProviders, "A sign-in failed: %s", account.error().message.c_str());
        co_return refuse(502, "bad_gateway", way.title + " did not confirm the sign-in; try again");
    }
    std::optional<std::string> strangersTenant;
    if (desk.options.admitsStrangers)
        strangersTenant = desk.options.strangersTenant;
    const Result<Rows> session = co_await desk.services.database.query(
        "SELECT * FROM laneway_gateway.open_session("
        "laneway_gateway.user_of_identity($1, $2, $3, $4), $5, $6, 'with ' || $7)",
        way.name, account->subject, account->emails, strangersTenant, address,
        desk.sessionSeconds(), way.title);
    if (!session)
        co_return session.error();
    if (session->empty()) {
        co_return refuse(403, "not_provisioned",
                         "that " + way.title
                             + (account->emails.empty()
                                    ? " account has no verified e-mail address"
                                    : " account is not a user of this gateway"));
    }
    co_return desk.cookieReply((*session)[0], request, next);
}

Answer finish(Desk &desk, const OwnCall &call)
{
    const Way way = wayOf(desk, call);
    if (way.options.clientId.empty())
        co_return notConfigured(way);
    Result<Reply> reply = co_await conclude(desk, call, way);
    if (!reply)
        co_return reply;
    co_return withCookie(std::move(*reply), flowCookie(desk, call.request, ""));
}

} // namespace

std::vector<DeskRoute> providerRoutes()
{
    using enum Audience;
    return {{"GET", "/auth/google", Anyone, begin},
            {"GET", "/auth/google/callback", Anyone, finish},
            {"GET", "/auth/github", Anyone, begin},
            {"GET", "/auth/github/callback", Anyone, finish}};
}

} // namespace laneway::gateway
