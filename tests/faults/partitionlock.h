#pragma once

#include "support/testdatabase.h"

namespace laneway::test {

/// Holds the row lock of the one partition with this name, as a careless operator might.
class PartitionLock
{
public:
    PartitionLock(const TestDatabase &database, const QString &partition)
        : m_session(database.connectionString())
    {
        m_session.run("BEGIN");
        if (m_session.run("SELECT name FROM laneway.partitions WHERE name = $1 FOR UPDATE",
                          {partition})
            != partition)
            fail("Expected to lock one partition named " + partition);
    }

    void release() { m_session.run("ROLLBACK"); }

private:
    SqlSession m_session;
};

} // namespace laneway::test
