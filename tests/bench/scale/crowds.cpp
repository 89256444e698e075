// Very many of something: waiting pops, queues, partitions, groups.

#include "cli/bench/replyreader.h"
#include "rig.h"
#include "timedclient.h"

#include <netinet/in.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

namespace laneway::bench {
namespace {

using namespace std::chrono_literals;

void pauseFor(std::chrono::milliseconds time)
{
    QCoro::waitFor([](Pause pause) -> QCoro::Task<> { co_await pause; }(Pause(time)));
}

/// Pops that wait on empty queues. Their sockets are in no event loop, so they cost the load
/// generator nothing.
class WaitingPops
{
public:
    WaitingPops(const Endpoint &endpoint, int count, int queues)
    {
        rlimit files{};
        getrlimit(RLIMIT_NOFILE, &files);
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);

        TimedClient client(endpoint);
        for (int queue = 0; queue < queues; ++queue)
            orStop(client.post("/api/v1/configure", R"({"queue":")" + nameOf(queue) + R"("})"));
        for (int number = 0; number < count; ++number)
            park(endpoint, nameOf(number % queues));
        pauseFor(3s);
    }

    ~WaitingPops()
    {
        for (const int socket : m_sockets)
            close(socket);
    }
    Q_DISABLE_COPY_MOVE(WaitingPops)

    /// A figure would mean nothing if they had been answered or refused.
    void checkThatAllWait() const
    {
        for (const int socket : m_sockets) {
            if (char byte = 0; recv(socket, &byte, 1, MSG_DONTWAIT) >= 0 || errno != EAGAIN)
                throw cli::Stop{ExitCode::Failure, "a pop did not wait to the end"};
        }
    }

private:
    static std::string nameOf(int queue) { return "quiet" + std::to_string(queue); }

    void park(const Endpoint &endpoint, const std::string &queue)
    {
        const sockaddr_in address{AF_INET, htons(endpoint.port), {htonl(INADDR_LOOPBACK)}};
        const std::string request = "GET /api/v1/pop/queue/" + queue
                                    + "?consumerGroup=bench&wait=true&timeout=3600000 HTTP/1.1\r\n"
                                      "Host: localhost\r\n\r\n";
        const int opened = m_sockets.emplace_back(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
        if (connect(opened, reinterpret_cast<const sockaddr *>(&address), sizeof address) != 0
            || send(opened, request.data(), request.size(), MSG_NOSIGNAL) < 0)
            throw cli::Stop{ExitCode::Failure,
                            "cannot park a pop: " + qt_error_string().toStdString()};
    }

    std::vector<int> m_sockets;
};

constexpr int partitionsAtOnce = 1000;

/// Gives each partition a message that the group has consumed. They are made in a scattered order,
/// so that a run, which goes through them by number, does not find their rows side by side.
QCoro::Task<Result<>> usePartitions(Endpoint endpoint, int partitions, int worker, int workers)
{
    constexpr std::int64_t stride = 1'000'003;
    const std::string queue = Rig::queueName;
    const std::string batch = std::to_string(partitionsAtOnce);
    const std::string pop = "/api/v1/pop/queue/" + queue
                            + "?consumerGroup=bench&subscriptionMode=all&autoAck=true&batch="
                            + batch + "&partitions=" + batch;
    HttpConnection connection(endpoint);
    for (int first = worker * partitionsAtOnce; first < partitions;
         first += workers * partitionsAtOnce) {
        const int end = std::min(partitions, first + partitionsAtOnce);
        std::string items = R"({"items":[)";
        for (int number = first; number < end; ++number) {
            items += R"({"queue":")" + queue + R"(","payload":0,"partition":"p)"
                     + std::to_string(number * stride % partitions)
                     + (number + 1 < end ? R"("},)" : R"("}]})");
        }
        Result<HttpReply> reply = co_await connection.send("POST", "/api/v1/push", items);
        Result<std::string> body = bodyOf(std::move(reply));
        if (const Result<> pushed =
                body ? readPushReply(*body, std::size_t(end - first)) : body.error();
            !pushed)
            co_return pushed;
        while (body && !body->empty()) {
            reply = co_await connection.send("GET", pop);
            body = bodyOf(std::move(reply));
        }
        if (!body)
            co_return body.error();
    }
    co_return Done{};
}

LanewaydTarget &startWithPartitions(Rig &rig, int partitions)
{
    constexpr int workers = 2;
    LanewaydTarget &broker = rig.startAfresh();
    sideBySide(workers, [&](int worker) {
        return usePartitions(broker.endpoint(), partitions, worker, workers);
    });
    return broker;
}

} // namespace

void measureParked(Rig &rig)
{
    const auto latencyBeside = [&](int pops) {
        const WaitingPops waiting(rig.startAfresh().endpoint(), pops, 50);
        const Measurement measurement = rig.run(orStop(standardShape("paced")));
        waiting.checkThatAllWait();
        return known(measurement.deliveryLatency.percentileMs(50), "a latency");
    };
    const auto [alone, beside] = rig.inTurns([&] { return latencyBeside(0); },
                                             [&] { return latencyBeside(rig.scaled(5000)); });
    rig.note("paced delivery p50, ms", alone, 2);
    rig.note("the same beside the waiting pops", beside, 2);
    rig.judge("within 1.5x", formatNumber(beside / alone, 2) + 'x', beside <= 1.5 * alone);
}

void measureIdle(Rig &rig)
{
    const LanewaydTarget &broker = rig.startAfresh();
    const WaitingPops waiting(broker.endpoint(), rig.scaled(1000), rig.scaled(1000));
    // The survey counts each new queue twice, and after that once in five minutes.
    pauseFor(std::chrono::seconds(rig.scaled(60)));

    const auto used = [processes = broker.processes()] {
        return std::pair(
            known(cpuSeconds(processes.broker.value_or(0)), "the broker's CPU"),
            known(treeCpuSeconds(processes.database.value_or(0)), "the database's CPU"));
    };
    const auto start = std::chrono::steady_clock::now();
    const auto before = used();
    pauseFor(std::chrono::seconds(rig.scaled(300)));
    const auto after = used();
    const double toPercent = 100 / secondsSince(start);
    waiting.checkThatAllWait();

    const double ofBroker = (after.first - before.first) * toPercent;
    const double ofDatabase = (after.second - before.second) * toPercent;
    rig.note("broker, % of a core", ofBroker, 2);
    rig.note("database, % of a core", ofDatabase, 2);
    rig.judge("under 2% together", formatNumber(ofBroker + ofDatabase, 2) + '%',
              ofBroker + ofDatabase < 2);
}

void measureMillion(Rig &rig)
{
    Shape shape = orStop(standardShape("sparse"));
    const Timing timing{.warmUpSeconds = 5, .seconds = double(rig.scaled(30))};
    startWithPartitions(rig, shape.partitions);
    const double few = rig.run(shape, timing, {}).rate();

    shape.partitions = rig.scaled(1'000'000);
    startWithPartitions(rig, shape.partitions);
    const double many = rig.run(shape, timing, {}).rate();
    const double megabytes = rig.brokerPeakMegabytes();

    // The last partition is the one that a scan for work comes to last.
    const std::string queue = Rig::queueName;
    const auto start = std::chrono::steady_clock::now();
    TimedClient client(rig.restartBroker().endpoint());
    orStop(client.post("/api/v1/push", R"({"items":[{"queue":")" + queue
                                           + R"(","partition":"new","payload":0}]})"));
    if (orStop(client.get("/api/v1/pop/queue/" + queue
                          + "?consumerGroup=bench&wait=true&timeout=25000"))
            .body.empty())
        throw cli::Stop{ExitCode::Failure, "the restarted broker delivered nothing in 25 s"};
    const double seconds = secondsSince(start);

    rig.note("sparse over 1,000 partitions, messages a second", few);
    rig.note("over " + formatNumber(shape.partitions), many);
    rig.expectRatio("rate", many / few, 0.7, "that over 1,000");
    rig.judge("broker under 500 MB", formatNumber(megabytes) + " MB", megabytes < 500);
    rig.judge("a push is delivered within 5 s of stopping the last broker",
              formatNumber(seconds, 1) + " s", seconds < 5);
}

void measureGroups(Rig &rig)
{
    const auto rateOf = [&](int groups) {
        Shape shape = orStop(standardShape("dense"));
        shape.groups = groups;
        shape.consumers *= groups;
        rig.startAfresh();
        return rig.run(shape).rate();
    };
    const auto [one, five] = rig.inTurns([&] { return rateOf(1); }, [&] { return rateOf(5); });
    rig.note("one group, deliveries a second", one);
    rig.note("five groups", five);
    rig.expectRatio("five groups", five / one, 1.5, "one");
}

} // namespace laneway::bench
