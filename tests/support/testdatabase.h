#pragma once

#include "support/scratchdirectory.h"
#include "support/sqlsession.h"

#include <memory>

namespace laneway {
class LocalCell;
}

namespace laneway::test {

/// A PostgreSQL of the test's own. It keeps its data and its address from one start to the next.
class TestDatabase
{
public:
    TestDatabase();
    ~TestDatabase();

    /// Fails the test and returns false if it cannot.
    bool start();
    void stop();
    /// Ends the server with no checkpoint, so that the next start has to recover.
    void crash();

    /// A libpq keyword/value string; append to it to override a keyword.
    [[nodiscard]] QString connectionString() const { return m_connectionString; }
    /// Makes another, empty database in this server and gives its connection string.
    [[nodiscard]] QString createDatabase() const;
    /// SqlSession::run on a connection of its own.
    QString sql(const QString &statement, const QStringList &parameters = {},
                Caller caller = Caller::current()) const;

private:
    ScratchDirectory m_directory;
    std::unique_ptr<LocalCell> m_cell;
    QString m_connectionString;
};

} // namespace laneway::test
