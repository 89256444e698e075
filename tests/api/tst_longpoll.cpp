#include "support/cellfixture.h"

using namespace laneway::test;

class LongPollTest : public CellFixture
{
    Q_OBJECT

private slots:
    void aPushWakesIt_data()
    {
        QTest::addColumn<QString>("path");
        QTest::addColumn<bool>("acrossBrokers");
        for (const bool across : {false, true}) {
            const char *where = across ? "the other broker" : "the same broker";
            QTest::addRow("queue route, %s", where) << "pop/queue/%1.t" << across;
            QTest::addRow("partition route, %s", where) << "pop/queue/%1.t/partition/p" << across;
            QTest::addRow("discovery, %s", where) << "pop?namespace=%1" << across;
            // The default mode is `new`, and the push creates what the group waits on.
            QTest::addRow("new group, queue route, %s", where)
                << "pop/queue/%1.t?consumerGroup=g" << across;
            QTest::addRow("new group, partition route, %s", where)
                << "pop/queue/%1.t/partition/p?consumerGroup=g" << across;
            QTest::addRow("new group, discovery, %s", where)
                << "pop?namespace=%1&consumerGroup=g" << across;
        }
    }

    void aPushWakesIt()
    {
        QFETCH(QString, path);
        QFETCH(bool, acrossBrokers);
        HttpConnection poll = a.park(path.arg(queue));
        (acrossBrokers ? b : a).push(queue + ".t", "p", "x");
        QCOMPARE(toPopped(poll.receive()).ids(), "x");
        QCOMPARE(a.waitingPops(), 0);
    }

    void answersAtOnceWhenThereIsAMessage()
    {
        a.push(queue, "p", "x");
        QCOMPARE(b.pop(queue, "wait=true&timeout=600000").ids(), "x");
    }

    void timeoutIsUsedOnlyWithWait()
    {
        QCOMPARE(a.pop(queue, "timeout=600000").ids(), "");
        QCOMPARE(a.pop(queue, "wait=false&timeout=600000").ids(), "");
        QCOMPARE(a.pop(queue, "wait=true&timeout=0").ids(), "");
    }

    void endsIn204AtItsTimeout()
    {
        const Stopwatch watch;
        VERIFY_STATUS(a.get("pop/queue/" + queue + "?wait=true&timeout=400"), 204);
        QVERIFY(watch.elapsed() >= 390ms);
        QCOMPARE(a.waitingPops(), 0);
    }

    void aPushElsewhereLeavesItWaiting()
    {
        HttpConnection poll = a.park("pop/queue/" + queue + "/partition/p");
        a.push(queue, "r", "other");
        a.push(uniqueName(), "p", "other");
        a.push(queue, "p", "x");
        QCOMPARE(toPopped(poll.receive()).ids(), "x");
    }

    void aPushWakesEveryGroup()
    {
        HttpConnection first = a.park("pop/queue/" + queue + "?consumerGroup=g");
        HttpConnection second = b.park("pop/queue/" + queue + "?consumerGroup=h");
        a.push(queue, "p", "x");
        QCOMPARE(toPopped(first.receive()).ids(), "x");
        QCOMPARE(toPopped(second.receive()).ids(), "x");
    }

    void aMessageGoesToOneWaiterAndTheRestWaitOn()
    {
        std::vector<HttpConnection> polls;
        for (int i = 0; i < 6; ++i)
            polls.push_back((i % 2 ? a : b).park("pop/queue/" + queue));
        a.push(queue, "0", "m0");
        QVERIFY(eventually([&] { return a.waitingPops() + b.waitingPops() == 5; }));

        std::vector<Json> items;
        for (int i = 1; i < 6; ++i)
            items.push_back(pushItem(queue, QString::number(i), "m" + QString::number(i)));
        b.push(items);
        QStringList ids;
        for (HttpConnection &poll : polls)
            ids << toPopped(poll.receive()).ids();
        ids.sort();
        QCOMPARE(ids.join(' '), numberedIds("m", 6));
    }

    void theEndOfALeaseWakesIt_data()
    {
        QTest::addColumn<QString>("status");
        QTest::addColumn<QString>("ids");
        QTest::newRow("completed") << "completed"
                                   << "y";
        QTest::newRow("failed") << "failed"
                                << "x y";
        QTest::newRow("retry") << "retry"
                               << "x y";
        QTest::newRow("dlq") << "dlq"
                             << "y";
    }

    void theEndOfALeaseWakesIt()
    {
        QFETCH(QString, status);
        a.push(queue, "p", "x y");
        const Popped held = a.pop(queue, "batch=1");
        HttpConnection poll = b.park("pop/queue/" + queue);
        a.ack(held.ackItem("x", status));
        QTEST(toPopped(poll.receive()).ids(), "ids");
    }

    void itNoticesALeaseExpire()
    {
        a.push(queue, "p", "x");
        const Stopwatch watch;
        QCOMPARE(a.pop(queue, "leaseSeconds=1").ids(), "x");
        QCOMPARE(b.pop(queue, "wait=true&timeout=10000").ids(), "x");
        QVERIFY(watch.elapsed() >= 1s);
    }

    void aTransactionWakesIt()
    {
        HttpConnection poll = b.park("pop/queue/" + queue);
        a.transact(array({pushOperation(queue, "p", "x")}));
        QCOMPARE(toPopped(poll.receive()).ids(), "x");
    }

    void aHangUpTakesNothing_data()
    {
        QTest::addColumn<QString>("query");
        QTest::newRow("leased") << "";
        QTest::newRow("autoAck") << "?autoAck=true";
    }

    void aHangUpTakesNothing()
    {
        QFETCH(QString, query);
        std::vector<HttpConnection> polls;
        for (int i = 0; i < 20; ++i)
            polls.push_back(a.park("pop/queue/" + queue + query));
        QCOMPARE(a.waitingPops(), 20);
        polls.clear();
        QVERIFY(eventually([&] { return a.waitingPops() == 0; }));
        a.push(queue, "p", "x");
        QCOMPARE(b.pop(queue).ids(), "x");
    }

    void aPushThatRacesTheParkingIsNotMissed()
    {
        for (int i = 0; i < 100; ++i) {
            const QString id = QString::number(i);
            HttpConnection poll = a.begin("GET", "pop/queue/" + queue + "?wait=true&autoAck=true");
            (i % 2 ? a : b).push(queue, QString::number(i % 7), id);
            QCOMPARE(toPopped(poll.receive()).ids(), id);
        }
    }
};

LANEWAY_SUITE(LongPollTest)
#include "tst_longpoll.moc"
