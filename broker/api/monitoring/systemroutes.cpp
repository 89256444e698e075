#include "api/admin/adminreply.h"
#include "api/admin/auditentry.h"
#include "api/input.h"
#include "api/monitoring/monitoringroutes.h"
#include "ops/spool/spool.h"

namespace laneway {
namespace {

QCoro::Task<Result<bool>> isPopMaintenance(Engine &engine)
{
    const Result<Rows> cell =
        co_await engine.adminPool().query("SELECT pop_maintenance FROM laneway.cell");
    if (!cell)
        co_return cell.error().beforeWriting();
    co_return (*cell)[0][0].boolean();
}

Reply popMaintenanceReply(bool isOn)
{
    JsonWriter json;
    json.beginObject().field("popMaintenanceMode", isOn);
    return finishReply(json.field("message", isOn ? "Pop maintenance is on: every pop is empty."
                                                  : "Pop maintenance is off."));
}

QCoro::Task<Result<Reply>> showPopMaintenance(const Call &call)
{
    const Result<bool> isOn = co_await isPopMaintenance(call.engine);
    if (!isOn)
        co_return isOn.error();
    co_return popMaintenanceReply(*isOn);
}

QCoro::Task<Result<Reply>> setPopMaintenance(const Call &call)
{
    const Result<bool> isOn = readEnabled(call);
    if (!isOn)
        co_return isOn.error();
    const char *summary = *isOn ? "Turned pop maintenance on" : "Turned pop maintenance off";
    Statement statement(
        "SELECT laneway.audit_announced($2) FROM laneway.set_switch('popMaintenance', $1)", *isOn,
        auditEntry(call, {"setSwitch", summary}));
    const Result<Rows> changed = co_await applyChange(call.engine, std::move(statement));
    if (!changed)
        co_return changed.error();
    co_return popMaintenanceReply(*isOn);
}

/// Brokers share nothing but the database. Queen's tools expect these very words for that.
QCoro::Task<Result<Reply>> sharedState(const Call &call)
{
    const Result<bool> isOn = co_await isPopMaintenance(call.engine);
    if (!isOn)
        co_return isOn.error();
    JsonWriter json;
    json.beginObject()
        .field("enabled", false)
        .field("reason", "single_node_segments_broker")
        .field("maintenance_mode", call.ops.service<Spool>().status().isMaintenance);
    co_return finishReply(json.field("pop_maintenance_mode", *isOn));
}

QCoro::Task<Result<Reply>> refreshStats(const Call &call)
{
    return replyWith(
        readReport(call.engine, Statement("SELECT laneway.overview($1)", call.tenant)));
}

/// Whatever could wake a pop is in the journal.
QCoro::Task<Result<Reply>> notify(const Call &call)
{
    const Result<JsonDocument> body = parseBody(call);
    if (!body)
        co_return body.error();
    Input input;
    Fields fields(input, body->root());
    if (fields.name("queue").value_or("").empty())
        input.refuse("queue is required");
    if (!input)
        co_return input.error();
    const Result<> caughtUp = co_await call.engine.catchUp();
    if (!caughtUp)
        co_return caughtUp.error();
    co_return Reply::json(R"({"status":"ok"})");
}

/// Without authentication every caller is an administrator of the one cell.
QCoro::Task<Result<Reply>> identity(const Call &call)
{
    if (call.hasAuthentication)
        co_return Reply::json(R"({"error":"auth_required","code":"auth_required"})", 401);
    JsonWriter cell;
    cell.field("id", "local").field("slug", "local");
    JsonWriter json;
    json.beginObject()
        .field("user_id", "local")
        .field("email", nullptr)
        .field("tenant_slug", "local")
        .field("is_operator", false)
        .field("operator_enabled", false)
        .field("operator_live", false)
        .field("act_cluster_header", nullptr)
        .field("role", "admin")
        .field("cluster", "local")
        .field("standalone", true);
    json.key("acting_cluster").beginObject().fields(cell).endObject();
    json.key("clusters")
        .beginArray()
        .beginObject()
        .fields(cell)
        .field("role", "admin")
        .field("tenant_slug", "local")
        .field("tenant_id", call.tenant)
        .field("status", "active")
        .field("cell_slug", "local");
    co_return finishReply(json.endObject().endArray());
}

QCoro::Task<Result<Reply>> logIn(const Call &)
{
    Reply reply = Reply::json("{}", 302);
    reply.headers.emplace_back("Location", "/");
    co_return reply;
}

QCoro::Task<Result<Reply>> logOut(const Call &)
{
    co_return Reply::json(R"({"ok":true})");
}

} // namespace

Result<bool> readEnabled(const Call &call)
{
    const Result<JsonDocument> body = parseBody(call);
    Input input;
    if (const std::optional<bool> isOn =
            body ? Fields(input, body->root()).flag("enabled") : std::nullopt)
        return *isOn;
    return Error::invalid("enabled (boolean) is required");
}

void addSystemRoutes(Routes &routes)
{
    routes.push_back({"GET", "/api/v1/system/maintenance/pop", Access::Admin, showPopMaintenance});
    routes.push_back({"POST", "/api/v1/system/maintenance/pop", Access::Admin, setPopMaintenance});
    routes.push_back({"GET", "/api/v1/system/shared-state", Access::Admin, sharedState});
    routes.push_back({"POST", "/api/v1/stats/refresh", Access::Admin, refreshStats});
    routes.push_back({"POST", "/internal/api/notify", Access::Admin, notify});
    routes.push_back({"GET", "/auth/me", Access::Public, identity});
    routes.push_back({"GET", "/auth/login", Access::Public, logIn});
    routes.push_back({"POST", "/auth/logout", Access::Public, logOut});
}

} // namespace laneway
