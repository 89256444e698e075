#include "api/input.h"
#include "api/state/kvresults.h"
#include "api/state/ratelimit.h"
#include "api/state/stateroutes.h"
#include "engine/meters/meters.h"
#include "model/text.h"
#include "ops/quotas.h"

namespace laneway {
namespace {

using namespace std::chrono_literals;

/// Whether a reply is the list of results, or the only one.
enum class Form { List, Single };

Reply refusal(int status, std::string_view code, std::string_view detail,
              std::string_view reason = {})
{
    JsonWriter json;
    json.beginObject().field("error", code);
    if (!reason.empty())
        json.field("reason", reason);
    return Reply::json(json.field("detail", detail).endObject().take(), status);
}

Reply refusal(const KvFault &fault)
{
    if (fault.isTooLarge())
        return refusal(413, "payload_too_large", fault.detail, fault.reason);
    return refusal(400, "kv_bad_request", fault.detail, fault.reason);
}

Reply badBody(std::string_view detail)
{
    return refusal(400, "kv_bad_request", detail, "kv_bad_body");
}

Reply tryLater(Reply reply, std::chrono::seconds wait)
{
    reply.headers.emplace_back("Retry-After", std::to_string(wait.count()));
    return reply;
}

Reply failure(const Error &error)
{
    if (error.kind == Error::Kind::Internal)
        return refusal(500, "kv_error", error.message);
    return tryLater(refusal(503, "kv_unavailable", error.message), 1s);
}

Reply render(const KvOps &ops, JsonValue outcomes, Form form)
{
    JsonWriter json;
    if (outcomes.isObject()) {
        writeLostPrecondition(json.beginObject().field("reason", "kv_precondition"), outcomes, 0);
        return Reply::json(json.endObject().take());
    }

    if (form == Form::List)
        json.beginObject().key("results").beginArray();
    std::size_t index = 0;
    for (const JsonValue outcome : outcomes) {
        writeKvResult(json.beginObject().field("index", index), ops.ops().at(index), outcome);
        json.endObject();
        ++index;
    }
    if (form == Form::List)
        return Reply::json(json.endArray().endObject().take());

    Reply reply = Reply::json(json.take());
    if (const JsonValue version = (*outcomes.begin())["version"];
        !ops.writes() && !version.isMissing())
        reply.headers.emplace_back("ETag", '"' + std::string(version.raw()) + '"');
    return reply;
}

std::string_view labelOf(const KvOp &op)
{
    constexpr std::array labels{"get", "getMany", "getPrefix", "put", "delete", "incr"};
    return labels.at(std::size_t(op.kind));
}

/// `outcomes` is missing if the call failed, and an object if a precondition undid it.
void count(Meters &meters, const KvOps &ops, JsonValue outcomes, Instant began)
{
    const auto duration = std::chrono::steady_clock::now() - began;
    auto op = ops.ops().begin();
    const auto countNext = [&](std::string_view result) {
        meters.tally({Series::Family::KvOps, {labelOf(*op), result}});
        meters.time({Series::Family::KvDuration, {labelOf(*op)}}, duration);
        ++op;
    };
    for (const JsonValue outcome : outcomes.isArray() ? outcomes : JsonValue())
        countNext(op->writes() && !outcome["reason"].isAbsent() ? "rejected" : "applied");
    while (op != ops.ops().end())
        countNext(outcomes.isMissing() ? "error" : "rejected");
}

QCoro::Task<Reply> run(const Call &call, const KvOps &ops, Form form)
{
    Meters &meters = call.engine.meters();
    const auto countRefusal = [&](std::string_view reason) {
        if (!ops.writes())
            meters.tally({Series::Family::KvReadsRejected, {reason}});
    };
    if (const auto wait = throttle(call, ops.writes() ? CallKind::Write : CallKind::Read)) {
        countRefusal("rate_limited");
        co_return tryLater(refusal(429, "rate_limited", "too many key/value calls"), *wait);
    }

    const std::optional<std::string> overQuota =
        co_await call.ops.service<Quotas>().objection(call.tenant, Quotas::Store::Kv, ops.growth());
    if (overQuota)
        co_return refusal(403, "kv_quota_exceeded", *overQuota);

    const Instant began = std::chrono::steady_clock::now();
    const Records records = ops.records();
    const Result<Rows> rows = co_await call.engine.messagePool().query(
        "SELECT laneway.call_kv($1, $2)", call.tenant, records);
    if (!rows) {
        count(meters, ops, JsonValue(), began);
        co_return failure(rows.error());
    }
    const Field answer = (*rows)[0][0];
    if (answer.isNull()) {
        countRefusal("disabled");
        co_return tryLater(refusal(503, "kv_disabled", "an operator has paused key/value"), 1s);
    }
    const Result<JsonDocument> outcomes = JsonDocument::parse(answer.text());
    if (!outcomes)
        co_return failure(Error::internal(outcomes.error().message));
    Reply reply = render(ops, outcomes->root(), form);
    count(meters, ops, outcomes->root(), began);
    meters.tally({Series::Family::KvBytes, {"in"}}, std::ssize(call.request.body));
    meters.tally({Series::Family::KvBytes, {"out"}}, std::ssize(reply.body));
    co_return reply;
}

QCoro::Task<Result<Reply>> runList(const Call &call)
{
    const Result<JsonDocument> body = parseBody(call);
    if (!body)
        co_return badBody(body.error().message);
    const JsonValue list = body->root().isArray() ? body->root() : body->root()["operations"];
    if (!list.isArray())
        co_return badBody("the body must be an array, or an object with an operations array");

    KvOps ops(call.engine.options().kv, KvOps::Use::Alone);
    if (const std::optional<KvFault> fault = ops.read(list))
        co_return refusal(*fault);
    co_return co_await run(call, ops, Form::List);
}

QCoro::Task<Result<Reply>> runAtPath(const Call &call, std::string_view name)
{
    if (!call.request.query.empty()) {
        co_return refusal(400, "kv_bad_request",
                          "this route takes no query; percent-encode a ? that is part of the key",
                          "kv_no_query_string");
    }
    const bool hasBody = name != "get" && !trimmed(call.request.body).empty();
    const Result<JsonDocument> body = hasBody ? parseBody(call) : JsonDocument::parse("null");
    if (!body)
        co_return badBody(body.error().message);
    if (!body->root().isObject() && (name == "put" || !body->root().isAbsent()))
        co_return badBody("the body must be a JSON object");

    KvOps ops(call.engine.options().kv, KvOps::Use::Alone);
    if (const auto fault = ops.readAt(name, call.arguments[0], call.arguments[1], body->root()))
        co_return refusal(*fault);
    co_return co_await run(call, ops, Form::Single);
}

} // namespace

void addKvRoutes(Routes &routes)
{
    constexpr std::string_view entry = "/api/v1/kv/:ns/*key";
    routes.push_back({"POST", "/api/v1/kv", Access::ReadWrite, runList});
    routes.push_back(
        {"GET", entry, Access::ReadOnly, [](const Call &call) { return runAtPath(call, "get"); }});
    routes.push_back(
        {"PUT", entry, Access::ReadWrite, [](const Call &call) { return runAtPath(call, "put"); }});
    routes.push_back({"DELETE", entry, Access::ReadWrite,
                      [](const Call &call) { return runAtPath(call, "delete"); }});
}

} // namespace laneway
