// Consuming what was pushed beforehand.

#include "cli/bench/replyreader.h"
#include "cli/interrupt.h"
#include "rig.h"
#include "sqlconnection.h"

namespace laneway::bench {
namespace {

/// The dense shape's messages, pushed before any is consumed.
class Backlog
{
public:
    Backlog(Target &target, std::uint64_t count)
        : shape(orStop(standardShape("dense"))), m_verifier(shape.partitions)
    {
        orStop(runToEnd(target.open(shape)));
        sideBySide(shape.producers, [&](int producer) { return fill(target, producer, count); });
    }

    /// Messages a second. Each consumer calls `step` until it delivers nothing more, and `step`
    /// hands what it pops to deliver().
    double drain(const std::function<QCoro::Task<Result<bool>>(int consumer)> &step)
    {
        const auto start = std::chrono::steady_clock::now();
        sideBySide(shape.consumers, [&](int consumer) { return repeat(step, consumer); });
        if (m_verifier.violations().any())
            throw cli::Stop{ExitCode::Failure, describe(m_verifier.violations())};
        return double(size()) / std::chrono::duration<double>(m_lastStep - start).count();
    }

    void deliver(const std::vector<Stamp> &stamps)
    {
        for (const Stamp &stamp : stamps)
            m_verifier.deliver(stamp);
    }

    [[nodiscard]] std::uint64_t size() const { return m_verifier.sent(); }

    const Shape shape;

private:
    QCoro::Task<Result<>> fill(Target &target, int producer, std::uint64_t count)
    {
        Result<> pushed = Done{};
        for (int turn = producer; pushed && size() < count && !wasInterrupted();
             turn += shape.producers) {
            const auto partition = std::uint32_t(turn % shape.partitions);
            const Stamp first{partition, m_verifier.send(partition, shape.pushBatch)};
            pushed = co_await target.push(producer, first);
        }
        co_return pushed;
    }

    QCoro::Task<Result<>> repeat(const std::function<QCoro::Task<Result<bool>>(int)> &step,
                                 int consumer)
    {
        while (!wasInterrupted()) {
            const Result<bool> delivered = co_await step(consumer);
            if (!delivered)
                co_return delivered.error();
            if (*delivered)
                m_lastStep = std::chrono::steady_clock::now();
            else if (m_verifier.violations().lost == 0 || secondsSince(m_lastStep) > 10)
                break;
        }
        co_return Done{};
    }

    Verifier m_verifier;
    std::chrono::steady_clock::time_point m_lastStep;
};

QCoro::Task<Result<bool>> popAndAck(Target &target, int consumer, Backlog &backlog)
{
    std::vector<Stamp> stamps;
    Result<> step = co_await target.pop(consumer, stamps);
    backlog.deliver(stamps);
    if (step && !stamps.empty())
        step = co_await target.ack(consumer);
    co_return step ? Result<bool>(!stamps.empty()) : step.error();
}

/// Acks a batch, and pushes a new message for each of it to the queue "sink".
std::string transactionFor(std::string_view acks, const std::vector<Stamp> &stamps)
{
    // Each ack is a flat object.
    std::string body = R"({"operations":[)";
    for (std::size_t at = 0; at < acks.size();) {
        const std::size_t end = acks.find('}', at);
        body.append(R"({"type":"ack","consumerGroup":"bench",)")
            .append(acks.substr(at + 1, end - at))
            .push_back(',');
        at = end + 2;
    }
    body += R"({"type":"push","items":[)";
    for (Stamp stamp : stamps) {
        ++stamp.sentAtNs;
        body += R"({"queue":"sink","partition":"p)" + std::to_string(stamp.partition);
        appendTransactionId(body += R"(","transactionId":")", stamp);
        appendPayload(body += R"(","payload":)", stamp);
        body += "},";
    }
    body.back() = ']';
    return body + "}]}";
}

QCoro::Task<Result<bool>> transform(HttpConnection &connection, Backlog &backlog)
{
    std::string pop = "/api/v1/pop/queue/";
    pop += Rig::queueName;
    pop += "?consumerGroup=bench&subscriptionMode=all&batch=100&wait=true&timeout=500";
    Result<HttpReply> reply = co_await connection.send("GET", pop);
    Result<std::string> body = bodyOf(std::move(reply));
    if (!body || body->empty())
        co_return body ? Result<bool>(false) : body.error();
    std::vector<Stamp> stamps;
    std::string acks;
    if (const Result<> read = readPopReply(*body, stamps, acks); !read)
        co_return read.error();
    backlog.deliver(stamps);

    const std::string transaction = transactionFor(acks, stamps);
    reply = co_await connection.send("POST", "/api/v1/transaction", transaction);
    body = bodyOf(std::move(reply));
    if (body && body->find(R"("success":false)") != std::string::npos)
        co_return Error::internal("a transaction was rolled back: " + body->substr(0, 300));
    co_return body ? Result<bool>(true) : body.error();
}

double denseRate(Rig &rig)
{
    rig.startAfresh();
    return rig.run(orStop(standardShape("dense"))).rate();
}

double pipelineRate(Rig &rig)
{
    LanewaydTarget &broker = rig.startAfresh();
    Backlog source(broker, std::uint64_t(rig.scaled(1'000'000)));
    std::deque<HttpConnection> connections;
    for (int consumer = 0; consumer < source.shape.consumers; ++consumer)
        connections.emplace_back(broker.endpoint());
    const double rate = source.drain(
        [&](int consumer) { return transform(connections[std::size_t(consumer)], source); });

    const Rows stored =
        orStop(SqlConnection(rig.connectionString())
                   .run("SELECT sum(end_offset - first_offset) FROM laneway.segments"));
    if (stored.text(0, 0) != std::to_string(2 * source.size()))
        throw cli::Stop{ExitCode::Failure, "the sink does not hold each message once"};
    return rate;
}

} // namespace

void measureBacklog(Rig &rig)
{
    const double before = denseRate(rig);
    Backlog backlog(rig.startAfresh(), std::uint64_t(rig.scaled(20'000'000)));
    rig.restartDatabase();
    LanewaydTarget &broker = rig.restartBroker();
    orStop(runToEnd(broker.open(backlog.shape)));
    const double drained =
        backlog.drain([&](int consumer) { return popAndAck(broker, consumer, backlog); });
    const double dense = (before + denseRate(rig)) / 2;

    rig.note("dense, before and after, messages a second", dense);
    rig.note("draining " + formatNumber(double(backlog.size())), drained);
    rig.expectRatio("draining", drained / dense, 1.3, "dense");
}

void measurePipeline(Rig &rig)
{
    const auto [dense, piped] =
        rig.inTurns([&] { return denseRate(rig); }, [&] { return pipelineRate(rig); });
    rig.note("dense, messages a second", dense);
    rig.note("through transactions of 100", piped);
    rig.expectRatio("the pipeline", piped / dense, 0.6, "dense");
}

} // namespace laneway::bench
