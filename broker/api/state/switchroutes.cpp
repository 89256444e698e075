#include "api/admin/auditentry.h"
#include "api/input.h"
#include "api/state/stateroutes.h"
#include "model/jsonwriter.h"

namespace laneway {
namespace {

Reply render(Rows::Row cell)
{
    JsonWriter json;
    json.beginObject()
        .field("kvEnabled", cell["kv_enabled"].boolean())
        .field("timersScheduleEnabled", cell["timers_schedule_enabled"].boolean())
        .field("timersFireEnabled", cell["timers_fire_enabled"].boolean());
    // Clients read these too. They describe a table of quotas, and Laneway's are settings.
    json.field("quotaTenants", 0).field("quotaAgeMs", 0).field("quotaHot", false);
    return Reply::json(json.endObject().take());
}

QCoro::Task<Result<Reply>> showSwitches(const Call &call)
{
    const Result<Rows> cell = co_await call.engine.adminPool().query(
        "SELECT kv_enabled, timers_schedule_enabled, timers_fire_enabled FROM laneway.cell");
    if (!cell)
        co_return cell.error();
    co_return render((*cell)[0]);
}

QCoro::Task<Result<Reply>> setSwitches(const Call &call)
{
    const Result<JsonDocument> body = parseBody(call);
    if (!body)
        co_return body.error();
    Input input;
    Fields fields(input, body->root());
    const std::optional<bool> kv = fields.flag("kv");
    const std::optional<bool> schedule = fields.flag("timersSchedule");
    const std::optional<bool> fire = fields.flag("timersFire");
    if (!kv && !schedule && !fire)
        input.refuse("at least one of kv, timersSchedule and timersFire (boolean) is required");
    if (!input)
        co_return input.error();

    constexpr const char *update = R"(
        UPDATE laneway.cell
        SET kv_enabled = coalesce($1, kv_enabled),
            timers_schedule_enabled = coalesce($2, timers_schedule_enabled),
            timers_fire_enabled = coalesce($3, timers_fire_enabled)
        RETURNING kv_enabled, timers_schedule_enabled, timers_fire_enabled,
                  laneway.audit_if(true, $4))";
    const std::string audit =
        auditEntry(call, {"setSwitch", "Set the switches " + minified(body->root().raw())});
    const Result<Rows> cell =
        co_await call.engine.adminPool().query(update, kv, schedule, fire, audit);
    if (!cell)
        co_return cell.error();
    if (fire == true)
        call.engine.expectDue(std::chrono::milliseconds(0));
    co_return render((*cell)[0]);
}

} // namespace

void addSwitchRoutes(Routes &routes)
{
    routes.push_back({"GET", "/api/v1/system/kv-timers", Access::Admin, showSwitches});
    routes.push_back({"POST", "/api/v1/system/kv-timers", Access::Admin, setSwitches});
}

} // namespace laneway
