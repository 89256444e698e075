#include "lanectl.h"
#include "support/brokerprocess.h"
#include "support/testdatabase.h"
#include "support/testmain.h"

#include <QTest>

using namespace laneway::test;

class BenchTest : public QObject
{
    Q_OBJECT

private slots:
    void initTestCase()
    {
        QVERIFY(m_database.start());
        QVERIFY(m_broker.start({{"DATABASE_URL", m_database.connectionString()}}));
        m_server = "LANEWAY_SERVER=http://127.0.0.1:" + QString::number(m_broker.port());
    }

    void cleanupTestCase() { QVERIFY(m_broker.stop()); }

    void measuresARealBroker_data()
    {
        QTest::addColumn<QString>("shape");
        for (const char *shape : {"dense", "sparse", "paced"})
            QTest::newRow(shape) << shape;
    }

    void measuresARealBroker()
    {
        QFETCH(QString, shape);
        Lanectl run("bench " + shape + " --warm-up 0 --seconds 1.5 --backlog 1000", {m_server});
        QVERIFY2(run.finish() == 0, run.errors);
        QVERIFY2(run.errors.contains("measuring"), run.errors);

        const Json report = Json::parse(run.output);
        VERIFY_FIELDS(report["shape"], {"name", shape}, {"backlog", 1000});
        VERIFY_FIELDS(report["verification"], {"passed", true});
        QVERIFY(report["messagesPerSecond"].number() > 0);
        QVERIFY(report["deliveryLatencyMs"]["p50"].number() > 0);
        QVERIFY(report["cpuMicrosecondsPerMessage"]["broker"].number() > 0);
        QCOMPARE(m_broker.getJson("resources/queues")["queues"].size(), 0);
    }

    void verifiesEachGroupApart()
    {
        Lanectl run("bench dense --groups 3 --warm-up 0 --seconds 0.3 --backlog 1000", {m_server});
        QVERIFY2(run.finish() == 0, run.errors);
        const Json report = Json::parse(run.output);
        VERIFY_FIELDS(report["shape"], {"groups", 3});
        VERIFY_FIELDS(report["verification"], {"passed", true});
    }

private:
    TestDatabase m_database;
    BrokerProcess m_broker;
    QString m_server;
};

LANEWAY_SUITE(BenchTest)
#include "tst_bench.moc"
