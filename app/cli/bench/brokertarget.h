#pragma once

#include "cli/bench/target.h"
#include "client/httpconnection.h"

#include <deque>

namespace laneway::bench {

/// The queue that a run makes, or goes on with.
struct BenchQueue {
    /// Empty for a name that no other run has. It must need no escaping.
    std::string name;
    int dedupWindowSeconds = 60;
    /// Zero keeps every message.
    int completedRetentionSeconds = 0;
};

/// Any broker that speaks the HTTP API.
class BrokerTarget : public Target
{
public:
    /// Processes left out of `processes` are looked for if the broker is on this machine.
    explicit BrokerTarget(Endpoint endpoint, ServerProcesses processes = {}, BenchQueue queue = {});

    QCoro::Task<Result<>> open(Shape shape) override;
    QCoro::Task<Result<>> push(int producer, Stamp first) override;
    QCoro::Task<Result<>> pop(int consumer, std::vector<Stamp> &stamps) override;
    QCoro::Task<Result<>> ack(int consumer) override;
    QCoro::Task<Result<>> close() override;
    [[nodiscard]] bool keepsOrder() const override { return true; }
    [[nodiscard]] ServerProcesses processes() const override { return m_processes; }

    /// Whether any request was answered with 401 or 403.
    [[nodiscard]] bool wasDeniedAccess() const { return m_wasDeniedAccess; }

private:
    struct Consumer {
        explicit Consumer(const Endpoint &endpoint) : connection(endpoint) {}

        HttpConnection connection;
        std::string group;
        std::string popTarget;
        std::string ackBody;
        std::size_t ackCount = 0;
    };

    /// Succeeds for a reply with a 2xx status.
    Result<> check(const char *action, const Result<HttpReply> &reply);

    const Endpoint m_endpoint;
    BenchQueue m_queue;
    ServerProcesses m_processes;
    int m_pushBatch = 0;
    std::string m_pushBody;
    std::deque<HttpConnection> m_producers;
    std::deque<Consumer> m_consumers;
    bool m_wasDeniedAccess = false;
};

} // namespace laneway::bench
