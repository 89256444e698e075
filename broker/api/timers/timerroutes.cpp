#include "api/admin/adminreply.h"
#include "api/input.h"
#include "api/routes.h"
#include "api/state/ratelimit.h"
#include "api/timers/timerops.h"
#include "engine/meters/meters.h"
#include "engine/movers/movers.h"
#include "model/limits.h"
#include "model/text.h"
#include "ops/quotas.h"

#include <algorithm>

namespace laneway {
namespace {

constexpr std::int64_t defaultPageRows = 100;
constexpr std::int64_t mostPageRows = 1000;

Reply failure(const TimerFault &fault)
{
    JsonWriter json;
    json.beginObject().field("error", fault.code);
    if (!fault.reason.empty())
        json.field("reason", fault.reason);
    Reply reply = finishReply(json.field("detail", fault.detail), fault.status);
    if (fault.status == 503)
        reply.headers.emplace_back("Retry-After", "1");
    return reply;
}

Reply failure(const Error &error)
{
    if (error.kind == Error::Kind::Invalid)
        return failure(TimerFault{.reason = "QTIMER " + error.message, .detail = error.message});
    if (error.kind == Error::Kind::Internal)
        return failure(TimerFault{.status = 500, .code = "timers_error", .detail = error.message});
    return failure(
        TimerFault{.status = 503, .code = "timers_unavailable", .detail = error.message});
}

std::string_view requiredName(Parameters &parameters, std::size_t index, std::string_view what)
{
    const std::string_view name = parameters.nameArgument(index, what);
    if (name.empty())
        parameters.refuse(std::string(what) + " is required");
    return name;
}

QCoro::Task<Result<Rows>> apply(const Call &call, const TimerOps &ops)
{
    return call.engine.messagePool().query("SELECT * FROM laneway.change_timers($1, $2)",
                                           call.tenant, ops.records());
}

QCoro::Task<Result<Rows>> applyEncrypted(const Call &call, TimerOps &ops)
{
    Result<> encrypted = co_await ops.encryptFlagged(call.engine, call.tenant);
    if (!encrypted)
        co_return encrypted.error();
    Result<Rows> rows = co_await apply(call, ops);
    if (!rows || (*rows)[0]["plain_for"].isNull())
        co_return rows;
    encrypted = ops.encryptAll((*rows)[0]["plain_for"].text());
    if (!encrypted)
        co_return encrypted.error();
    co_return co_await apply(call, ops);
}

/// The engine rings the other brokers' bell a moment later. Ringing it before the reply keeps a
/// timer on time even if this broker dies in that moment.
QCoro::Task<> announce(Engine &engine, std::chrono::milliseconds delay)
{
    engine.expectDue(delay);
    if (delay <= Movers::noticeTime)
        static_cast<void>(co_await engine.messagePool().query("NOTIFY laneway_due"));
}

std::string_view refusalLabel(const TimerFault &fault)
{
    if (fault.code == "timer_horizon_exceeded")
        return "horizon";
    return fault.code == "payload_too_large" ? "payload_too_large" : "shape";
}

QCoro::Task<Result<Reply>> change(const Call &call)
{
    const auto countRefusal = [&](std::string_view reason) {
        call.engine.meters().tally({Series::Family::TimersRejected, {reason}});
    };
    const Result<JsonDocument> body = parseBody(call);
    if (!body) {
        countRefusal("shape");
        co_return failure(TimerFault{.reason = "timers_bad_body", .detail = body.error().message});
    }
    const JsonValue root = body->root();
    TimerOps ops;
    if (const auto fault = ops.read(root.isObject() ? root["operations"] : root,
                                    call.engine.options(), call.subject)) {
        countRefusal(refusalLabel(*fault));
        co_return failure(*fault);
    }
    if (const auto wait = ops.shortestDelay() ? throttle(call, CallKind::Write) : std::nullopt) {
        countRefusal("rate_limited");
        Reply reply = failure(TimerFault{
            .status = 429, .code = "rate_limited", .detail = "too many key/value and timer calls"});
        reply.headers.emplace_back("Retry-After", std::to_string(wait->count()));
        co_return reply;
    }
    const std::optional<std::string> overQuota = co_await call.ops.service<Quotas>().objection(
        call.tenant, Quotas::Store::Timers, ops.growth());
    if (overQuota) {
        countRefusal("quota");
        co_return failure(
            TimerFault{.status = 403, .code = "timers_quota_exceeded", .detail = *overQuota});
    }

    const Result<Rows> rows = co_await applyEncrypted(call, ops);
    if (!rows) {
        countRefusal(rows.error().kind == Error::Kind::Invalid ? "shape" : "unavailable");
        co_return failure(rows.error());
    }
    const Field results = (*rows)[0][0];
    if (results.isNull()) {
        countRefusal("disabled");
        co_return failure(TimerFault{.status = 503,
                                     .code = "timers_disabled",
                                     .detail = "an operator has paused the scheduling of timers"});
    }
    if (const auto delay = ops.shortestDelay())
        co_await announce(call.engine, *delay);
    co_return Reply::json(R"({"results":)" + minified(results.text()) + "}");
}

QCoro::Task<Result<Reply>> cancel(const Call &call)
{
    Parameters parameters(call);
    const std::string_view queue = requiredName(parameters, 0, "queue");
    const std::string_view key = requiredName(parameters, 1, "timerKey");
    const std::optional<std::string_view> txn = parameters.text("txn");
    if (txn
        && (txn->size() > limits::transactionIdBytes || hasControlCharacter(*txn) || !isUtf8(*txn)))
        parameters.refuse("txn is not a valid transaction id");
    if (!parameters)
        co_return failure(parameters.error());

    TimerOps ops;
    ops.addCancel(queue, key, txn);
    const Result<Rows> rows = co_await apply(call, ops);
    if (!rows)
        co_return failure(rows.error());
    const std::string listOfOne = minified((*rows)[0][0].text());
    co_return Reply::json(listOfOne.substr(1, listOfOne.size() - 2));
}

QCoro::Task<Result<Reply>> peek(const Call &call)
{
    Parameters parameters(call);
    const std::string_view queue = requiredName(parameters, 0, "queue");
    const std::string_view key = requiredName(parameters, 1, "timerKey");
    if (!parameters)
        co_return failure(parameters.error());

    const Result<Rows> rows = co_await call.engine.adminPool().query(
        "SELECT * FROM laneway.peek_timer($1, $2, $3)", call.tenant, queue, key);
    if (!rows)
        co_return failure(rows.error().beforeWriting());
    JsonWriter json;
    json.beginObject().field("found", !rows->empty());
    if (rows->empty())
        co_return finishReply(json.field("queue", queue).field("timerKey", key));

    const Rows::Row row = (*rows)[0];
    const auto message = StoredMessage::read(SegmentReader::open(row["body"].text()), 0);
    if (!message)
        co_return failure(message.error());
    const std::string_view payload = message->view().payload;
    writeMembers(json, minified(row["record"].text()));
    json.field("payload", QByteArray::fromRawData(payload.data(), qsizetype(payload.size()))
                              .toBase64()
                              .toStdString());
    co_return finishReply(json);
}

QCoro::Task<Result<Reply>> list(const Call &call)
{
    Parameters parameters(call);
    const std::string_view queue = requiredName(parameters, 0, "queue");
    const std::string_view after = parameters.name("after").value_or("");
    const int limit = int(std::clamp<std::int64_t>(
        parameters.integer("limit").value_or(defaultPageRows), 1, mostPageRows));
    if (!parameters)
        co_return failure(parameters.error());

    const Result<Rows> rows = co_await call.engine.adminPool().query(
        "SELECT * FROM laneway.list_timers($1, $2, $3, $4)", call.tenant, queue, after, limit + 1);
    if (!rows)
        co_return failure(rows.error());

    JsonWriter json;
    json.beginObject().key("rows").beginArray();
    for (int i = 0; i < std::min(rows->size(), limit); ++i)
        json.value(RawJson{minified((*rows)[i]["record"].text())});
    std::optional<std::string_view> nextAfter;
    if (rows->size() > limit)
        nextAfter = (*rows)[limit - 1]["timer_key"].text();
    json.endArray().field("truncated", nextAfter.has_value()).field("nextAfter", nextAfter);
    co_return finishReply(json);
}

} // namespace

void addTimerRoutes(Routes &routes)
{
    routes.push_back({"POST", "/api/v1/timers", Access::WriteOnly, change});
    routes.push_back({"GET", "/api/v1/timers/:queue", Access::ReadOnly, list});
    routes.push_back({"GET", "/api/v1/timers/:queue/*timerKey", Access::ReadOnly, peek});
    routes.push_back({"DELETE", "/api/v1/timers/:queue/*timerKey", Access::ReadWrite, cancel});
}

} // namespace laneway
