#pragma once

#include "cli/bench/brokertarget.h"

#include <QProcess>

#include <memory>

namespace laneway::bench {

/// A lanewayd that is started for one run, and driven over HTTP.
class LanewaydTarget : public Target
{
public:
    struct Options {
        std::string program;
        std::string connectionString;
        int databasePid = 0;
        /// Each is NAME=VALUE. The broker inherits no other setting.
        std::vector<std::string> environment;
        QStringList arguments;
        BenchQueue queue;
    };

    explicit LanewaydTarget(Options options) : m_options(std::move(options)) {}
    ~LanewaydTarget() override;

    /// Starts the broker, leaves it alone for a moment, and reads its resident memory.
    QCoro::Task<Result<double>> measureIdleMegabytes();

    QCoro::Task<Result<>> open(Shape shape) override;
    QCoro::Task<Result<>> push(int producer, Stamp first) override
    {
        return m_broker->push(producer, first);
    }
    QCoro::Task<Result<>> pop(int consumer, std::vector<Stamp> &stamps) override
    {
        return m_broker->pop(consumer, stamps);
    }
    QCoro::Task<Result<>> ack(int consumer) override { return m_broker->ack(consumer); }
    /// The queue goes with the broker's schema, which is dropped before the next run.
    QCoro::Task<Result<>> close() override { co_return Done{}; }
    [[nodiscard]] bool keepsOrder() const override { return true; }
    [[nodiscard]] ServerProcesses processes() const override { return m_broker->processes(); }

    /// Blocks until the broker listens. open() calls it if nobody has.
    Result<> start();
    /// Where the broker listens, once it has started.
    [[nodiscard]] const Endpoint &endpoint() const { return m_endpoint; }

protected:
    /// Sends the load to another address than the broker's own.
    void reachThrough(const Endpoint &endpoint);

    std::unique_ptr<Target> m_broker;

private:
    const Options m_options;
    QProcess m_process;
    Endpoint m_endpoint;
};

} // namespace laneway::bench
