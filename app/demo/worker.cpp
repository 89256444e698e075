#include "demo/worker.h"

#include "model/jsonwriter.h"

namespace laneway::demo {
namespace {

constexpr int rushBatch = 2000;
/// A failure ends its partition's batch, so a backlog takes several rounds.
constexpr int rushRounds = 3;

const char *statusOf(const Outcome &outcome, bool retries)
{
    if (outcome.kind == Outcome::Kind::Done)
        return "completed";
    return outcome.kind == Outcome::Kind::Failed && retries ? "failed" : "dlq";
}

} // namespace

Worker::Worker(const Service &service, int number, Session &session, Trade &trade)
    : m_service(service),
      m_name(std::string(service.name) + '-' + std::to_string(number)),
      m_session(session),
      m_trade(trade)
{
}

QCoro::Task<bool> Worker::step()
{
    const Instant now = Instant::clock::now();
    if (now < m_busyUntil)
        co_return true;
    // The first batch is shorter for some, so that the workers do not all move together.
    const bool isFirst = m_busyUntil == Instant();
    const auto share = int(std::hash<std::string>()(m_name) % 4 + 1);
    m_busyUntil = now + m_service.workTime * (isFirst ? share : 4) / 4;

    const bool isAcked = co_await finish();
    if (!isAcked)
        co_return false;
    co_return co_await take(m_service.batch, true);
}

QCoro::Task<bool> Worker::rush()
{
    for (int round = 0; round < rushRounds; ++round) {
        const bool isTaken = co_await take(rushBatch, false);
        if (!isTaken || m_acks.empty())
            co_return isTaken;
        const bool isAcked = co_await finish();
        if (!isAcked)
            co_return false;
    }
    co_return true;
}

QCoro::Task<bool> Worker::take(int batch, bool retries)
{
    const std::string target =
        "/api/v1/pop/queue/" + std::string(m_service.queue)
        + "?subscriptionMode=all&partitions=0&consumerGroup=" + std::string(m_service.group)
        + "&worker=" + m_name + "&batch=" + std::to_string(batch)
        + "&leaseSeconds=" + std::to_string(m_service.leaseSeconds);
    const std::optional<Parsed> popped = co_await m_session.get(target);
    if (!popped)
        co_return false;

    JsonWriter json;
    json.beginObject().field("consumerGroup", (*popped)["consumerGroup"].text());
    json.key("acknowledgments").beginArray();
    bool hasAcks = false;
    std::set<std::string_view> stopped;
    for (const JsonValue message : (*popped)["messages"]) {
        const Parsed payload(std::string(message["data"].raw()));
        const Delivery delivery{m_service.group, message["partition"].text(),
                                message["partitionId"].text(), message["transactionId"].text(),
                                payload.root()};
        // Acking a later message would finish the one that failed, too.
        if (stopped.contains(delivery.partitionId))
            continue;
        const Outcome outcome =
            m_service.handle ? (m_trade.*m_service.handle)(delivery) : Outcome();
        if (outcome.kind != Outcome::Kind::Done)
            stopped.insert(delivery.partitionId);
        if (outcome.kind == Outcome::Kind::Crashed)
            continue;
        json.beginObject()
            .field("transactionId", delivery.transactionId)
            .field("partitionId", delivery.partitionId)
            .field("leaseId", message["leaseId"].text())
            .field("status", statusOf(outcome, retries));
        if (!outcome.error.empty())
            json.field("error", outcome.error);
        json.endObject();
        hasAcks = true;
    }
    if (hasAcks)
        m_acks = json.endArray().endObject().take();
    co_return true;
}

QCoro::Task<bool> Worker::finish()
{
    if (m_acks.empty())
        co_return true;
    std::string acks = std::exchange(m_acks, {});
    const std::optional<Parsed> results =
        co_await m_session.post("/api/v1/ack/batch", std::move(acks));
    if (!results)
        co_return false;
    for (const JsonValue result : results->root()) {
        if (result["dlq"].toBool() == true || result["held"].toBool() == true)
            m_trade.recover(result["transactionId"].text());
    }
    co_return true;
}

} // namespace laneway::demo
