#include "cli/bench/brokertarget.h"

#include "cli/bench/replyreader.h"
#include "model/json.h"
#include "model/jsonwriter.h"
#include "model/text.h"

#include <QUuid>

namespace laneway::bench {
namespace {

/// The `error` of an API reply, or else the start of its body.
std::string errorText(const std::string &body)
{
    const Result<JsonDocument> document = JsonDocument::parse(body);
    const bool hasError = document && document->root()["error"].isString();
    return clipped(hasError ? document->root()["error"].text() : trimmed(body), 200);
}

} // namespace

BrokerTarget::BrokerTarget(Endpoint endpoint, ServerProcesses processes, BenchQueue queue)
    : m_endpoint(std::move(endpoint)), m_queue(std::move(queue)), m_processes(processes)
{
    if (m_queue.name.empty())
        m_queue.name = "bench." + QUuid::createUuid().toString(QUuid::Id128).left(12).toStdString();
}

QCoro::Task<Result<>> BrokerTarget::open(Shape shape)
{
    JsonWriter json;
    json.beginObject().field("queue", m_queue.name).key("options").beginObject();
    json.field("dedupWindowSeconds", m_queue.dedupWindowSeconds).field("leaseTime", leaseSeconds);
    if (const int seconds = m_queue.completedRetentionSeconds; seconds > 0)
        json.field("retentionEnabled", true).field("completedRetentionSeconds", seconds);
    const std::string body = json.endObject().endObject().take();

    HttpConnection connection(m_endpoint);
    const Result<HttpReply> reply = co_await connection.send("POST", "/api/v1/configure", body);
    if (const Result<> configured = check("creating the queue", reply); !configured)
        co_return configured;

    if (!m_processes.broker && connection.isLocal())
        m_processes.broker = findListener(m_endpoint.port);
    if (!m_processes.database && m_processes.broker)
        m_processes.database = findDatabaseOf(*m_processes.broker);

    m_pushBatch = shape.pushBatch;
    const std::string pop =
        "/api/v1/pop/queue/" + m_queue.name + "?subscriptionMode=all&wait=true&timeout="
        + std::to_string(popWait.count()) + "&batch=" + std::to_string(shape.popBatch)
        + "&partitions=" + std::to_string(shape.popPartitions);
    for (int producer = 0; producer < shape.producers; ++producer)
        m_producers.emplace_back(m_endpoint);
    for (int number = 0; number < shape.consumers; ++number) {
        Consumer &consumer = m_consumers.emplace_back(m_endpoint);
        const int group = number % shape.groups;
        consumer.group = group == 0 ? "bench" : "bench" + std::to_string(group + 1);
        consumer.popTarget = pop + "&consumerGroup=" + consumer.group;
    }
    co_return Done{};
}

QCoro::Task<Result<>> BrokerTarget::push(int producer, Stamp first)
{
    // No part of this needs escaping, and JsonWriter would cost more than all the rest.
    const std::string itemStart = R"({"queue":")" + m_queue.name + R"(","partition":"p)"
                                  + std::to_string(first.partition) + R"(","transactionId":")";
    m_pushBody = R"({"items":[)";
    Stamp stamp = first;
    for (int item = 0; item < m_pushBatch; ++item, ++stamp.sequence) {
        appendTransactionId(m_pushBody += itemStart, stamp);
        appendPayload(m_pushBody += R"(","payload":)", stamp);
        m_pushBody += item + 1 < m_pushBatch ? "}," : "}]}";
    }

    HttpConnection &connection = m_producers[std::size_t(producer)];
    Result<HttpReply> reply = co_await connection.send("POST", "/api/v1/push", m_pushBody);
    if (const Result<> pushed = check("a push", reply); !pushed)
        co_return pushed;
    co_return readPushReply(reply->body, std::size_t(m_pushBatch));
}

QCoro::Task<Result<>> BrokerTarget::pop(int consumer, std::vector<Stamp> &stamps)
{
    Consumer &state = m_consumers[std::size_t(consumer)];
    Result<HttpReply> reply = co_await state.connection.send("GET", state.popTarget);
    if (const Result<> popped = check("a pop", reply); !popped || reply->status == 204)
        co_return popped;

    const std::size_t countBefore = stamps.size();
    state.ackBody = R"({"consumerGroup":")" + state.group + R"(","acknowledgments":[)";
    const Result<> read = readPopReply(reply->body, stamps, state.ackBody);
    state.ackBody += "]}";
    state.ackCount = stamps.size() - countBefore;
    co_return read;
}

QCoro::Task<Result<>> BrokerTarget::ack(int consumer)
{
    Consumer &state = m_consumers[std::size_t(consumer)];
    Result<HttpReply> reply =
        co_await state.connection.send("POST", "/api/v1/ack/batch", state.ackBody);
    if (const Result<> acked = check("an ack", reply); !acked)
        co_return acked;
    co_return readAckReply(reply->body, state.ackCount);
}

QCoro::Task<Result<>> BrokerTarget::close()
{
    m_producers.clear();
    m_consumers.clear();

    HttpConnection connection(m_endpoint);
    const std::string target = "/api/v1/resources/queues/" + m_queue.name;
    const Result<HttpReply> reply = co_await connection.send("DELETE", target);
    if (const Result<> deleted = check("deleting it", reply); !deleted)
        co_return Error::internal("the queue " + m_queue.name
                                  + " is left: " + deleted.error().message);
    co_return Done{};
}

Result<> BrokerTarget::check(const char *action, const Result<HttpReply> &reply)
{
    if (!reply)
        return reply.error();
    if (reply->status / 100 == 2)
        return Done{};

    std::string message = std::string(action) + " failed with status "
                          + std::to_string(reply->status) + ": " + errorText(reply->body);
    if (reply->status == 401 || reply->status == 403) {
        m_wasDeniedAccess = true;
        if (m_endpoint.token.empty())
            message += " (give a token with --token or LANEWAY_TOKEN)";
    }
    return Error::internal(std::move(message));
}

} // namespace laneway::bench
