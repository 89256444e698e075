#pragma once

#include "cli/bench/target.h"
#include "sqlconnection.h"

#include <deque>

namespace laneway::bench {

/// The baseline: a table with a jsonb row for each message. A push is one INSERT, a pop commits a
/// lease on rows found with FOR UPDATE SKIP LOCKED, and an ack is one DELETE.
///
/// It does less than a broker: it neither keeps a partition's order nor detects duplicates.
class TableTarget : public Target
{
public:
    struct Options {
        std::string connectionString;
        int databasePid = 0;
        /// Whether a consumer that found nothing waits for a NOTIFY instead of sleeping. That wakes
        /// it sooner, but makes the producers' commits take turns.
        bool listens = false;
        /// How long it sleeps; empty for what suits the shape.
        std::optional<int> pollMs;
    };

    explicit TableTarget(Options options) : m_options(std::move(options)) {}

    QCoro::Task<Result<>> open(Shape shape) override;
    QCoro::Task<Result<>> push(int producer, Stamp first) override;
    QCoro::Task<Result<>> pop(int consumer, std::vector<Stamp> &stamps) override;
    QCoro::Task<Result<>> ack(int consumer) override;
    QCoro::Task<Result<>> close() override;
    [[nodiscard]] bool keepsOrder() const override { return false; }
    [[nodiscard]] ServerProcesses processes() const override
    {
        return {.database = m_options.databasePid};
    }

private:
    struct Consumer {
        explicit Consumer(const std::string &connectionString) : connection(connectionString) {}

        SqlConnection connection;
        /// An array literal of the ids it holds.
        std::string leasedIds;
        int leasedCount = 0;
    };

    Result<> connectAll(const Shape &shape);
    Result<> dropTable();

    const Options m_options;
    int m_pushBatch = 0;
    std::chrono::milliseconds m_pollInterval{};
    std::deque<SqlConnection> m_producers;
    std::deque<Consumer> m_consumers;
};

} // namespace laneway::bench
