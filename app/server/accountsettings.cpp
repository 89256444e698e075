#include "server/accountsettings.h"

#include "gateway/accounts/signer.h"
#include "http/syntax.h"
#include "server/bindings.h"

#include <QRegularExpression>
#include <QUrl>

namespace laneway {
namespace {

using namespace bindings;

constexpr std::size_t fewestSecretBytes = 32;
constexpr std::int64_t yearSeconds = std::int64_t(365) * 86'400;

Result<> mustMatch(const std::string &text, const char *pattern, const char *expected)
{
    const QRegularExpression whole(QRegularExpression::anchoredPattern(pattern));
    if (!whole.match(QString::fromStdString(text)).hasMatch())
        return Error::invalid(expected);
    return Done{};
}

/// Anyone who holds one token can guess at the secret without limit.
Result<> checkSecret(const std::string &text)
{
    if (text.size() < fewestSecretBytes)
        return Error::invalid("at least 32 bytes, such as `openssl rand -hex 32` prints");
    return Done{};
}

Result<> checkPrivateKey(const std::string &text)
{
    const Result<gateway::Signer> signer = gateway::Signer::fromPrivatePem(text);
    return signer ? Result<>(Done{}) : signer.error();
}

Result<> checkCookieName(const std::string &text)
{
    // A browser would drop the cookie of a sign-in with a provider, which has a path.
    if (!syntax::isToken(text) || text.starts_with("__Host-"))
        return Error::invalid("a cookie's name that does not begin with __Host-");
    return Done{};
}

Result<> checkDomain(const std::string &text)
{
    return mustMatch(text, "[A-Za-z0-9.-]+", "a domain, such as laneway.example.com");
}

Result<> checkSlug(const std::string &text)
{
    return mustMatch(text, "[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?",
                     "lower-case letters, digits and inner hyphens");
}

/// A client secret and an access token go there.
Result<> checkProviderUrl(const std::string &text)
{
    const QUrl url(QString::fromStdString(text), QUrl::StrictMode);
    const bool isLocal = url.host() == u"localhost" || QHostAddress(url.host()).isLoopback();
    if (!checkWebUrl(text) || (url.scheme() != u"https" && !isLocal) || url.hasQuery()
        || url.hasFragment() || !url.userInfo().isEmpty())
        return Error::invalid("an https URL, or an http one on loopback, without a query");
    return Done{};
}

Binding origin(std::string &field)
{
    return {"URL", "", [&field](const std::string &text) {
                field = text.ends_with('/') ? text.substr(0, text.size() - 1) : text;
                return mustMatch(field, R"(https?://([A-Za-z0-9.-]+|\[[0-9A-Fa-f:]+\])(:\d{1,5})?)",
                                 "a URL without a path, such as https://laneway.example.com");
            }};
}

Binding subnets(std::vector<std::string> &field)
{
    return {"LIST", "", [&field](const std::string &text) -> Result<> {
                for (std::string_view rest = text; !rest.empty();) {
                    field.emplace_back(trimmed(syntax::takeUntil(rest, ',')));
                    const QString block = QString::fromStdString(field.back());
                    // Qt would read "10" as 10.0.0.0/8.
                    const bool isWhole = block.count('.') == 3 || block.contains(':');
                    if (!isWhole || QHostAddress::parseSubnet(block).first.isNull())
                        return Error::invalid("addresses or blocks, such as 10.0.0.0/8,::1");
                }
                return Done{};
            }};
}

/// A row whose first variable follows from its flag. `queenName` is a second.
Setting row(const std::string &name, Binding binding, std::string help,
            const std::string &queenName = {}, bool isSecret = false)
{
    Setting setting{"--" + name, {}, std::move(binding), std::move(help), isSecret};
    setting.variables.push_back(
        "LANEWAY_GATEWAY_"
        + QString::fromStdString(name).toUpper().replace('-', '_').toStdString());
    if (!queenName.empty())
        setting.variables.push_back(queenName);
    return setting;
}

void addProvider(std::vector<Setting> &table, const std::string &title,
                 gateway::ProviderOptions &provider)
{
    const std::string name = QString::fromStdString(title).toLower().toStdString();
    const std::string upper = QString::fromStdString(title).toUpper().toStdString();
    const auto url = [](std::string &field) {
        return text(field, "URL", field.c_str(), checkProviderUrl);
    };
    table.insert(
        table.end(),
        {row(name + "-client-id", text(provider.clientId, "TEXT", "", checkName),
             "Offers sign-in with " + title, upper + "_CLIENT_ID"),
         row(name + "-client-secret", text(provider.clientSecret, "TEXT"), "That client's secret",
             upper + "_CLIENT_SECRET", true),
         row(name + "-client-secret-file", textFile(provider.clientSecret), "A file that holds it",
             "", true),
         row(name + "-authorize-url", url(provider.authorizeUrl), "Where browsers are sent"),
         row(name + "-token-url", url(provider.tokenUrl), "Where a code is traded for a token"),
         row(name + "-user-url", url(provider.userUrl), "Where that token's user is read")});
}

} // namespace

std::vector<Setting> accountSettings(gateway::AccountOptions &options)
{
    std::vector<Setting> table{
        row("jwt-secret", text(options.secret, "TEXT", "", checkSecret),
            "Signs sessions with HS256", "QUEEN_PROXY_JWT_SECRET", true),
        row("jwt-secret-file", textFile(options.secret, checkSecret), "A file that holds it", "",
            true),
        row("jwt-ed25519-pem", text(options.privateKeyPem, "PEM", "", checkPrivateKey),
            "Signs sessions with this private key", "QUEEN_PROXY_JWT_ED25519_PEM", true),
        row("jwt-ed25519-pem-file", textFile(options.privateKeyPem, checkPrivateKey),
            "A file that holds it", "", true),
        row("jwt-ttl-s", number(options.sessionLife, 1, yearSeconds, std::chrono::seconds(1)),
            "How long a session lasts", "QUEEN_PROXY_JWT_TTL_S"),
        row("cookie-name", word(options.cookieName, checkCookieName), "The session cookie's name",
            "QUEEN_PROXY_COOKIE_NAME"),
        row("cookie-domain", text(options.cookieDomain, "DOMAIN", "", checkDomain),
            "Makes one sign-in hold for every host under it", "QUEEN_PROXY_COOKIE_DOMAIN"),
        row("public-url", origin(options.publicUrl), "Where browsers reach the gateway",
            "QUEEN_PROXY_PUBLIC_URL"),
        row("trusted-proxies", subnets(options.trustedProxies),
            "Whose X-Forwarded-For and X-Forwarded-Proto are believed"),
        row("autoprovision", boolean(options.admitsStrangers),
            "Make a user, with no role, of anyone whom a provider signs in",
            "QUEEN_PROXY_AUTOPROVISION"),
        row("autoprovision-tenant", word(options.strangersTenant, checkSlug),
            "The tenant of such users")};
    addProvider(table, "Google", options.google);
    addProvider(table, "GitHub", options.github);
    return table;
}

Result<> checkAccountOptions(const gateway::AccountOptions &options)
{
    if (!options.secret.empty() && !options.privateKeyPem.empty())
        return Error::invalid("give --jwt-secret or --jwt-ed25519-pem, not both");
    if (options.google.clientId.empty() != options.google.clientSecret.empty())
        return Error::invalid("--google-client-id and --google-client-secret go together");
    if (options.github.clientId.empty() != options.github.clientSecret.empty())
        return Error::invalid("--github-client-id and --github-client-secret go together");
    return Done{};
}

} // namespace laneway
