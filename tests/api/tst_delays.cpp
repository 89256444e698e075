#include "support/cellfixture.h"

using namespace laneway::test;

namespace {

constexpr const char *waiting = "wait=true&timeout=15000";

} // namespace

class DelaysTest : public CellFixture
{
    Q_OBJECT

private slots:
    void delayedProcessingHoldsEveryRoute()
    {
        a.configure(queue, object({{"delayedProcessing", 1000}, {"namespace", queue}}));
        a.push(queue, "p", "x");
        for (const BrokerProcess *broker : {&a, &b}) {
            QCOMPARE(broker->pop(queue).ids(), "");
            QCOMPARE(broker->popPartition(queue, "p").ids(), "");
            QCOMPARE(broker->discover("namespace=" + queue).ids(), "");
        }
    }

    void aChangedDelayAffectsStoredMessages()
    {
        a.push(queue, "p", "x");
        a.configure(queue, object({{"delayedProcessing", 1000}}));
        QCOMPARE(a.pop(queue).ids(), "");
        HttpConnection poll = b.park("pop/queue/" + queue);
        a.configure(queue, object());
        QCOMPARE(toPopped(poll.receive()).ids(), "x");
    }

    void eachMessageWaitsOutItsOwnDelay()
    {
        a.configure(queue, object({{"delayedProcessing", 2}}));
        const Stopwatch sinceFirst;
        a.push(queue, "p", "x");
        Stopwatch().waitUntil(1500ms);
        const Stopwatch sinceSecond;
        a.push(queue, "p", "y");

        const QString query = waiting + QString("&autoAck=true");
        QString ids = b.pop(queue, query).ids();
        QVERIFY(sinceFirst.elapsed() >= 2s);
        if (ids == "x")
            ids += ' ' + b.pop(queue, query).ids();
        QCOMPARE(ids, "x y");
        QVERIFY(sinceSecond.elapsed() >= 2s);
    }

    void windowBufferOpensWhenTheFirstWriteIsOldEnough()
    {
        a.configure(queue, object({{"windowBuffer", 1}}));
        HttpConnection poll = b.park("pop/queue/" + queue);
        const Stopwatch watch;
        int pushed = 0;
        // Writes never pause for a whole window, and stay too few to open it by their number.
        do
            a.push(queue, "p", "m" + QString::number(pushed++));
        while (!poll.answersWithin(200ms) && pushed < 50);
        QVERIFY(pushed < 50);
        QVERIFY(watch.elapsed() >= 1s);
        QVERIFY(toPopped(poll.receive()).ids().startsWith("m0 m1"));
    }

    void windowBufferOpensAtAHundredMessages()
    {
        a.configure(queue, object({{"windowBuffer", 1000}}));
        a.push(queue, "p", numberedIds("m", 99));
        QCOMPARE(b.pop(queue).ids(), "");
        a.push(queue, "p", "m99");
        QCOMPARE(a.popPartition(queue, "p").ids(), "");
        QCOMPARE(b.pop(queue, waiting).ids(), numberedIds("m", 100));
    }

    void windowBufferWaitsForQuietOnOtherRoutes_data()
    {
        QTest::addColumn<QString>("path");
        QTest::newRow("partition route") << "pop/queue/%1/partition/p";
        QTest::newRow("discovery") << "pop?namespace=%1";
    }

    void windowBufferWaitsForQuietOnOtherRoutes()
    {
        QFETCH(QString, path);
        a.configure(queue, object({{"windowBuffer", 2}, {"namespace", queue}}));
        HttpConnection poll = b.park(path.arg(queue));
        a.push(queue, "p", "x");
        QVERIFY(!poll.answersWithin(700ms));
        const Stopwatch sinceLastWrite;
        a.push(queue, "p", "y");
        QCOMPARE(toPopped(poll.receive()).ids(), "x y");
        QVERIFY(sinceLastWrite.elapsed() >= 2s);
    }

    void aShortBatchWaitsToFill()
    {
        a.configure(queue, object({{"minPopWaitTime", 60000}}));
        a.push(queue, "p", "x");
        HttpConnection poll = a.park("pop/queue/" + queue + "?batch=3");
        b.push(queue, "p", "y");
        QVERIFY(!poll.answersWithin(200ms));
        a.push(queue, "p", "z");
        QCOMPARE(toPopped(poll.receive()).ids(), "x y z");
    }

    void aShortBatchIsDeliveredInTheEnd_data()
    {
        QTest::addColumn<int>("minPopWaitTime");
        QTest::addColumn<QString>("timeout");
        QTest::newRow("after minPopWaitTime") << 400 << "600000";
        QTest::newRow("within the timeout") << 60000 << "400";
    }

    void aShortBatchIsDeliveredInTheEnd()
    {
        QFETCH(int, minPopWaitTime);
        QFETCH(QString, timeout);
        a.configure(queue, object({{"minPopWaitTime", minPopWaitTime}}));
        a.push(queue, "p", "x");
        const Stopwatch watch;
        QCOMPARE(a.pop(queue, "batch=10&wait=true&timeout=" + timeout).ids(), "x");
        QVERIFY(watch.elapsed() >= 300ms);
    }

    void otherPopsDoNotWaitToFill_data()
    {
        QTest::addColumn<QString>("path");
        QTest::newRow("without wait") << "pop/queue/%1?batch=10";
        QTest::newRow("a batch of one") << "pop/queue/%1?batch=1&wait=true";
        QTest::newRow("partition route") << "pop/queue/%1/partition/p?batch=10&wait=true";
        QTest::newRow("discovery") << "pop?namespace=%1&batch=10&wait=true";
    }

    void otherPopsDoNotWaitToFill()
    {
        QFETCH(QString, path);
        a.configure(queue, object({{"minPopWaitTime", 60000}, {"namespace", queue}}));
        a.push(queue, "p", "x");
        QCOMPARE(toPopped(a.begin("GET", path.arg(queue)).receive()).ids(), "x");
    }
};

LANEWAY_SUITE(DelaysTest)
#include "tst_delays.moc"
