#pragma once

#include "model/result.h"

#include <QCoro/QCoroTask>
#include <QSocketNotifier>
#include <QTimer>

#include <libpq-fe.h>

#include <chrono>
#include <initializer_list>
#include <memory>

namespace laneway::bench {

class Rows
{
public:
    explicit Rows(PGresult *result) : m_result(result, PQclear) {}

    [[nodiscard]] int count() const { return PQntuples(m_result.get()); }
    [[nodiscard]] std::string_view text(int row, int column) const
    {
        return {PQgetvalue(m_result.get(), row, column),
                std::size_t(PQgetlength(m_result.get(), row, column))};
    }
    /// How many rows an INSERT, UPDATE or DELETE changed.
    [[nodiscard]] int affected() const
    {
        return int(std::strtol(PQcmdTuples(m_result.get()), nullptr, 10));
    }

private:
    std::shared_ptr<PGresult> m_result;
};

/// A libpq connection as an application would use it: one statement at a time, each its own commit.
class SqlConnection
{
public:
    /// Blocks. A failure to connect is reported by the first statement.
    explicit SqlConnection(const std::string &connectionString);

    /// Blocks, so it is only for setting up. Returns the rows of the last statement.
    Result<Rows> run(const std::string &statements);

    /// Executes a prepared statement. The parameters are in binary format, and are copied before
    /// this returns.
    QCoro::Task<Result<Rows>> execute(const char *name,
                                      std::initializer_list<std::string_view> parameters);

    /// Returns once a notification has come since the last call, or `timeout` has passed.
    QCoro::Task<> awaitNotification(std::chrono::milliseconds timeout);

private:
    struct Wake;

    QCoro::Task<Result<Rows>> awaitResult(bool wasSent);
    Result<Rows> toRows(PGresult *result) const;
    void readInput();
    void wake();

    std::unique_ptr<PGconn, void (*)(PGconn *)> m_connection;
    QSocketNotifier m_readable{QSocketNotifier::Read};
    QTimer m_timeout;
    std::coroutine_handle<> m_waiter;
    bool m_wasNotified = false;
};

} // namespace laneway::bench
