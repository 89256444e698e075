#include "support/cellfixture.h"

namespace laneway::test {

Environment CellFixture::environment() const
{
    return {{"DATABASE_URL", database.connectionString()}, {"RETENTION_INTERVAL", "100"}};
}

void CellFixture::initTestCase()
{
    QVERIFY(startCell());
}

void CellFixture::init()
{
    queue = uniqueName();
    QVERIFY(startCell());
    // park() counts waiting pops, so those that the last test hung up on must be gone.
    QVERIFY(eventually([this] { return a.waitingPops() == 0 && b.waitingPops() == 0; }));
}

void CellFixture::cleanup()
{
    for (BrokerProcess *broker : {&a, &b}) {
        // Reports a broker that ended by itself.
        if (!broker->isRunning())
            broker->stop();
        if (QTest::currentTestFailed())
            broker->showLog();
    }
}

void CellFixture::cleanupTestCase()
{
    a.stop();
    b.stop();
    database.stop();
}

bool CellFixture::startCell()
{
    return database.start() && (a.isRunning() || a.start(environment()))
           && (b.isRunning() || b.start(environment()));
}

} // namespace laneway::test
