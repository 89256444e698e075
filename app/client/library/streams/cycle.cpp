#include "streams/cycle.h"

#include "access.h"
#include "model/names.h"
#include "model/text.h"
#include "model/timestamp.h"

#include <algorithm>
#include <cmath>

namespace laneway::client::detail {
namespace {

/// The row from which the broker learns when a quiet partition needs a flush.
constexpr const char *dueKey = "__due__";
/// Leaves room, in the broker's limit on a row's key, for a window's tag and start.
constexpr std::size_t mostKeyBytes = 1900;

std::vector<Record> through(const std::vector<Step> &steps, Record record)
{
    std::vector<Record> records;
    records.push_back(std::move(record));
    for (const Step &step : steps) {
        std::vector<Record> next;
        for (Record &each : records)
            step(std::move(each), next);
        records = std::move(next);
    }
    return records;
}

std::string textOf(const Json &value)
{
    return value.isString() ? value.asString() : value.text();
}

/// Takes a record through the last steps, to the sink or the action.
void deliver(const Plan &plan, Record result, Cycle &cycle)
{
    for (const Record &record : through(plan.after, std::move(result))) {
        if (plan.action) {
            plan.action(record);
            continue;
        }
        const std::string partition =
            plan.sinkPartition ? textOf((*plan.sinkPartition)(record)) : record.partition;
        if (const auto fault = partition.empty() ? "is empty" : nameFault(partition))
            throw Error(Error::Kind::Invalid, "the sink's partition " + *fault);
        const bool isBare = !record.value.isObject() && !record.value.isArray();
        cycle.outputs.push_back(
            {partition, isBare ? Json::object({{"value", record.value}}) : record.value});
    }
}

Json rowOr(const StateRows &rows, const std::string &key, const Json &fallback = {})
{
    const auto found = rows.find(key);
    return found == rows.end() ? fallback : found->second;
}

std::optional<std::int64_t> integerOf(const Json &value)
{
    return value.isNumber() ? std::optional(value.asInteger()) : std::nullopt;
}

// Gates, and pipelines without state

/// A record's key, kept apart from the rows that the runner has for itself.
std::string gateKey(const std::string &key)
{
    return key.empty() || key.starts_with("__") || key.starts_with('\x1f') ? '\x1f' + key : key;
}

/// Returns how long the gate denies the record for; nothing if it passes.
std::optional<Duration> askGate(const Plan &plan, const Record &record, const StateRows &rows,
                                Time now, Cycle &cycle)
{
    const std::string key = gateKey(record.key);
    const auto changed = cycle.changes.find(key);
    Json state =
        changed != cycle.changes.end() ? *changed->second : rowOr(rows, key, Json::object({}));
    const Verdict verdict = plan.gate(record, state, now);
    if (!verdict.isAllowed)
        return std::clamp<Duration>(verdict.retryAfter, Duration(1), std::chrono::days(90));
    cycle.changes[key] = std::move(state);
    return std::nullopt;
}

Cycle passOn(const Plan &plan, const Batch &batch, const StateRows &rows, Time now)
{
    const Json ledger = rowOr(rows, ledgerKey);
    Cycle cycle;
    for (; cycle.completed < batch.records.size(); ++cycle.completed) {
        const std::vector<Record> &records = batch.records[cycle.completed];
        const Json id(batch.messages[cycle.completed].id);
        const std::size_t outputsBefore = cycle.outputs.size();
        // A gate can stop among the records of one message; those that passed then stay passed.
        const auto passedBefore = std::size_t(
            cycle.completed == 0 && ledger["message"] == id ? ledger["passed"].asInteger() : 0);
        std::size_t passed = passedBefore;
        try {
            for (; passed < records.size(); ++passed) {
                if (plan.gate)
                    cycle.wait = askGate(plan, records[passed], rows, now, cycle);
                if (cycle.wait)
                    break;
                deliver(plan, records[passed], cycle);
            }
        } catch (...) {
            cycle.failure = caughtText();
            cycle.outputs.resize(outputsBefore);
            passed = passedBefore;
        }
        if (cycle.wait || cycle.failure) {
            cycle.ledger = Json::object({{"message", id}, {"passed", passed}});
            return cycle;
        }
    }
    cycle.failure = batch.failure;
    return cycle;
}

// Windows

/// Nothing unless it is a time from the year 1000 to the year 9000.
std::optional<std::int64_t> eventTimeOf(const Json &value)
{
    std::optional<double> ms;
    if (value.isNumber()) {
        ms = value.asNumber();
    } else if (value.isString()) {
        if (const std::optional<Timestamp> time = parseTime(value.asString()))
            ms = double(std::chrono::floor<Duration>(*time).time_since_epoch().count());
    }
    return ms > -3.06e13 && ms < 2.218e14 ? std::optional(std::int64_t(std::floor(*ms)))
                                          : std::nullopt;
}

void fold(const Plan &plan, const Record &record, Windows &windows, Cycle &cycle)
{
    std::optional<std::int64_t> timeMs = record.message->createdAt.time_since_epoch().count();
    if (plan.eventTime) {
        const Json given = (*plan.eventTime)(record);
        timeMs = eventTimeOf(given);
        if (!timeMs) {
            cycle.notices.push_back("skipped a record of "
                                    + clipped(record.message->transactionId, 100)
                                    + ": its event time is " + clipped(given.text(), 60));
            return;
        }
    }
    const auto reduce = [&](const Json &soFar) { return plan.reducer(soFar, record); };
    if (!windows.add(record.key, *timeMs, plan.initial, reduce))
        ++cycle.droppedLate;
}

/// Emits what has closed, and records what is left. `leadMs` is how far the broker's clock is
/// ahead of the watermark, and no flush is due before `quietUntilMs`.
void conclude(const Plan &plan, const Windows &windows, const std::string &partition,
              std::int64_t leadMs, std::int64_t quietUntilMs, Cycle &cycle)
{
    try {
        for (const Window &window : windows.closed()) {
            deliver(plan,
                    {.value = plan.finish ? plan.finish(window.accumulated) : window.accumulated,
                     .key = window.key,
                     .partition = partition,
                     .windowStart = Time(Duration(window.startMs)),
                     .windowEnd = Time(Duration(window.endMs))},
                    cycle);
        }
    } catch (...) {
        throw Error(Error::Kind::Callback, "a step threw on a window's result in partition "
                                               + partition + ": " + caughtText());
    }
    cycle.changes = windows.changes();
    const std::optional<std::int64_t> closingMs = windows.nextClosingMs();
    cycle.changes[dueKey] = closingMs && plan.idleAfter
                                ? std::optional<Json>(std::max(*closingMs + leadMs, quietUntilMs))
                                : std::nullopt;
    const std::optional<std::int64_t> watermarkMs = windows.watermarkMs();
    cycle.ledger = Json::object({{"eventTimeMs", watermarkMs ? Json(*watermarkMs) : Json()},
                                 {"leadMs", leadMs},
                                 {"partition", partition}});
}

/// Folds the first `count` messages of the batch.
Cycle foldIn(const Plan &plan, const Batch &batch, std::size_t count, const StateRows &rows)
{
    Cycle cycle;
    Windows windows(*plan.window, rows, integerOf(rowOr(rows, ledgerKey)["eventTimeMs"]));
    for (; cycle.completed < count; ++cycle.completed) {
        try {
            for (const Record &record : batch.records[cycle.completed])
                fold(plan, record, windows, cycle);
        } catch (...) {
            // The message may be in some of its windows by now, so start again without it.
            const std::string cause = caughtText();
            Cycle shorter = foldIn(plan, batch, cycle.completed, rows);
            shorter.failure = shorter.failure.value_or(cause);
            return shorter;
        }
    }
    if (count == batch.records.size())
        cycle.failure = batch.failure;
    if (count == 0)
        return cycle;

    windows.endBatch();
    const Message &last = batch.messages[count - 1];
    const std::int64_t lastMs = last.createdAt.time_since_epoch().count();
    const std::int64_t leadMs =
        plan.eventTime ? lastMs - windows.watermarkMs().value_or(lastMs) : 0;
    conclude(plan, windows, last.partition, leadMs,
             lastMs + plan.idleAfter.value_or(Duration()).count(), cycle);
    return cycle;
}

} // namespace

Batch::Batch(const Plan &plan, std::span<const Message> leased, const std::string &partitionId)
    : messages(leased)
{
    try {
        for (const Message &message : messages) {
            std::vector<Record> made = through(plan.before, {.value = message.payload,
                                                             .key = partitionId,
                                                             .partition = message.partition,
                                                             .message = &message});
            for (const Record &record : made) {
                require(record.key.size() <= mostKeyBytes && isUtf8(record.key)
                            && record.key.find('\0') == std::string::npos,
                        "a key must be at most 1,900 bytes of UTF-8, without NUL");
            }
            records.push_back(std::move(made));
        }
    } catch (...) {
        failure = caughtText();
    }
}

std::vector<std::string> Batch::gateKeys() const
{
    std::vector<std::string> keys;
    for (const std::vector<Record> &ofMessage : records) {
        for (const Record &record : ofMessage)
            keys.push_back(gateKey(record.key));
    }
    return keys;
}

Cycle cycleOf(const Plan &plan, const Batch &batch, const StateRows &rows, Time now)
{
    return plan.window ? foldIn(plan, batch, batch.records.size(), rows)
                       : passOn(plan, batch, rows, now);
}

std::optional<Cycle> flushOf(const Plan &plan, const StateRows &rows, Time now)
{
    const std::int64_t nowMs = now.time_since_epoch().count();
    const std::optional<std::int64_t> dueMs = integerOf(rowOr(rows, dueKey));
    if (!dueMs || *dueMs > nowMs)
        return std::nullopt;
    const Json ledger = rowOr(rows, ledgerKey);
    const std::int64_t leadMs = ledger["leadMs"].asInteger();
    Windows windows(*plan.window, rows, integerOf(ledger["eventTimeMs"]));
    windows.closeUntil(nowMs - leadMs);
    Cycle cycle;
    conclude(plan, windows, ledger["partition"].asString(), leadMs, nowMs, cycle);
    return cycle;
}

} // namespace laneway::client::detail
