#include "sqlconnection.h"

#include "model/text.h"

namespace laneway::bench {

/// Waits for input or for the timeout.
struct SqlConnection::Wake {
    SqlConnection &connection;

    [[nodiscard]] bool await_ready() const { return false; }
    void await_suspend(std::coroutine_handle<> waiter) { connection.m_waiter = waiter; }
    void await_resume() const {}
};

SqlConnection::SqlConnection(const std::string &connectionString)
    : m_connection(PQconnectdb(connectionString.c_str()), PQfinish)
{
    if (PQstatus(m_connection.get()) != CONNECTION_OK)
        return;
    PQsetNoticeProcessor(
        m_connection.get(), [](void *, const char *) {}, nullptr);
    m_readable.setSocket(PQsocket(m_connection.get()));
    m_readable.setEnabled(true);
    QObject::connect(&m_readable, &QSocketNotifier::activated, [this] { readInput(); });
    m_timeout.setSingleShot(true);
    m_timeout.callOnTimeout([this] { wake(); });
}

Result<Rows> SqlConnection::run(const std::string &statements)
{
    return toRows(PQexec(m_connection.get(), statements.c_str()));
}

QCoro::Task<Result<Rows>> SqlConnection::execute(const char *name,
                                                 std::initializer_list<std::string_view> parameters)
{
    std::vector<const char *> values;
    std::vector<int> lengths;
    for (const std::string_view parameter : parameters) {
        values.push_back(parameter.data());
        lengths.push_back(int(parameter.size()));
    }
    const std::vector<int> binary(values.size(), 1);
    return awaitResult(PQsendQueryPrepared(m_connection.get(), name, int(values.size()),
                                           values.data(), lengths.data(), binary.data(), 0));
}

QCoro::Task<> SqlConnection::awaitNotification(std::chrono::milliseconds timeout)
{
    Wake input{*this};
    m_timeout.start(timeout);
    while (!m_wasNotified && m_timeout.isActive())
        co_await input;
    m_timeout.stop();
    m_wasNotified = false;
}

QCoro::Task<Result<Rows>> SqlConnection::awaitResult(bool wasSent)
{
    if (!wasSent)
        co_return toRows(nullptr);

    Wake input{*this};
    std::optional<Result<Rows>> rows;
    while (true) {
        while (PQisBusy(m_connection.get()) && m_readable.isEnabled())
            co_await input;
        PGresult *result = PQgetResult(m_connection.get());
        if (!result)
            co_return rows ? std::move(*rows) : toRows(nullptr);
        // A commit that fails adds a second result.
        rows = toRows(result);
    }
}

Result<Rows> SqlConnection::toRows(PGresult *result) const
{
    Rows rows(result);
    const ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK)
        return rows;
    return Error::internal("PostgreSQL: "
                           + std::string(trimmed(PQerrorMessage(m_connection.get()))));
}

void SqlConnection::readInput()
{
    if (!PQconsumeInput(m_connection.get()))
        m_readable.setEnabled(false);
    while (PGnotify *notification = PQnotifies(m_connection.get())) {
        m_wasNotified = true;
        PQfreemem(notification);
    }
    wake();
}

void SqlConnection::wake()
{
    if (const std::coroutine_handle<> waiter = std::exchange(m_waiter, nullptr))
        waiter.resume();
}

} // namespace laneway::bench
