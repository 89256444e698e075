#include "api/admin/adminreply.h"
#include "api/auth/gate.h"
#include "api/auth/tenancy.h"
#include "api/ops/opsinput.h"
#include "ops/demoswitch.h"
#include "ops/ops.h"

// What a console asks about its user and what that user typed. Neither needs the database.

namespace laneway {
namespace {

constexpr int apiVersion = 1;

void writeLimits(JsonWriter &json, const Identity &identity)
{
    if (identity.expiresAt)
        json.field("expiresAt", formatTime(*identity.expiresAt, Fraction::Millis));
    else
        json.field("expiresAt", nullptr);
    if (!identity.queues) {
        json.field("queues", nullptr);
        return;
    }
    json.key("queues").beginArray();
    for (const std::string &pattern : *identity.queues)
        json.value(pattern);
    json.endArray();
}

QCoro::Task<Result<Reply>> getMe(const Call &call)
{
    if (const Result<std::string> query = readQuery(call, {}); !query)
        co_return query.error();
    Identity unchecked;
    unchecked.roles[AdminRole] = !call.hasAuthentication;
    const Identity &identity = call.identity ? *call.identity : unchecked;
    const bool mayRunDemo = seesCell(call) && call.tenant == defaultTenant;
    const std::optional<std::string> whyNot = roleObjection(identity, Access::Admin);
    JsonWriter json;
    json.beginObject()
        .field("version", LANEWAY_VERSION)
        .field("apiVersion", apiVersion)
        .field("authentication", call.hasAuthentication)
        .field("subject", call.subject.empty() ? std::nullopt : std::optional(call.subject))
        .field("role", identity.role())
        .field("canWrite", !whyNot)
        .field("whyNot", whyNot)
        .field("seesCell", seesCell(call))
        .field("demo", mayRunDemo ? call.ops.service<DemoSwitch>().state() : "unavailable");
    writeLimits(json, identity);
    co_return finishReply(json);
}

QCoro::Task<Result<Reply>> getTime(const Call &call)
{
    static const ParameterList parameters{
        {.name = "text", .type = Parameter::Type::Time, .isRequired = true}};
    const Result<std::string> query = readQuery(call, parameters);
    const Result<JsonDocument> typed = query ? JsonDocument::parse(*query) : query.error();
    if (!typed)
        co_return typed.error();
    JsonWriter json;
    co_return finishReply(json.beginObject().field("time", typed->root()["text"].text()));
}

} // namespace

void addCallerRoutes(Routes &routes)
{
    routes.push_back({"GET", "/api/v1/ops/me", Access::ReadOnly, getMe});
    routes.push_back({"GET", "/api/v1/ops/time", Access::ReadOnly, getTime});
}

} // namespace laneway
