#include "support/testdatabase.h"

#include "localcell/localcell.h"
#include "support/waiting.h"
#include "support/wire.h"

#include <QFile>

#include <csignal>

namespace laneway::test {

TestDatabase::TestDatabase() = default;
TestDatabase::~TestDatabase() = default;

bool TestDatabase::start()
{
    if (m_cell)
        return true;
    auto cell = LocalCell::start(m_directory.path("cell"));
    if (!cell)
        return fail("The database did not start: " + QString::fromStdString(cell.error().message));
    m_cell = std::move(*cell);
    m_connectionString = QString::fromStdString(m_cell->connectionString());
    return true;
}

void TestDatabase::stop()
{
    m_cell.reset();
}

void TestDatabase::crash()
{
    const QString pidFile = sql("SHOW data_directory") + "/postmaster.pid";
    const int pid = sql("SELECT pg_read_file('postmaster.pid')").section('\n', 0, 0).toInt();
    if (pid <= 0 || ::kill(pid, SIGQUIT) != 0
        || !eventually([&] { return !QFile::exists(pidFile); })) {
        fail("The database did not end");
    }
    m_cell.reset();
}

QString TestDatabase::createDatabase() const
{
    const QString name = uniqueName("db");
    sql("CREATE DATABASE " + name);
    return m_connectionString + " dbname=" + name;
}

QString TestDatabase::sql(const QString &statement, const QStringList &parameters,
                          Caller caller) const
{
    return SqlSession(m_connectionString).run(statement, parameters, caller);
}

} // namespace laneway::test
