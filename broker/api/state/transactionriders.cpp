#include "api/state/transactionriders.h"

#include "api/state/kvresults.h"
#include "api/state/ratelimit.h"
#include "ops/quotas.h"

namespace laneway {
namespace {

Rollback rollbackFor(const KvFault &fault)
{
    using enum KvFault::Kind;
    const int status = fault.kind == List ? 400 : fault.kind == LargeValue ? 413 : 200;
    return {status, fault.isTooLarge() ? "payload_too_large" : "bad_request",
            std::string(fault.reason) + ": " + fault.detail};
}

} // namespace

JsonWriter Rollback::begin() const
{
    JsonWriter json;
    json.beginObject()
        .field("transactionId", mintId())
        .field("success", false)
        .field("reason", reason)
        .field("error", error)
        .field("results", RawJson{"[]"});
    return json;
}

Reply Rollback::reply() const
{
    return Reply::json(begin().endObject().take(), status);
}

TransactionRiders::TransactionRiders(const Call &call)
    : m_call(call), m_kv(call.engine.options().kv, KvOps::Use::Rider)
{
}

std::optional<Rollback> TransactionRiders::read(JsonValue body)
{
    const JsonValue kv = body["kv"];
    const JsonValue timers = body["timers"];
    for (const auto &[name, list] : {std::pair("kv", kv), std::pair("timers", timers)}) {
        if (!list.isAbsent() && !list.isArray())
            return Rollback{400, "bad_request",
                            std::string("bad body: ") + name + " must be an array"};
    }
    if (const std::optional<KvFault> fault = m_kv.read(kv))
        return rollbackFor(*fault);
    if (timers.isArray()) {
        if (const std::optional<TimerFault> fault =
                m_timers.read(timers, m_call.engine.options(), m_call.subject))
            return Rollback{fault->transactionStatus, fault->transactionReason, fault->detail};
    }
    return std::nullopt;
}

QCoro::Task<std::optional<Rollback>> TransactionRiders::admit() const
{
    const bool writes = m_kv.writes() || m_timers.shortestDelay();
    if ((writes || !m_kv.ops().empty())
        && throttle(m_call, writes ? CallKind::Write : CallKind::Read))
        co_return Rollback{429, "rate_limited", "too many key/value and timer calls"};
    if (!writes)
        co_return std::nullopt;

    auto &quotas = m_call.ops.service<Quotas>();
    std::optional<std::string> objection =
        co_await quotas.objection(m_call.tenant, Quotas::Store::Kv, m_kv.growth());
    if (objection)
        co_return Rollback{403, "kv_quota_exceeded", *objection};
    objection = co_await quotas.objection(m_call.tenant, Quotas::Store::Timers, m_timers.growth());
    if (objection)
        co_return Rollback{403, "timers_quota_exceeded", *objection};
    co_return std::nullopt;
}

QCoro::Task<Result<TransactionOutcome>> TransactionRiders::commit(Transaction transaction)
{
    Engine &engine = m_call.engine;
    if (!m_timers.shortestDelay()) {
        if (!isEmpty())
            transaction.riders = Riders{.kv = m_kv.records(), .timers = m_timers.records()};
        co_return co_await engine.transact(std::move(transaction));
    }

    Result<> encrypted = co_await m_timers.encryptFlagged(engine, m_call.tenant);
    if (!encrypted)
        co_return encrypted.error();
    transaction.riders = Riders{.kv = m_kv.records(), .timers = m_timers.records()};
    Result<TransactionOutcome> outcome = co_await engine.transact(transaction);
    if (!outcome || outcome->kind != TransactionOutcome::Kind::RiderRefused)
        co_return outcome;
    const Result<JsonDocument> results = JsonDocument::parse(outcome->riderResults);
    if (!results || results->root()["refusal"].text() != "not_encrypted")
        co_return outcome;

    encrypted = m_timers.encryptAll(results->root()["queue"].text());
    if (!encrypted)
        co_return encrypted.error();
    transaction.riders->timers = m_timers.records();
    co_return co_await engine.transact(std::move(transaction));
}

void TransactionRiders::announce() const
{
    if (const auto delay = m_timers.shortestDelay())
        m_call.engine.expectDue(*delay);
}

void TransactionRiders::writeResults(JsonWriter &json, JsonValue results,
                                     std::size_t firstIndex) const
{
    std::size_t index = firstIndex;
    for (const std::string_view type : {"kv", "timer"}) {
        std::size_t place = 0;
        for (const JsonValue outcome : results[type == "kv" ? "kv" : "timers"]) {
            json.beginObject().field("index", index++).field("opIndex", place).field("type", type);
            if (type == "kv")
                writeKvResult(json, m_kv.ops().at(place), outcome);
            else
                writeTimerResult(json, outcome);
            json.endObject();
            ++place;
        }
    }
}

Reply TransactionRiders::renderRefusal(JsonValue results, std::size_t firstIndex)
{
    const std::string_view reason = results["refusal"].text();
    if (reason == "kv_disabled")
        return Rollback{403, reason, "an operator has paused key/value"}.reply();
    if (reason == "timers_disabled")
        return Rollback{403, reason, "an operator has paused the scheduling of timers"}.reply();

    const JsonValue lost = results["kv"];
    const std::string error = "required kv operation " + std::string(lost["lost"].raw())
                              + " was refused (" + std::string(lost["outcome"]["reason"].text())
                              + "); transaction rolled back";
    JsonWriter json = Rollback{200, reason, error}.begin();
    writeLostPrecondition(json, lost, firstIndex);
    return Reply::json(json.endObject().take());
}

} // namespace laneway
