#include "api/admin/adminreply.h"
#include "api/ops/opsinput.h"
#include "model/limits.h"
#include "ops/browse/messagejson.h"
#include "store/segment.h"

// What applications keep beside their messages: timers, key/value entries, streams and traces.

namespace laneway {
namespace {

using Type = Parameter::Type;

/// The parameters of a page that has one order.
ParameterList inFixedOrder(ParameterList own)
{
    ParameterList parameters = paged(std::move(own));
    std::erase_if(parameters, [](const Parameter &parameter) { return parameter.name == "order"; });
    return parameters;
}

/// A page of rows that have `facts`, `next` and `total`. `writeRest` adds an item's other members.
Result<Reply> pageOf(const Call &call, const Result<Rows> &rows,
                     Result<> (*writeRest)(JsonWriter &, const Rows::Row &))
{
    if (!rows)
        return rows.error();
    const bool isFirst = call.request.parameter("after").value_or("").empty();
    std::optional<std::int64_t> total = isFirst ? std::optional<std::int64_t>(0) : std::nullopt;
    std::optional<std::string_view> next;
    JsonWriter json;
    json.beginObject().key("items").beginArray();
    for (const Rows::Row row : *rows) {
        writeMembers(json.beginObject(), minified(row["facts"].text()));
        if (const Result<> written = writeRest(json, row); !written)
            return written.error();
        json.endObject();
        next = row["next"].optional(&Field::text);
        total = row["total"].optional(&Field::integer);
    }
    const auto now = std::chrono::floor<Timestamp::duration>(std::chrono::system_clock::now());
    json.endArray().field("next", next).field("total", total);
    return finishReply(json.field("asOf", formatTime(now, Fraction::Millis)));
}

Result<SegmentReader> openTimer(const Rows::Row &row)
{
    Result<SegmentReader> segment = SegmentReader::open(row["body"].text());
    if (segment && segment->messages().empty())
        return Error::internal("a stored timer holds no message");
    return segment;
}

QCoro::Task<Result<Reply>> getTimers(const Call &call)
{
    static const ParameterList parameters =
        inFixedOrder({{.name = "queue"}, {.name = "partition"}});
    const Result<std::string> query = readQuery(call, parameters);
    if (!query)
        co_return query.error();
    const Result<Rows> rows = co_await call.engine.adminPool().query(
        "SELECT * FROM laneway.timer_page($1, $2::jsonb)", call.tenant, *query);
    co_return pageOf(call, rows, [](JsonWriter &json, const Rows::Row &row) -> Result<> {
        const Result<SegmentReader> segment = openTimer(row);
        if (!segment)
            return segment.error();
        writeBrief(json, segment->messages().front());
        return Done{};
    });
}

QCoro::Task<Result<Reply>> getTimer(const Call &call)
{
    static const ParameterList parameters{{.name = "queue", .isRequired = true},
                                          {.name = "key", .type = Type::Text},
                                          {.name = "id", .type = Type::Integer}};
    const Result<std::string> query = readQuery(call, parameters);
    if (!query)
        co_return query.error();
    const Result<Rows> rows = co_await call.engine.adminPool().query(
        "SELECT * FROM laneway.one_timer($1, $2::jsonb)", call.tenant, *query);
    const Result<SegmentReader> segment = rows ? openTimer((*rows)[0]) : rows.error();
    if (!segment)
        co_return segment.error();
    JsonWriter json;
    writeMembers(json.beginObject(), minified((*rows)[0]["facts"].text()));
    writeBrief(json, segment->messages().front());
    writeContent(json, segment->messages().front(), (*rows)[0]["deliver_at"].time());
    co_return finishReply(json);
}

QCoro::Task<Result<Reply>> getKvEntries(const Call &call)
{
    static const ParameterList parameters =
        inFixedOrder({{.name = "namespace"}, {.name = "prefix", .type = Type::Text}});
    return answerQuery(call, "SELECT laneway.kv_page($1, $2::jsonb)", parameters);
}

QCoro::Task<Result<Reply>> getKvEntry(const Call &call)
{
    static const ParameterList parameters{{.name = "namespace", .isRequired = true},
                                          {.name = "key", .type = Type::Text, .isRequired = true}};
    return answerQuery(call, "SELECT laneway.kv_entry($1, $2::jsonb)", parameters);
}

QCoro::Task<Result<Reply>> getStreams(const Call &call)
{
    static const ParameterList parameters = inFixedOrder({});
    return answerQuery(call, "SELECT laneway.stream_page($1, $2::jsonb)", parameters);
}

QCoro::Task<Result<Reply>> getStreamState(const Call &call)
{
    static const ParameterList parameters = inFixedOrder({{.name = "name", .isRequired = true}});
    return answerQuery(call, "SELECT laneway.stream_state_page($1, $2::jsonb)", parameters);
}

QCoro::Task<Result<Reply>> getTraces(const Call &call)
{
    static const ParameterList parameters{
        {.name = "queue"},
        {.name = "partition"},
        {.name = "transactionId", .type = Type::Text, .highest = limits::transactionIdBytes},
        {.name = "name"},
        {.name = "limit", .type = Type::Integer, .lowest = 1, .highest = 500},
        {.name = "after", .type = Type::Text}};
    const Result<std::string> query = readQuery(call, parameters);
    if (!query)
        co_return query.error();
    const IdHash hash = IdHash::of(call.request.parameter("transactionId").value_or(""));
    const Bytes hashBytes{hash.view()};
    const Result<Rows> rows = co_await call.engine.adminPool().query(
        "SELECT * FROM laneway.trace_page($1, $2::jsonb, $3)", call.tenant, *query, hashBytes);
    co_return pageOf(call, rows, [](JsonWriter &json, const Rows::Row &row) -> Result<> {
        json.field("transactionId", row["transaction_id"].text());
        json.field("eventType", row["event_type"].text());
        return Done{};
    });
}

QCoro::Task<Result<Reply>> getTraceNames(const Call &call)
{
    static const ParameterList parameters = inFixedOrder({});
    return answerQuery(call, "SELECT laneway.trace_name_page($1, $2::jsonb)", parameters);
}

} // namespace

void addListRoutes(Routes &routes)
{
    routes.push_back({"GET", "/api/v1/ops/timers", Access::ReadOnly, getTimers});
    routes.push_back({"GET", "/api/v1/ops/timer", Access::ReadOnly, getTimer});
    routes.push_back({"GET", "/api/v1/ops/kv", Access::ReadOnly, getKvEntries});
    routes.push_back({"GET", "/api/v1/ops/kv-entry", Access::ReadOnly, getKvEntry});
    routes.push_back({"GET", "/api/v1/ops/streams", Access::ReadOnly, getStreams});
    routes.push_back({"GET", "/api/v1/ops/stream-state", Access::ReadOnly, getStreamState});
    routes.push_back({"GET", "/api/v1/ops/traces", Access::ReadOnly, getTraces});
    routes.push_back({"GET", "/api/v1/ops/trace-names", Access::ReadOnly, getTraceNames});
}

} // namespace laneway
