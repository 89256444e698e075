// Routes about the session that a caller has, and the ways to get one.

#include "gateway/accounts/desk.h"
#include "model/jsonwriter.h"

namespace laneway::gateway {
namespace {

constexpr std::chrono::seconds shortTokenLife{900};

Answer listMethods(Desk &desk, const OwnCall & /*call*/)
{
    JsonWriter json;
    json.beginObject().field("password", true).field("device", true);
    json.field("google", !desk.options.google.clientId.empty());
    json.field("github", !desk.options.github.clientId.empty());
    co_return Reply::json(json.endObject().take());
}

Answer listKeys(Desk &desk, const OwnCall & /*call*/)
{
    co_return Reply::json(desk.signer->publicKeys());
}

Answer describeUser(Desk &desk, const OwnCall &call)
{
    std::optional<Uuid> cluster;
    std::optional<std::string_view> role;
    if (call.cluster && call.role) {
        cluster = call.cluster->id;
        role = memberRoles.at(std::size_t(*call.role));
    }
    const Result<Rows> rows = co_await desk.services.database.query(
        "SELECT * FROM laneway_gateway.describe_user($1, $2, $3, $4)", call.user->id,
        desk.services.allowsOperators, cluster, role);
    co_return jsonOf(rows);
}

Answer giveShortToken(Desk &desk, const OwnCall &call)
{
    std::optional<SessionClaims> claims = desk.signer->verifySession(call.token);
    if (!claims || claims->isShort)
        co_return refusal(401, "unauthorized", "a short token cannot be traded for another");
    claims->isShort = true;
    claims->expiresAt = std::min(claims->expiresAt, fromNow(shortTokenLife));
    const auto life = std::chrono::ceil<std::chrono::seconds>(claims->expiresAt - fromNow({}));
    const Result<std::string> token = desk.signer->signSession(*claims);
    if (!token)
        co_return token.error();
    co_return tokenJson(*token, life);
}

Answer signOut(Desk &desk, const OwnCall &call)
{
    const std::optional<SessionClaims> claims = desk.signer->verifySession(call.token);
    if (claims) {
        const Result<Rows> ended = co_await desk.services.database.query(
            "SELECT laneway_gateway.end_session($1)", claims->session);
        if (!ended)
            co_return ended.error();
    }
    // The token of a session that has ended already must not be a way to empty the cache.
    if (call.user)
        desk.services.forgetDirectory();
    co_return withCookie(Reply::json(R"({"ok":true})"), desk.sessionCookie(call.request, ""));
}

} // namespace

std::vector<DeskRoute> sessionRoutes()
{
    using enum Audience;
    return {{"GET", "/auth/methods", Anyone, listMethods},
            {"GET", "/.well-known/jwks.json", Anyone, listKeys},
            {"GET", "/auth/me", SignedIn, describeUser},
            {"GET", "/auth/session-token", SignedIn, giveShortToken},
            {"POST", "/auth/logout", Anyone, signOut}};
}

} // namespace laneway::gateway
