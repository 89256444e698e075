#include "demo/revenuestream.h"

#include "demo/trade.h"
#include "model/jsonwriter.h"

#include <QDateTime>

namespace laneway::demo {
namespace {

constexpr std::string_view queryName = "revenue-per-minute";
constexpr std::string_view group = "revenue";
constexpr std::int64_t windowMs = 60'000;
constexpr std::chrono::milliseconds workTime{1500};

struct Window {
    std::int64_t endMs = 0;
    std::int64_t sales = 0;
    double cents = 0;

    [[nodiscard]] std::string json() const
    {
        JsonWriter writer;
        writer.beginObject().field("windowStart", endMs - windowMs).field("windowEnd", endMs);
        return writer.field("sales", sales).field("revenueCents", cents).endObject().take();
    }
};

Window windowIn(const Parsed &state)
{
    Window window;
    for (const JsonValue row : state["rows"]) {
        const Parsed value(std::string(row["value"].raw()));
        window = {value["windowEnd"].toInteger().value_or(0),
                  value["sales"].toInteger().value_or(0),
                  value["revenueCents"].toDouble().value_or(0)};
    }
    return window;
}

/// Writes the members of a cycle that closes the window if its time is over, and adds the batch.
void writeCycle(JsonWriter &json, Window window, const Parsed &batch)
{
    const std::int64_t nowMs = QDateTime::currentMSecsSinceEpoch();
    if (window.endMs <= nowMs) {
        if (window.sales > 0) {
            json.key("push_items").beginArray().beginObject().field("queue", queues::revenue);
            json.field("partition", batch["partition"].text());
            json.field("payload", RawJson{window.json()}).endObject().endArray();
        }
        window = {.endMs = (nowMs / windowMs + 1) * windowMs};
    }
    for (const JsonValue message : batch["messages"]) {
        const Parsed sale(std::string(message["data"].raw()));
        ++window.sales;
        window.cents += double(sale["amountCents"].toInteger().value_or(0));
    }
    json.key("state_ops").beginArray().beginObject().field("type", "upsert").field("key", "window");
    json.field("value", RawJson{window.json()}).endObject().endArray();
    json.field("consumer_group", group);
    json.key("ack").beginObject().field("leaseId", batch["leaseId"].text()).endObject();
}

} // namespace

QCoro::Task<bool> RevenueStream::declare()
{
    JsonWriter json;
    json.beginObject()
        .field("name", "demo." + std::string(queryName))
        .field("source_queue", queues::sales)
        .field("sink_queue", queues::revenue)
        .field("config_hash", "1")
        .field("reset", true);
    const auto query = co_await m_session.post("/streams/v1/queries", json.endObject().take());
    if (query)
        m_queryId = (*query)["query_id"].text();
    co_return query.has_value();
}

QCoro::Task<bool> RevenueStream::step()
{
    const Instant now = Instant::clock::now();
    if (now < m_busyUntil)
        co_return true;
    m_busyUntil = now + workTime;

    const std::string target = "/api/v1/pop/queue/" + std::string(queues::sales)
                               + "?subscriptionMode=all&batch=1000&leaseSeconds=30&consumerGroup="
                               + std::string(group) + "&worker=" + std::string(queryName);
    const auto batch = co_await m_session.get(target);
    if (!batch || (*batch)["messages"].isMissing())
        co_return batch.has_value();

    JsonWriter json;
    json.beginObject()
        .field("query_id", m_queryId)
        .field("partition_id", (*batch)["partitionId"].text());
    JsonWriter read = json;
    const auto state = co_await m_session.post("/streams/v1/state/get", read.endObject().take());
    if (!state)
        co_return false;
    writeCycle(json, windowIn(*state), *batch);
    const auto committed = co_await m_session.post("/streams/v1/cycle", json.endObject().take());
    co_return committed.has_value();
}

} // namespace laneway::demo
