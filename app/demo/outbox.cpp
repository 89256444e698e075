#include "demo/outbox.h"

#include "model/jsonwriter.h"

#include <QByteArray>

namespace laneway::demo {
namespace {

std::string listBody(std::string_view member, const std::vector<std::string> &elements)
{
    JsonWriter json;
    json.beginObject().key(member).beginArray();
    for (const std::string &element : elements)
        json.value(RawJson{element});
    return json.endArray().endObject().take();
}

JsonWriter beginKvWrite(std::string_view op, std::string_view space, std::string_view key,
                        std::chrono::seconds lifetime)
{
    JsonWriter json;
    json.beginObject().field("op", op).field("ns", space).field("key", key);
    json.field("ttlSeconds", lifetime.count());
    return json;
}

template <typename Key>
std::vector<std::string> valuesOf(const std::map<Key, std::string> &map)
{
    std::vector<std::string> values;
    values.reserve(map.size());
    for (const auto &[key, value] : map)
        values.push_back(value);
    return values;
}

} // namespace

void Outbox::push(const Message &message)
{
    JsonWriter json;
    json.beginObject()
        .field("queue", message.queue)
        .field("partition", message.partition)
        .field("transactionId", message.transactionId)
        .field("payload", RawJson{message.payload});
    if (!message.region.empty())
        json.key("headers").beginObject().field("region", message.region).endObject();
    m_items.push_back(json.endObject().take());
}

void Outbox::schedule(const std::string &key, const Message &message, std::chrono::seconds delay)
{
    JsonWriter json;
    json.beginObject()
        .field("op", "schedule")
        .field("queue", message.queue)
        .field("timerKey", key)
        .field("partition", message.partition)
        .field("txn", message.transactionId)
        .field("delayMs", std::chrono::milliseconds(delay).count())
        .field("payload", QByteArray::fromStdString(message.payload).toBase64().toStdString());
    m_timers[key] = json.endObject().take();
}

void Outbox::put(std::string_view space, const std::string &key, std::string_view value,
                 std::chrono::seconds lifetime)
{
    m_puts[{space, key}] =
        beginKvWrite("put", space, key, lifetime).field("value", RawJson{value}).endObject().take();
}

void Outbox::increment(std::string_view space, const std::string &key, std::int64_t delta,
                       std::chrono::seconds lifetime)
{
    Counter &counter = m_counters[{space, key}];
    counter = {counter.delta + delta, lifetime};
}

void Outbox::trace(const Trace &trace)
{
    JsonWriter json;
    json.beginObject()
        .field("partitionId", trace.partitionId)
        .field("transactionId", trace.transactionId)
        .field("traceNames", trace.name)
        .field("eventType", trace.eventType);
    if (!trace.group.empty())
        json.field("consumerGroup", trace.group);
    json.key("data").beginObject().field("text", trace.text).endObject();
    m_traces.push_back(json.endObject().take());
}

QCoro::Task<bool> Outbox::flush(Session &session)
{
    const Outbox taken = std::exchange(*this, {});
    if (!taken.m_items.empty()) {
        const auto pushed = co_await session.post("/api/v1/push", listBody("items", taken.m_items));
        if (!pushed)
            co_return false;
    }

    std::vector<std::string> writes = valuesOf(taken.m_puts);
    for (const auto &[key, counter] : taken.m_counters) {
        writes.push_back(beginKvWrite("incr", key.first, key.second, counter.lifetime)
                             .field("delta", counter.delta)
                             .endObject()
                             .take());
    }
    if (!writes.empty())
        co_await session.post("/api/v1/kv", listBody("operations", writes));
    if (!taken.m_timers.empty())
        co_await session.post("/api/v1/timers", listBody("operations", valuesOf(taken.m_timers)));
    for (const std::string &trace : taken.m_traces) {
        const auto recorded = co_await session.post("/api/v1/traces", trace);
        if (!recorded)
            break;
    }
    co_return true;
}

} // namespace laneway::demo
