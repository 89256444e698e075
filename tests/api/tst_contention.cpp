#include "support/cellfixture.h"
#include "support/sqlsession.h"

#include <atomic>

using namespace laneway::test;

/// Pops that meet other pops, locks and deletions.
class ContentionTest : public CellFixture
{
    Q_OBJECT

private slots:
    void aPopFindsAPartitionThatOthersTakeWithoutALease()
    {
        a.push(queue, "p", numberedIds("m", 400));
        std::atomic<int> empty = 0;
        inParallel(4, [&](int) {
            for (int i = 0; i < 50; ++i)
                empty += a.pop(queue, "autoAck=true&batch=1").isEmpty() ? 1 : 0;
        });
        QCOMPARE(empty.load(), 0);
    }

    void aPopLooksPastManyPartitionsThatAreNotDue()
    {
        a.configure(queue, object({{"delayedProcessing", 3600}}));
        std::vector<Json> items;
        items.reserve(3000);
        for (int i = 0; i < 3000; ++i)
            items.push_back(pushItem(queue, "p" + QString::number(i), "m"));
        a.push(items);
        a.push(queue, "z", "due");
        SqlSession(database.connectionString()).run(R"(
            UPDATE laneway.segments SET created_at = now() - interval '2 hours'
            WHERE partition_id = (SELECT max(id) FROM laneway.partitions))");
        QCOMPARE(b.pop(queue).ids(), "due");
    }

    void aPopDoesNotWaitForALockedCursor()
    {
        a.push(queue, "p", "x y");
        a.ackAll(a.pop(queue, "batch=1"));
        SqlSession session(database.connectionString());
        session.run("BEGIN");
        session.run("SELECT FROM laneway.cursors FOR UPDATE");
        QVERIFY(a.pop(queue).isEmpty());
        session.run("COMMIT");
        QCOMPARE(a.pop(queue, "wait=true&timeout=20000").ids(), "y");
    }

    void popsThatWaitForOnePartitionTakeTurns()
    {
        a.push(queue, "p", "first");
        a.drain(queue);
        std::vector<HttpConnection> pops;
        pops.reserve(3);
        for (int i = 0; i < 3; ++i)
            pops.push_back(
                a.park("pop/queue/" + queue + "/partition/p?wait=true&autoAck=true&batch=1"));
        b.push(queue, "p", "m0 m1 m2");
        for (std::size_t i = 0; i < pops.size(); ++i)
            QCOMPARE(toPopped(pops[i].receive()).ids(), "m" + QString::number(i));
    }

    void aWaitingPopGetsThePushThatRecreatesItsQueue_data()
    {
        QTest::addColumn<QString>("route");
        QTest::newRow("queue route") << "";
        QTest::newRow("partition route") << "/partition/p";
    }

    void aWaitingPopGetsThePushThatRecreatesItsQueue()
    {
        QFETCH(const QString, route);
        a.configure(queue, object({}));
        HttpConnection pop =
            a.park("pop/queue/" + queue + route + "?wait=true&timeout=5000&consumerGroup=g");
        VERIFY_STATUS(a.remove("resources/queues/" + queue), 200);
        b.push(queue, "p", "x");
        QCOMPARE(toPopped(pop.receive()).ids(), "x");
    }

    void discoveryStoresItsStartAgainAfterTheGroupIsDeleted()
    {
        const QString group = uniqueName("g");
        const QString query = "namespace=" + queue + "&consumerGroup=" + group;
        QVERIFY(a.discover(query).isEmpty());
        VERIFY_STATUS(a.remove("consumer-groups/" + group), 200);
        QVERIFY(a.discover(query).isEmpty());
        a.push(queue + ".task", "p", "x");
        QCOMPARE(a.discover(query).ids(), "x");
    }

    void aTraceIdNeverFailsAPush()
    {
        a.push(array({pushItem(queue, "p", "x").with("traceId", 7),
                      pushItem(queue, "p", "y").with("traceId", QString(600, 't'))}));
        QCOMPARE(a.pop(queue).messages().each("traceId"), "null null");
    }
};

LANEWAY_SUITE(ContentionTest)
#include "tst_contention.moc"
