#include "api/admin/adminreply.h"
#include "api/auth/tenancy.h"
#include "api/ops/opsinput.h"
#include "engine/meters/meters.h"
#include "ops/sharedreports.h"
#include "ops/spool/spool.h"

namespace laneway {
namespace {

QCoro::Task<Result<Reply>> history(const Call &call)
{
    static const ParameterList parameters{{.name = "range",
                                           .type = Parameter::Type::Choice,
                                           .choices = {"15m", "1h", "6h", "24h", "7d", "30d"}},
                                          {.name = "queue"},
                                          {.name = "group"}};
    const Result<std::string> query = readQuery(call, parameters);
    if (!query)
        co_return query.error();

    auto &shared = call.ops.service<SharedReports>();
    const SharedReports::Second second = std::chrono::floor<std::chrono::seconds>(wallClock());
    const SharedReports::Key key{call.tenant, "history" + *query};
    if (std::optional<std::string> known = shared.find(second, key))
        co_return Reply::json(std::move(*known));
    Statement statement("SELECT laneway.ops_history($1, $2::jsonb)", call.tenant, *query);
    Result<std::string> report = co_await readReport(call.engine, std::move(statement));
    if (!report)
        co_return report.error();
    shared.keep(second, key, *report);
    co_return Reply::json(std::move(*report));
}

std::string timeText(Timestamp time)
{
    return formatTime(time, Fraction::Millis);
}

void writeSelf(JsonWriter &json, const Call &call)
{
    Engine &engine = call.engine;
    json.beginObject()
        .field("id", engine.brokerId())
        .field("name", engine.options().name)
        .field("version", LANEWAY_VERSION)
        .field("startedAt", timeText(engine.meters().startedAt()))
        .field("lastSeen", timeText(wallClock()))
        .field("alive", true)
        .field("self", true)
        .field("memoryBytes", ProcessUsage::read().residentBytes)
        .field("spool", RawJson{call.ops.service<Spool>().status().toJson()})
        .endObject();
}

/// The shape of laneway.ops_cell() without the database's figures, which are out of reach or not
/// for this caller.
Reply bareCell(const Call &call, const DatabaseState &database, std::string_view storage = "[]")
{
    const RawJson none{"[]"};
    JsonWriter json;
    json.beginObject().field("asOf", timeText(wallClock())).field("version", LANEWAY_VERSION);
    json.key("brokers").beginArray();
    if (seesCell(call))
        writeSelf(json, call);
    json.endArray()
        .key("database")
        .beginObject()
        .field("up", database.isUp)
        .field("since", timeText(database.since))
        .field("error",
               database.isUp ? std::nullopt : std::optional(failureText(call, database.error)));
    for (const char *unknown :
         {"version", "sizeBytes", "fsync", "synchronousCommit", "connections", "maxConnections"})
        json.field(unknown, nullptr);
    json.field("tables", none).field("vacuumHolders", none).endObject();
    return finishReply(json.field("storage", RawJson{storage}).field("switches", none));
}

QCoro::Task<Result<Reply>> cell(const Call &call)
{
    if (const Result<std::string> query = readQuery(call, {}); !query)
        co_return query.error();
    const DatabaseState database = call.engine.meters().database();
    if (!database.isUp)
        co_return bareCell(call, database);

    Statement statement =
        seesCell(call)
            ? Statement("SELECT laneway.ops_cell($1, $2, $3, $4)", call.tenant,
                        call.engine.brokerId(), std::string_view(LANEWAY_VERSION), database.since)
            : Statement("SELECT laneway.storage_json($1)", call.tenant);
    Result<std::string> report = co_await readReport(call.engine, std::move(statement));
    if (report)
        co_return seesCell(call) ? Reply::json(std::move(*report))
                                 : bareCell(call, database, *report);
    if (report.error().beforeWriting().kind != Error::Kind::Unavailable)
        co_return report.error();
    co_return bareCell(call, {false, wallClock(), report.error().message});
}

QCoro::Task<Result<Reply>> keys(const Call &call)
{
    if (const Result<std::string> query = readQuery(call, {}); !query)
        co_return query.error();
    Statement statement("SELECT laneway.ops_encryption()");
    co_return co_await replyWith(readReport(call.engine, std::move(statement)));
}

} // namespace

void addCellRoutes(Routes &routes)
{
    routes.push_back({"GET", "/api/v1/ops/history", Access::ReadOnly, history});
    routes.push_back({"GET", "/api/v1/ops/cell", Access::ReadOnly, cell});
    routes.push_back({"GET", "/api/v1/ops/keys", Access::Admin, keys});
}

} // namespace laneway
