#include "support/cellfixture.h"

using namespace laneway::test;

namespace {

/// The broker must give up by itself, unannounced, with `cause` in its output.
void verifyRefusal(const QString &connectionString, const QString &cause)
{
    BrokerProcess broker;
    broker.launch({{"DATABASE_URL", connectionString}});
    QVERIFY(broker.awaitExit() > 0);
    QVERIFY(!broker.isReady());
    QVERIFY(broker.log().contains(cause));
}

bool keepsWaiting(const BrokerProcess &broker)
{
    return !eventually([&] { return broker.isReady() || !broker.isRunning(); }, 1s);
}

} // namespace

class StartupTest : public CellFixture
{
    Q_OBJECT

private slots:
    void waitsForTheDatabase()
    {
        database.stop();
        BrokerProcess broker;
        broker.launch(environment());
        QVERIFY(keepsWaiting(broker));
        QVERIFY(database.start());
        QVERIFY(broker.awaitReady());
        QCOMPARE(broker.push(queue, "p", "x").each("status"), "queued");
    }

    void canBeStoppedWhileItWaits()
    {
        database.stop();
        BrokerProcess broker;
        broker.launch(environment());
        QVERIFY(keepsWaiting(broker));
        QVERIFY(broker.stop());
    }

    void aWrongDatabaseNameIsNamed()
    {
        verifyRefusal(database.connectionString() + " dbname=no_such_database", "no_such_database");
    }

    void aWrongRoleIsNamed()
    {
        verifyRefusal(database.connectionString() + " user=no_such_role", "no_such_role");
    }

    void brokersStartTogetherOnAnEmptyDatabase()
    {
        const Environment settings{{"DATABASE_URL", database.createDatabase()}};
        BrokerProcess first;
        BrokerProcess second;
        first.launch(settings);
        second.launch(settings);
        QVERIFY(first.awaitReady() && second.awaitReady());
        first.push(queue, "p", "x");
        first.ackAll(second.pop(queue));
    }

    void anOrdinaryRoleThatOwnsTheDatabaseIsEnough()
    {
        database.sql("CREATE ROLE owner LOGIN");
        database.sql("CREATE DATABASE owned OWNER owner");
        BrokerProcess broker;
        QVERIFY(broker.start(
            {{"DATABASE_URL", database.connectionString() + " user=owner dbname=owned"}}));
        broker.push(queue, "p", "x");
        broker.ackAll(broker.pop(queue));
    }

    void aNewerSchemaIsRefused()
    {
        const QString connectionString = database.createDatabase();
        BrokerProcess broker;
        QVERIFY(broker.start({{"DATABASE_URL", connectionString}}));
        QVERIFY(broker.stop());
        SqlSession(connectionString)
            .run("INSERT INTO laneway.schema_versions (version) VALUES (9999)");
        verifyRefusal(connectionString, "9999");
    }
};

LANEWAY_SUITE(StartupTest)
#include "tst_startup.moc"
