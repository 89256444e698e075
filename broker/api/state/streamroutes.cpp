#include "api/admin/auditentry.h"
#include "api/state/kvops.h"
#include "api/state/stateroutes.h"
#include "api/state/streaminput.h"
#include "model/jsonwriter.h"

namespace laneway {
namespace {

QCoro::Task<Result<Reply>> registerQuery(const Call &call)
{
    const Result<JsonDocument> body = parseBody(call);
    if (!body)
        co_return body.error();
    Input input;
    Fields fields(input, body->root());
    const std::string_view name = readRequiredName(fields, "name");
    const std::string_view source = readRequiredName(fields, "source_queue");
    const std::string_view hash = readRequiredName(fields, "config_hash");
    const std::optional<std::string_view> sink = fields.name("sink_queue");
    const bool mayReset = fields.flag("reset").value_or(false);
    if (!input)
        co_return input.error();

    const std::string audit =
        auditEntry(call, {"resetStream",
                          "Discard the state of the stream query " + std::string(name), source});
    const Result<Rows> rows = co_await call.engine.adminPool().query(
        "SELECT *, laneway.audit_if(outcome = 'reset', $7)"
        " FROM laneway.register_stream_query($1, $2, $3, $4, $5, $6)",
        call.tenant, name, source, sink, hash, mayReset, audit);
    if (!rows)
        co_return rows.error();
    const Rows::Row row = (*rows)[0];
    const std::string_view outcome = row["outcome"].text();

    JsonWriter json;
    json.beginObject()
        .field("success", outcome != "mismatch")
        .field("query_id", row["query_id"].uuid())
        .field("name", name);
    if (outcome == "mismatch") {
        json.field("error", "config_hash mismatch: the query's state was built by "
                                + std::string(row["stored_hash"].text())
                                + "; send reset: true to discard it, or use another name");
        co_return Reply::json(json.endObject().take(), 409);
    }
    json.field("config_hash", hash)
        .field("fresh", outcome == "fresh")
        .field("reset", outcome == "reset");
    co_return Reply::json(json.endObject().take());
}

Reply refusedRead(const Error &error)
{
    JsonWriter json;
    json.beginObject()
        .field("success", false)
        .field("error", error.message)
        .field("rows", RawJson{"[]"});
    return Reply::json(json.endObject().take(), 400);
}

QCoro::Task<Result<Reply>> readState(const Call &call)
{
    const Result<JsonDocument> body = parseBody(call);
    if (!body)
        co_return body.error();
    Input input;
    Fields fields(input, body->root());
    const StateOwner owner = StateOwner::read(fields);
    std::vector<std::string_view> keys;
    for (const JsonValue key : fields.list("keys"))
        keys.push_back(readStateKey(fields, key, "each of keys"));
    std::string_view prefix;
    if (const JsonValue value = fields["key_prefix"]; !value.isAbsent())
        prefix = readStateKey(fields, value, "key_prefix");
    std::optional<std::string_view> ripeMs;
    if (const JsonValue value = fields["ripe_at_or_before"]; isDecimal(value))
        ripeMs = value.raw();
    else if (!value.isAbsent())
        fields.refuse("ripe_at_or_before", "must be a number of milliseconds since 1970");
    if (!input)
        co_return refusedRead(input.error());

    const Result<Rows> rows = co_await call.engine.messagePool().query(
        "SELECT key, value, laneway.iso_time(updated_at) AS updated_at"
        " FROM laneway.read_stream_state($1, $2, $3, $4, $5, $6::numeric)",
        call.tenant, owner.query, owner.partition, keys, prefix, ripeMs);
    if (!rows)
        co_return rows.error();
    JsonWriter json;
    json.beginObject().field("success", true).key("rows").beginArray();
    for (const Rows::Row row : *rows) {
        json.beginObject()
            .field("key", row["key"].text())
            .field("value", RawJson{row["value"].text()})
            .field("updated_at", row["updated_at"].text())
            .endObject();
    }
    co_return Reply::json(json.endArray().endObject().take());
}

QCoro::Task<Result<Reply>> listDuePartitions(const Call &call)
{
    const Result<JsonDocument> body = parseBody(call);
    if (!body)
        co_return body.error();
    Input input;
    Fields fields(input, body->root());
    const Uuid query = readRequiredId(fields, "query_id");
    const std::string_view group = readRequiredName(fields, "consumer_group");
    const Uuid after = fields["after"].isAbsent() ? Uuid() : readRequiredId(fields, "after");
    if (!input)
        co_return input.error();

    const Result<Rows> rows = co_await call.engine.adminPool().query(
        "SELECT laneway.due_stream_partitions($1, $2, $3, $4)::text AS reply", call.tenant, query,
        group, after);
    if (!rows)
        co_return rows.error();
    co_return Reply::json(std::string((*rows)[0]["reply"].text()));
}

} // namespace

void addStreamRoutes(Routes &routes)
{
    routes.push_back({"POST", "/streams/v1/queries", Access::ReadWrite, registerQuery});
    routes.push_back({"POST", "/streams/v1/state/get", Access::ReadOnly, readState});
    routes.push_back({"POST", "/streams/v1/state/due", Access::ReadWrite, listDuePartitions});
}

} // namespace laneway
