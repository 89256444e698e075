#include "faults/partitionlock.h"
#include "support/cellfixture.h"

using namespace laneway::test;

class RowLockTest : public CellFixture
{
    Q_OBJECT

private slots:
    void onlyTheLockedPartitionsPushesWait()
    {
        const QString locked = uniqueName("p");
        a.push(queue, locked, "first");
        PartitionLock lock(database, locked);

        std::vector<HttpConnection> pushes;
        for (int i = 0; i < 5; ++i) {
            const QString id = "m" + QString::number(i);
            pushes.push_back(
                a.begin("POST", "push", object({{"items", pushItems(queue, locked, id)}}).dump()));
            QVERIFY(!pushes.back().answersWithin(200ms));
            // Enough partitions that some share the locked one's writer.
            for (int other = 0; other < 8; ++other) {
                QCOMPARE(a.push(queue, QString::number(other), id).each("status"), "queued");
                a.ackAll(b.popPartition(queue, QString::number(other)));
            }
        }
        for (const HttpConnection &push : pushes)
            QVERIFY(!push.answersWithin(0ms));

        lock.release();
        for (HttpConnection &push : pushes)
            QCOMPARE(push.receive().json().each("status"), "queued");
        QCOMPARE(b.drain(queue), "first m0 m1 m2 m3 m4");
    }

    void aPopOutwaitsABrieflyLockedCursor()
    {
        a.push(queue, "p", "first x y");
        a.ackAll(a.pop(queue, "batch=1"));
        for (const auto &[route, id] : {std::pair("", "x"), std::pair("/partition/p", "y")}) {
            SqlSession session(database.connectionString());
            session.run("BEGIN");
            session.run("SELECT count(*) FROM (SELECT FROM laneway.cursors FOR UPDATE) locked");
            HttpConnection pop =
                a.begin("GET", "pop/queue/" + queue + route + "?batch=1&autoAck=true");
            QVERIFY(!pop.answersWithin(60ms));
            session.run("ROLLBACK");
            QCOMPARE(toPopped(pop.receive()).ids(), id);
        }
    }

    void aTransactionWaitsWhole()
    {
        const QString locked = uniqueName("p");
        a.push(queue, locked, "first");
        a.push(queue, "free", "first");
        PartitionLock lock(database, locked);
        const Json operations =
            array({pushOperation(queue, "free", "x"), pushOperation(queue, locked, "y")});
        HttpConnection call =
            a.begin("POST", "transaction", object({{"operations", operations}}).dump());
        QVERIFY(!call.answersWithin(500ms));
        QCOMPARE(b.popPartition(queue, "free", "autoAck=true").ids(), "first");

        lock.release();
        VERIFY_FIELDS(call.receive().json(), {"success", true});
        QCOMPARE(b.popPartition(queue, "free").ids(), "x");
        QCOMPARE(b.popPartition(queue, locked).ids(), "first y");
    }
};

LANEWAY_SUITE(RowLockTest)
#include "tst_rowlock.moc"
