#include "api/admin/adminreply.h"
#include "api/ops/opsinput.h"
#include "ops/demoswitch.h"
#include "ops/ops.h"

// What a console asks about its user and what that user typed. Neither needs the database.

namespace laneway {
namespace {

constexpr int apiVersion = 1;

QCoro::Task<Result<Reply>> getMe(const Call &call)
{
    if (const Result<std::string> query = readQuery(call, {}); !query)
        co_return query.error();
    JsonWriter json;
    json.beginObject()
        .field("version", LANEWAY_VERSION)
        .field("apiVersion", apiVersion)
        .field("authentication", false)
        .field("subject", nullptr)
        .field("role", "admin")
        .field("canWrite", true)
        .field("whyNot", nullptr)
        .field("demo", call.ops.service<DemoSwitch>().state());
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
