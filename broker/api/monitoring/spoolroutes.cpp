// Push maintenance, and the reports and probes that depend on this broker's spool.

#include "api/admin/adminreply.h"
#include "api/admin/auditentry.h"
#include "api/input.h"
#include "api/monitoring/monitoringroutes.h"
#include "engine/meters/meters.h"
#include "ops/spool/spool.h"

namespace laneway {
namespace {

using Answer = QCoro::Task<Result<Reply>>;

JsonWriter beginMaintenance(const SpoolStatus &spool)
{
    JsonWriter json;
    json.beginObject()
        .field("maintenanceMode", spool.isMaintenance)
        .field("bufferedMessages", spool.messages)
        .field("bufferHealthy", spool.takesPushes());
    return json;
}

Answer showMaintenance(const Call &call)
{
    auto &service = call.ops.service<Spool>();
    const Result<> refreshed = co_await service.refresh();
    const Result<Rows> cell =
        co_await call.engine.adminPool().query("SELECT pop_maintenance FROM laneway.cell");
    const SpoolStatus spool = service.status();
    JsonWriter json = beginMaintenance(spool);
    json.field("popMaintenanceMode", cell ? std::optional((*cell)[0][0].boolean()) : std::nullopt);
    json.key("bufferStats")
        .beginObject()
        .field("pendingCount", spool.messages)
        .field("failedCount", spool.unreplayable)
        .field("dbHealthy", bool(refreshed));
    json.key("failedFiles")
        .beginObject()
        .field("count", spool.unreplayable)
        .field("totalBytes", spool.unreplayableBytes)
        .field("totalMB", double(spool.unreplayableBytes) / (1 << 20))
        .field("failoverCount", spool.unreplayable)
        .field("qos0Count", 0);
    co_return finishReply(json.endObject().endObject());
}

Answer setMaintenance(const Call &call)
{
    const Result<bool> isOn = readEnabled(call);
    if (!isOn)
        co_return isOn.error();
    const char *summary = *isOn ? "Turned push maintenance on" : "Turned push maintenance off";
    const std::string audit = auditEntry(call, {"setSwitch", summary});
    const Result<Rows> changed =
        co_await call.engine.adminPool().query("SELECT laneway.audit_if(was_on <> $1, $2) FROM "
                                               "laneway.set_switch('pushMaintenance', $1) was_on",
                                               *isOn, audit);
    if (!changed)
        co_return changed.error();
    auto &service = call.ops.service<Spool>();
    const Result<> refreshed = co_await service.refresh();
    if (!refreshed)
        co_return refreshed.error();

    // Queen's tools match these words.
    JsonWriter json = beginMaintenance(service.status());
    co_return finishReply(json.field(
        "message",
        *isOn ? "Maintenance mode ENABLED. All PUSHes routing to file buffer."
              : "Maintenance mode DISABLED. Background processor will drain buffer to DB."));
}

Answer buffers(const Call &call)
{
    const SpoolStatus spool = call.ops.service<Spool>().status();
    JsonWriter json;
    json.beginObject().field("pending", spool.messages).field("failed", spool.unreplayable);
    co_return finishReply(
        json.field("worker", 0).field("dbHealthy", call.engine.meters().database().isUp));
}

Answer live(const Call & /*call*/)
{
    co_return Reply::json(R"({"status":"live"})");
}

/// It asks the database nothing, so that it answers at once when that is silent.
Answer ready(const Call &call)
{
    const SpoolStatus spool = call.ops.service<Spool>().status();
    const bool isDirect = call.engine.meters().database().isUp && !spool.isMaintenance;
    if (isDirect)
        co_return Reply::json(R"({"status":"ready"})");
    co_return spool.takesPushes() ? Reply::json(R"({"status":"spooling"})")
                                  : Reply::json(R"({"status":"unready"})", 503);
}

} // namespace

void addSpoolRoutes(Routes &routes)
{
    routes.push_back({"GET", "/api/v1/system/maintenance", Access::Admin, showMaintenance});
    routes.push_back({"POST", "/api/v1/system/maintenance", Access::Admin, setMaintenance});
    routes.push_back({"GET", "/api/v1/status/buffers", Access::ReadOnly, buffers});
    routes.push_back({"GET", "/health/live", Access::Public, live});
    routes.push_back({"GET", "/health/ready", Access::Public, ready});
}

} // namespace laneway
