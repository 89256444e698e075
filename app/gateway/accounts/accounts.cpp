#include "gateway/accounts/accounts.h"

#include "gateway/accounts/desk.h"

namespace laneway::gateway {
namespace {

/// What holds for every route here.
Answer serve(Desk &desk, DeskRoute route, const OwnCall &call)
{
    // SameSite keeps the cookie from other sites, but not from a sibling subdomain's pages, and
    // nothing else keeps a page from signing its visitor in to an account of its choice.
    if (route.method != "GET" && isCrossSite(call.request, desk.options))
        co_return refusal(403, "forbidden", "pages of other sites may not send this");
    Result<Reply> reply = co_await route.handler(desk, call);
    if (reply) {
        reply->headers.emplace_back("Cache-Control", "no-store");
        reply->headers.emplace_back("X-Content-Type-Options", "nosniff");
    }
    co_return reply;
}

class StoredAccounts final : public Accounts
{
public:
    StoredAccounts(Services &services, AccountOptions options)
        : m_desk(services, std::move(options))
    {
    }

    QCoro::Task<Result<>> start() override;
    std::vector<OwnRoute> routes() override;
    [[nodiscard]] std::string_view cookieName() const override { return m_desk.options.cookieName; }
    QCoro::Task<Result<User>> findUser(std::string token) override;

private:
    Desk m_desk;
};

QCoro::Task<Result<>> StoredAccounts::start()
{
    std::string pem = m_desk.options.privateKeyPem;
    if (pem.empty() && !m_desk.options.secret.empty()) {
        m_desk.signer = Signer::fromSecret(m_desk.options.secret);
        co_return Done{};
    }
    if (pem.empty()) {
        const Result<std::string> offered = Signer::newPrivatePem();
        if (!offered)
            co_return offered.error();
        const Result<Rows> kept = co_await m_desk.services.database.query(
            "SELECT laneway_gateway.keep_signing_key($1)", *offered);
        if (!kept)
            co_return kept.error();
        pem = (*kept)[0][0].text();
    }
    const Result<Signer> signer = Signer::fromPrivatePem(pem);
    if (!signer)
        co_return Error::internal("the key that signs sessions must be " + signer.error().message);
    m_desk.signer = *signer;
    co_return Done{};
}

std::vector<OwnRoute> StoredAccounts::routes()
{
    std::vector<OwnRoute> all;
    for (const auto list :
         {consoleRoutes, deviceRoutes, passwordRoutes, providerRoutes, sessionRoutes}) {
        for (const DeskRoute &route : list()) {
            all.push_back(
                {route.method, route.pattern, route.audience,
                 [this, route](const OwnCall &call) { return serve(m_desk, route, call); }});
        }
    }
    return all;
}

QCoro::Task<Result<User>> StoredAccounts::findUser(std::string token)
{
    const std::optional<SessionClaims> claims = m_desk.signer->verifySession(token);
    if (!claims)
        co_return Error::notFound("the token is not this gateway's, or has expired");
    const Result<Rows> rows = co_await m_desk.services.database.query(
        "SELECT * FROM laneway_gateway.resolve_session($1)", claims->session);
    if (!rows)
        co_return rows.error();
    if (rows->empty())
        co_return Error::notFound("the session has ended");

    const Rows::Row row = (*rows)[0];
    User user{.id = row["user_id"].uuid(),
              .email = std::string(row["email"].text()),
              .isOperator = row["is_operator"].boolean() && m_desk.services.allowsOperators,
              .expiresAt = claims->expiresAt};
    const std::vector<Field> clusters = row["cluster_ids"].elements();
    const std::vector<Field> roles = row["roles"].elements();
    for (std::size_t index = 0; index < clusters.size(); ++index) {
        const auto *name = std::ranges::find(memberRoles, roles[index].text());
        if (name != memberRoles.end())
            user.roles[clusters[index].uuid()] = Role(name - memberRoles.begin());
    }
    co_return user;
}

} // namespace

std::unique_ptr<Accounts> makeAccounts(Services &services, AccountOptions options)
{
    return std::make_unique<StoredAccounts>(services, std::move(options));
}

} // namespace laneway::gateway
