#include "api/auth/tenancy.h"

#include "auth/identity.h"
#include "auth/samesecret.h"
#include "model/json.h"
#include "model/jsonwriter.h"
#include "model/names.h"

#include <QByteArray>

namespace laneway {
namespace {

constexpr std::string_view secretHeader = "x-laneway-gateway-secret";
constexpr std::string_view tenantHeader = "x-queen-tenant";
constexpr std::string_view callerHeader = "x-laneway-caller";
constexpr std::string_view roleHeader = "x-laneway-role";
constexpr std::string_view operatorHeader = "x-laneway-operator";
constexpr std::array gatewayHeaders{secretHeader, tenantHeader, callerHeader, roleHeader,
                                    operatorHeader};

/// One that ends in a slash is a prefix.
constexpr auto cellRoutes = std::to_array<std::string_view>({
    "/status",
    "/metrics",
    "/metrics/",
    "/internal/",
    "/api/v1/system/",
    "/api/v1/status/buffers",
    "/api/v1/analytics/worker-metrics",
    "/api/v1/analytics/system-metrics",
    "/api/v1/analytics/postgres-stats",
    "/api/v1/ops/demo",
    "/api/v1/ops/keys",
});

Error notGateway(bool hasTenancy)
{
    return {Error::Kind::Forbidden,
            hasTenancy ? "Only the gateway may name a tenant or a caller, and this request lacks "
                         "its secret"
                       : "This broker has no tenants, as LANEWAY_GATEWAY_SECRET is not set",
            R"({"code":"not_gateway"})"};
}

Result<> readCaller(const Request &request, Identity &identity)
{
    if (const std::optional<std::string_view> role = request.header(roleHeader)) {
        const auto *const known = std::ranges::find(roleNames, *role);
        if (known == roleNames.end())
            return Error::invalid(
                "X-Laneway-Role must be admin, read-write, read-only or write-only");
        identity.roles.set(std::size_t(known - roleNames.begin()));
    }
    const QByteArrayView encoded(request.header(callerHeader).value_or(""));
    identity.subject = QByteArray::fromPercentEncoding(encoded.toByteArray()).toStdString();
    if (const std::optional<std::string> fault = nameFault(identity.subject))
        return Error::invalid("X-Laneway-Caller " + *fault);
    return Done{};
}

/// The key/value and timer routes have a code in `error`, and their words in `detail`.
void hideCause(const Call &call, Reply &reply)
{
    const Result<JsonDocument> body = JsonDocument::parse(reply.body);
    if (!body || !body->root().isObject() || body->root()["error"].text().ends_with("_disabled"))
        return;
    const std::string_view words = body->root()["detail"].isMissing() ? "error" : "detail";
    JsonWriter json;
    json.beginObject();
    for (const JsonValue member : body->root()) {
        if (member.name() == words)
            json.field(words, failureText(call, member.text()));
        else
            json.field(member.name(), RawJson{member.raw()});
    }
    reply.body = json.endObject().take();
}

} // namespace

bool claimsGateway(const Request &request)
{
    return std::ranges::any_of(request.headers, [](const auto &header) {
        return header.first.starts_with("x-")
               && std::ranges::find(gatewayHeaders, header.first) != gatewayHeaders.end();
    });
}

Result<> adoptGatewayCaller(Call &call, std::string_view secret)
{
    const Request &request = call.request;
    if (!isSameSecret(request.header(secretHeader).value_or(""), secret))
        return notGateway(!secret.empty());

    const std::string_view named = request.header(tenantHeader).value_or("");
    const std::optional<Uuid> tenant = named.empty() ? defaultTenant : Uuid::parse(named);
    // The meters take the nil UUID for no tenant. Queen's gateway knows these words.
    if (!tenant || *tenant == Uuid())
        return Error::invalid("invalid x-queen-tenant header (must be a UUID)");

    const auto identity = std::make_shared<Identity>();
    identity->isFromGateway = true;
    identity->isConfined = request.header(operatorHeader) != "true";
    call.tenant = *tenant;
    call.identity = identity;
    call.hasAuthentication = true;
    return readCaller(request, *identity);
}

bool seesCell(const Call &call)
{
    return !call.identity || !call.identity->isConfined;
}

bool isCellRoute(const Route &route)
{
    return std::ranges::any_of(cellRoutes, [&route](std::string_view path) {
        return path.ends_with('/') ? route.pattern.starts_with(path) : route.pattern == path;
    });
}

Error operatorOnly()
{
    return {Error::Kind::Forbidden,
            "This concerns the whole cell, which tenants share, so it needs an operator",
            R"({"code":"operator_only"})"};
}

std::string withScope(const Call &call, std::string inputs)
{
    if (seesCell(call))
        inputs.insert(1, inputs == "{}" ? R"("seesCell":true)" : R"("seesCell":true,)");
    return inputs;
}

std::string_view failureText(const Call &call, std::string_view text)
{
    if (seesCell(call))
        return text;
    // SDKs take a pop that fails with this word for an idle poll.
    return text.starts_with("timeout")
               ? "timeout while waiting for the database"
               : "the cell could not serve this; tell its operator if that lasts";
}

std::string_view failureText(const Call &call, const Error &error)
{
    using enum Error::Kind;
    const bool isCallersOwn = error.kind == Invalid || error.kind == NotFound
                              || error.kind == Conflict || error.kind == Forbidden;
    return isCallersOwn ? std::string_view(error.message) : failureText(call, error.message);
}

void finishForTenant(const Call &call, Reply &reply)
{
    if (reply.status >= 500 && !seesCell(call))
        hideCause(call, reply);
    if (call.identity && call.identity->isFromGateway)
        reply.headers.emplace_back("X-Laneway-Tenant", call.tenant.toString());
}

} // namespace laneway
