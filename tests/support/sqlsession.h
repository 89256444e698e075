#pragma once

#include "support/failure.h"

#include <QStringList>

#include <memory>

struct pg_conn;

namespace laneway::test {

/// One blocking connection to PostgreSQL. Closing it rolls back its transaction.
class SqlSession
{
public:
    explicit SqlSession(const QString &connectionString);

    /// Runs one statement with $1, $2... and gives its rows, a line each, with "|" between columns.
    /// An error fails the test.
    QString run(const QString &statement, const QStringList &parameters = {},
                Caller caller = Caller::current());

private:
    std::unique_ptr<pg_conn, void (*)(pg_conn *)> m_connection;
};

} // namespace laneway::test
