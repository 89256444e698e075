#include "api/routes.h"
#include "model/jsonwriter.h"

namespace laneway {
namespace {

JsonWriter describe(std::string_view status)
{
    JsonWriter json;
    json.beginObject()
        .field("status", status)
        .field("engine", "laneway")
        .field("version", LANEWAY_VERSION);
    return json;
}

QCoro::Task<Result<Reply>> health(const Call &call)
{
    const Result<> reached = co_await call.engine.catchUp();
    JsonWriter json = describe(reached ? "healthy" : "unhealthy");
    json.field("database", reached ? "connected" : "disconnected");
    co_return Reply::json(json.endObject().take(), reached ? 200 : 503);
}

QCoro::Task<Result<Reply>> status(const Call &call)
{
    JsonWriter json = describe("ok");
    json.field("broker", call.engine.options().name)
        .field("waitingPops", call.engine.waitingPops());
    co_return Reply::json(json.endObject().take());
}

} // namespace

void addStatusRoutes(Routes &routes)
{
    routes.push_back({"GET", "/health", Access::Public, health});
    routes.push_back({"GET", "/status", Access::ReadOnly, status});
}

} // namespace laneway
