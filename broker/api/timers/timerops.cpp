#include "api/timers/timerops.h"

#include "api/timers/timerpayload.h"
#include "engine/engine.h"
#include "engine/mint.h"
#include "model/limits.h"
#include "model/names.h"
#include "model/text.h"
#include "store/segmentcipher.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace laneway {
namespace {

/// A transaction that holds such an op fails with HTTP 200, where other faults keep their status.
constexpr int rolledBack = 200;

bool isServerOwned(std::string_view field)
{
    static constexpr auto owned = std::to_array<std::string_view>(
        {"producerSub", "producer_sub", "messageId", "message_id", "tenantId", "tenant_id",
         "deliverAt", "deliver_at", "delaySeconds", "delay_seconds", "claimToken", "claim_token",
         "tenant", "attempts", "claimedUntil"});
    return field.starts_with('_') || std::ranges::find(owned, field) != owned.end();
}

/// Why a value cannot be a name or, with a larger `mostBytes`, a transaction id.
std::optional<std::string> textFault(JsonValue value, std::size_t mostBytes)
{
    if (value.isAbsent())
        return "is required";
    if (value.text().empty())
        return "must be a string that is not empty";
    if (value.text().size() > mostBytes)
        return "exceeds the " + std::to_string(mostBytes) + "-byte limit";
    if (hasControlCharacter(value.text()))
        return "must not hold control characters";
    if (value.hasUnpairedSurrogate())
        return "holds an unpaired surrogate";
    return std::nullopt;
}

} // namespace

/// Reads one op after another, and keeps the first fault.
class TimerOps::Reader
{
public:
    Reader(TimerOps &ops, const EngineOptions &options, std::string_view producerSub)
        : m_ops(ops), m_options(options), m_producerSub(producerSub)
    {
    }

    std::optional<TimerFault> read(JsonValue op);

private:
    void readSchedule(std::string_view queue, std::string_view key);
    std::chrono::microseconds delay();
    std::string payload();
    bool flag(std::string_view field);
    std::string_view text(std::string_view field, const TimerFault &fault,
                          std::size_t mostBytes = limits::nameBytes);
    /// Fills in the fault's detail, and its reason if it has none.
    void refuse(std::string_view field, std::string_view words, TimerFault fault = {});

    TimerOps &m_ops;
    const EngineOptions &m_options;
    std::string_view m_producerSub;
    JsonValue m_op;
    std::optional<TimerFault> m_fault;
    std::set<std::pair<std::string_view, std::string_view>> m_named;
};

std::optional<TimerFault> TimerOps::Reader::read(JsonValue op)
{
    m_op = op;
    if (!op.isObject()) {
        return TimerFault{.reason = "timers_bad_op",
                          .detail =
                              "timer op " + std::to_string(m_ops.size()) + " must be an object"};
    }
    for (const JsonValue member : op) {
        if (isServerOwned(member.name())) {
            refuse(clipped(member.name(), 40), "is the broker's to set",
                   {.reason = "timers_server_owned_field"});
        }
    }
    const std::string_view kind = op["op"].text();
    if (kind != "schedule" && kind != "reschedule" && kind != "cancel") {
        refuse("op", "must be schedule, reschedule or cancel",
               {.reason = "timers_bad_op", .transactionStatus = rolledBack});
    }
    const std::string_view queue = text("queue", {.reason = "timers_queue_required"});
    const std::string_view key = text("timerKey", {.transactionStatus = rolledBack});
    if (!m_named.emplace(queue, key).second)
        refuse("timerKey", "repeats that of an earlier op", {.transactionStatus = rolledBack});

    if (kind != "cancel") {
        readSchedule(queue, key);
    } else if (op["txn"].isAbsent() || op["txn"].raw() == R"("")") {
        m_ops.addCancel(queue, key, std::nullopt);
    } else {
        m_ops.addCancel(queue, key,
                        text("txn", {.transactionStatus = rolledBack}, limits::transactionIdBytes));
    }
    return m_fault;
}

void TimerOps::Reader::readSchedule(std::string_view queue, std::string_view key)
{
    const std::chrono::microseconds wait = delay();
    const std::string json = payload();
    const std::string_view transactionId =
        text("txn", {.transactionStatus = rolledBack}, limits::transactionIdBytes);
    const std::string_view partition = m_op["partition"].isAbsent()
                                           ? defaultPartition
                                           : text("partition", {.transactionStatus = rolledBack});
    if (m_fault)
        return;

    const Message message{.id = mintId(),
                          .transactionId = transactionId,
                          .payload = json,
                          .producerSub = m_producerSub};
    SegmentWriter writer;
    writer.add(message, IdHash::of(transactionId));
    m_ops.m_list.push_back({queue, key, transactionId, partition, wait.count(), message.id,
                            m_producerSub.empty() ? std::nullopt : std::optional(m_producerSub),
                            writer.finish().front()});

    const auto rounded = std::chrono::ceil<std::chrono::milliseconds>(wait);
    m_ops.m_shortestDelay = std::min(rounded, m_ops.m_shortestDelay.value_or(rounded));
}

std::chrono::microseconds TimerOps::Reader::delay()
{
    const JsonValue value = m_op["delayMs"];
    if (value.type() != JsonValue::Type::Number) {
        refuse("delayMs", "must be a number", {.reason = "timers_delay_required"});
        return {};
    }
    const double millis = value.raw().starts_with('-') ? 0 : value.toDouble().value_or(HUGE_VAL);
    const std::chrono::milliseconds horizon = m_options.timerHorizon;
    if (millis > double(horizon.count())) {
        refuse("delayMs", "exceeds the " + std::to_string(horizon.count()) + " ms horizon",
               {.status = 403,
                .code = "timer_horizon_exceeded",
                .transactionStatus = 403,
                .transactionReason = "timer_horizon_exceeded"});
        return {};
    }
    return std::chrono::microseconds(std::int64_t(std::ceil(millis * 1000)));
}

std::string TimerOps::Reader::payload()
{
    // A payload's string is not decoded with the rest of its request.
    const std::string_view raw = m_op["payload"].raw();
    if (!raw.starts_with('"') || raw.size() == 2)
        refuse("payload", "must be a base64 string", {.reason = "timers_payload_required"});
    const bool isZstd = flag("payloadZstd");
    const bool isEncrypted = flag("encrypted");
    if (m_fault)
        return {};

    const Result<JsonDocument> base64 = JsonDocument::parse(raw);
    auto decoded = decodeTimerPayload(base64 ? base64->root().text() : raw, isZstd,
                                      std::size_t(m_options.timerPayloadBytes));
    if (auto *json = std::get_if<std::string>(&decoded))
        return std::move(*json);

    const auto &[kind, words] = std::get<PayloadFault>(decoded);
    if (kind == PayloadFault::Kind::NotBase64) {
        refuse("payload", words, {.reason = "timers_payload_not_base64"});
    } else if (kind == PayloadFault::Kind::TooLarge) {
        refuse("payload", words,
               {.status = 413,
                .code = "payload_too_large",
                .transactionStatus = 413,
                .transactionReason = "payload_too_large"});
    } else if (isEncrypted) {
        refuse("payload", "must be JSON even if it is encrypted, since a pop returns it as JSON",
               {.reason = "timers_encrypted_conflict"});
    } else {
        refuse("payload", words);
    }
    return {};
}

bool TimerOps::Reader::flag(std::string_view field)
{
    const JsonValue value = m_op[field];
    if (!value.isAbsent() && !value.toBool())
        refuse(field, "must be true or false");
    return value.toBool().value_or(false);
}

std::string_view TimerOps::Reader::text(std::string_view field, const TimerFault &fault,
                                        std::size_t mostBytes)
{
    const JsonValue value = m_op[field];
    if (const std::optional<std::string> words = textFault(value, mostBytes))
        refuse(field, *words, fault);
    return value.text();
}

void TimerOps::Reader::refuse(std::string_view field, std::string_view words, TimerFault fault)
{
    if (m_fault)
        return;
    fault.detail = std::string(field) + " of timer op " + std::to_string(m_ops.size()) + " "
                   + std::string(words);
    if (fault.reason.empty())
        fault.reason = "QTIMER " + fault.detail;
    m_fault = std::move(fault);
}

std::optional<TimerFault> TimerOps::read(JsonValue list, const EngineOptions &options,
                                         std::string_view producerSub)
{
    if (!list.isArray())
        return TimerFault{.reason = "timers_bad_body", .detail = "timer ops must be in an array"};
    if (list.size() > mostOps) {
        return TimerFault{.reason = "timers_too_many_ops",
                          .detail =
                              "a call takes at most " + std::to_string(mostOps) + " timer ops"};
    }
    Reader reader(*this, options, producerSub);
    for (const JsonValue op : list) {
        if (std::optional<TimerFault> fault = reader.read(op))
            return fault;
    }
    return std::nullopt;
}

void TimerOps::addCancel(std::string_view queue, std::string_view timerKey,
                         std::optional<std::string_view> transactionId)
{
    m_list.push_back({queue, timerKey, transactionId});
}

QCoro::Task<Result<>> TimerOps::encryptFlagged(Engine &engine, Uuid tenant)
{
    // With no key there is nothing to do but let the database refuse.
    if (!KeyRing::installed()->canEncrypt())
        co_return Done{};
    std::map<std::string_view, bool> isFlagged;
    for (Op &op : m_list) {
        if (!op.message)
            continue;
        if (!isFlagged.contains(op.queue)) {
            const Result<bool> flag = co_await engine.encrypts(tenant, std::string(op.queue));
            if (!flag)
                co_return flag.error();
            isFlagged.emplace(op.queue, *flag);
        }
        if (const Result<> done = isFlagged[op.queue] ? encrypt(op.message, op.queue) : Done{};
            !done)
            co_return done.error();
    }
    co_return Done{};
}

Result<> TimerOps::encryptAll(std::string_view queue)
{
    for (Op &op : m_list) {
        if (const Result<> done = op.message ? encrypt(op.message, queue) : Done{}; !done)
            return done;
    }
    return Done{};
}

StateUsage TimerOps::growth() const
{
    if (!m_shortestDelay)
        return {};
    std::size_t bytes = 0;
    for (const Op &op : m_list) {
        bytes += op.queue.size() + op.key.size() + op.transactionId.value_or("").size()
                 + (op.message ? op.message->body.size() : 0);
    }
    return {size(), std::int64_t(bytes)};
}

Records TimerOps::records() const
{
    Records records;
    for (const Op &op : m_list) {
        records.add(op.queue, op.key, op.transactionId, op.partition, op.delayMicros, op.messageId,
                    op.producerSub,
                    op.message ? std::optional(Bytes{op.message->body}) : std::nullopt);
    }
    return records;
}

void writeTimerResult(JsonWriter &json, JsonValue result)
{
    for (const JsonValue member : result)
        json.field(member.name(), RawJson{member.raw()});
}

} // namespace laneway
