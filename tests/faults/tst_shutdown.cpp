#include "faults/partitionlock.h"
#include "faults/pushload.h"
#include "support/cellfixture.h"

using namespace laneway::test;

class ShutdownTest : public CellFixture
{
    Q_OBJECT

private slots:
    void waitingPopsAreAnswered()
    {
        std::vector<HttpConnection> polls;
        for (const QString &path :
             {"pop/queue/" + queue + '?', "pop/queue/" + queue + "/partition/p?",
              "pop?namespace=" + queue + '&'})
            polls.push_back(a.park(path + "timeout=600000"));
        a.terminate();
        for (HttpConnection &poll : polls)
            VERIFY_STATUS(poll.receive(), 204);
        QCOMPARE(a.awaitExit(), 0);
    }

    void aRequestInFlightIsFinished()
    {
        const QString partition = uniqueName("p");
        a.push(queue, partition, "x");
        PartitionLock lock(database, partition);
        HttpConnection push =
            a.begin("POST", "push", object({{"items", pushItems(queue, partition, "y")}}).dump());
        HttpConnection poll = a.park("pop/queue/" + uniqueName());
        QVERIFY(!push.answersWithin(200ms));

        a.terminate();
        VERIFY_STATUS(poll.receive(), 204);
        QVERIFY(a.isRunning());
        lock.release();
        QCOMPARE(push.receive().json().each("status"), "queued");
        QCOMPARE(a.awaitExit(), 0);
        QCOMPARE(b.drain(queue), "x y");
    }

    void idleConnectionsDoNotHoldItUp()
    {
        const HttpConnection silent(a.port());
        HttpConnection keptAlive = a.begin("GET", "/status");
        VERIFY_STATUS(keptAlive.receive(), 200);
        QVERIFY(a.stop());
    }

    void aRollingRestartLosesNothing()
    {
        PushLoad load(queue, {&a, &b});
        for (BrokerProcess *broker : {&a, &b}) {
            QVERIFY(load.makesProgress());
            QVERIFY(broker->stop());
            QVERIFY(broker->restart());
        }
        QVERIFY(load.makesProgress());
        load.stop();
        QCOMPARE(load.brokenPromise(a), "");
    }

    void itExitsWhileTheDatabaseIsAway()
    {
        database.stop();
        VERIFY_STATUS(a.get("/health"), 503);
        QVERIFY(a.stop());
    }
};

LANEWAY_SUITE(ShutdownTest)
#include "tst_shutdown.moc"
