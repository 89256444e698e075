#include "api/admin/adminreply.h"
#include "api/auth/tenancy.h"
#include "api/ops/opsinput.h"
#include "engine/meters/meters.h"
#include "model/queueoptions.h"
#include "ops/spool/spool.h"
#include "ops/survey/survey.h"

namespace laneway {
namespace {

using Type = Parameter::Type;
using Answer = QCoro::Task<Result<Reply>>;

Parameter required(std::string_view name)
{
    return {.name = name, .isRequired = true};
}

std::string timeText(Timestamp time)
{
    return formatTime(time, Fraction::Millis);
}

Answer answerFromSurvey(const Call &call, const char *sql, const ParameterList &parameters)
{
    co_await call.ops.service<Survey>().look();
    co_return co_await answerQuery(call, sql, parameters);
}

/// The database's state if `error` means that it is away, which the engine may not have met yet.
std::optional<DatabaseState> outageBehind(const Call &call, const Error &error)
{
    if (error.beforeWriting().kind != Error::Kind::Unavailable)
        return std::nullopt;
    const DatabaseState known = call.engine.meters().database();
    return known.isUp ? DatabaseState{false, wallClock(), error.message} : known;
}

Reply summaryReply(const Call &call, const DatabaseState &database,
                   const std::optional<std::string> &figures, std::string_view findingCounts)
{
    JsonWriter json;
    json.beginObject();
    if (figures) {
        writeMembers(json, *figures);
    } else {
        for (const char *name :
             {"asOf", "queues", "groups", "partitions", "messages", "bytes", "lag", "lagSeconds",
              "deadLetters", "leases", "timers", "runningOperations"})
            json.field(name, nullptr);
        json.key("rates").beginObject();
        for (const char *name : {"pushed", "consumed", "deadLettered", "bytesIn"})
            json.field(name, nullptr);
        json.endObject();
    }
    json.key("database").beginObject().field("up", database.isUp);
    json.field("since", timeText(database.since));
    json.field("error",
               database.isUp ? std::nullopt : std::optional(failureText(call, database.error)))
        .endObject();
    const std::string spool = seesCell(call) ? call.ops.service<Spool>().status().toJson() : "null";
    json.field("spool", RawJson{spool});
    return finishReply(json.field("findings", RawJson{findingCounts}));
}

Answer summary(const Call &call)
{
    if (const Result<std::string> query = readQuery(call, {}); !query)
        co_return query.error();
    auto &survey = call.ops.service<Survey>();
    DatabaseState database = call.engine.meters().database();
    if (database.isUp) {
        co_await survey.look();
        const Result<Rows> rows = co_await call.engine.adminPool().query(
            "SELECT * FROM laneway.ops_summary($1, $2)", call.tenant, seesCell(call));
        if (rows) {
            const std::string figures = minified((*rows)[0]["figures"].text());
            survey.remember(call.tenant, figures);
            co_return summaryReply(call, database, figures,
                                   minified((*rows)[0]["findings"].text()));
        }
        const std::optional<DatabaseState> outage = outageBehind(call, rows.error());
        if (!outage)
            co_return rows.error();
        database = *outage;
    }
    // The outage is then the only finding.
    co_return summaryReply(call, database, survey.recall(call.tenant),
                           R"({"critical":1,"warning":0,"info":0})");
}

std::string fateOfPushes(const SpoolStatus &spool)
{
    const std::string held =
        spool.messages == 1 ? "1 message" : std::to_string(spool.messages) + " messages";
    if (spool.state == SpoolStatus::State::Off)
        return "Pushes are refused, as this broker has no spool.";
    return spool.takesPushes()
               ? "Pushes go to this broker's spool, which holds " + held + '.'
               : "Pushes fail: this broker's spool holds " + held + " and can take no more.";
}

std::string causeOfOutage(const Call &call, const DatabaseState &database)
{
    const SpoolStatus spool = call.ops.service<Spool>().status();
    if (seesCell(call))
        return fateOfPushes(spool) + " The last error: " + database.error;
    return spool.takesPushes() ? "Pushes are kept, and delivered when it is back." : "Pushes fail.";
}

Reply outageFinding(const Call &call, const DatabaseState &database)
{
    JsonWriter json;
    json.beginObject()
        .key("items")
        .beginArray()
        .beginObject()
        .field("id", "databaseAway")
        .field("kind", "databaseAway")
        .field("severity", "critical")
        .field("title", "This broker cannot reach its database")
        .field("cause", causeOfOutage(call, database))
        .field("suggestion",
               seesCell(call)
                   ? "Check that PostgreSQL runs, has disk space and can be reached. The "
                     "broker reconnects by itself."
                   : "Tell the cell's operator if it lasts. The broker reconnects by itself.")
        .field("since", timeText(database.since))
        .field("place", "/cell");
    for (const char *name : {"queue", "group", "snoozedUntil", "fix"})
        json.field(name, nullptr);
    json.endObject().endArray().field("next", nullptr).field("total", 1);
    return finishReply(json.field("asOf", timeText(wallClock())));
}

Answer findings(const Call &call)
{
    static const ParameterList parameters =
        paged({{.name = "snoozed", .type = Type::Flag}, {.name = "queue"}, {.name = "group"}});
    if (const Result<std::string> query = readQuery(call, parameters); !query)
        co_return query.error();
    if (const DatabaseState database = call.engine.meters().database(); !database.isUp)
        co_return outageFinding(call, database);
    Result<Reply> reply =
        co_await answerFromSurvey(call, "SELECT laneway.ops_findings($1, $2::jsonb)", parameters);
    const std::optional<DatabaseState> outage =
        reply ? std::nullopt : outageBehind(call, reply.error());
    if (outage)
        co_return outageFinding(call, *outage);
    co_return reply;
}

Answer thresholds(const Call &call)
{
    static const ParameterList none;
    return answerQuery(call, "SELECT laneway.ops_thresholds($1, $2::jsonb)", none);
}

Answer queues(const Call &call)
{
    static const ParameterList parameters =
        paged({{.name = "namespace"}, {.name = "task"}},
              {"name", "namespace", "messages", "bytes", "lag", "lagSeconds", "deadLetters",
               "partitions", "pushed"});
    return answerFromSurvey(call, "SELECT laneway.ops_queues($1, $2::jsonb)", parameters);
}

Answer queue(const Call &call)
{
    static const ParameterList parameters{required("queue")};
    return answerFromSurvey(call, "SELECT laneway.ops_queue($1, $2::jsonb)", parameters);
}

Answer queueOptions(const Call &call)
{
    if (const Result<std::string> query = readQuery(call, {}); !query)
        co_return query.error();
    Statement statement("SELECT laneway.ops_queue_options($1::jsonb)", QueueOptions().toJson());
    co_return co_await replyWith(readReport(call.engine, std::move(statement)));
}

Answer groups(const Call &call)
{
    static const ParameterList parameters =
        paged({{.name = "queue"}}, {"lag", "lagSeconds", "name", "deadLetters", "workers"});
    return answerFromSurvey(call, "SELECT laneway.ops_groups($1, $2::jsonb)", parameters);
}

Answer group(const Call &call)
{
    static const ParameterList parameters{required("queue"), required("group")};
    return answerFromSurvey(call, "SELECT laneway.ops_group($1, $2::jsonb)", parameters);
}

Answer partitions(const Call &call)
{
    static const ParameterList parameters =
        paged({required("queue")}, {"name", "messages", "lag", "lastPushAt"});
    return answerFromSurvey(call, "SELECT laneway.ops_partitions($1, $2::jsonb)", parameters);
}

Answer groupPartitions(const Call &call)
{
    static const ParameterList parameters =
        paged({required("queue"),
               required("group"),
               {.name = "state",
                .type = Type::Choice,
                .choices = {"working", "waiting", "backingOff", "crashLoop", "held", "paused",
                            "delayed", "limited", "caughtUp"}}},
              {"lagSeconds", "lag", "name"});
    return answerFromSurvey(call, "SELECT laneway.ops_group_partitions($1, $2::jsonb)", parameters);
}

Answer partition(const Call &call)
{
    static const ParameterList parameters{required("queue"), required("partition")};
    return answerQuery(call, "SELECT laneway.ops_partition($1, $2::jsonb)", parameters);
}

Answer emptyPop(const Call &call)
{
    static const ParameterList parameters{
        required("queue"), {.name = "group"}, {.name = "partition"}};
    return answerQuery(call, "SELECT laneway.ops_empty_pop($1, $2::jsonb)", parameters);
}

Answer leases(const Call &call)
{
    static const ParameterList parameters = paged(
        {{.name = "queue"}, {.name = "group"}, {.name = "partition"}}, {"startedAt", "expiresAt"});
    return answerQuery(call, "SELECT laneway.ops_leases($1, $2::jsonb)", parameters);
}

} // namespace

void addSurveyRoutes(Routes &routes)
{
    routes.push_back({"GET", "/api/v1/ops/summary", Access::ReadOnly, summary});
    routes.push_back({"GET", "/api/v1/ops/findings", Access::ReadOnly, findings});
    routes.push_back({"GET", "/api/v1/ops/thresholds", Access::ReadOnly, thresholds});
    routes.push_back({"GET", "/api/v1/ops/queues", Access::ReadOnly, queues});
    routes.push_back({"GET", "/api/v1/ops/queue", Access::ReadOnly, queue});
    routes.push_back({"GET", "/api/v1/ops/queue-options", Access::ReadOnly, queueOptions});
    routes.push_back({"GET", "/api/v1/ops/groups", Access::ReadOnly, groups});
    routes.push_back({"GET", "/api/v1/ops/group", Access::ReadOnly, group});
    routes.push_back({"GET", "/api/v1/ops/partitions", Access::ReadOnly, partitions});
    routes.push_back({"GET", "/api/v1/ops/group-partitions", Access::ReadOnly, groupPartitions});
    routes.push_back({"GET", "/api/v1/ops/partition", Access::ReadOnly, partition});
    routes.push_back({"GET", "/api/v1/ops/empty-pop", Access::ReadOnly, emptyPop});
    routes.push_back({"GET", "/api/v1/ops/leases", Access::ReadOnly, leases});
}

} // namespace laneway
