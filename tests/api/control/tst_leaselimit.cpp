#include "controlfixture.h"

using namespace laneway::test;

class LeaseLimitTest : public ControlFixture
{
    Q_OBJECT

    /// One message in each of `count` partitions.
    void fill(int count) const
    {
        std::vector<Json> items;
        for (const QString &id : numberedIds("m", count).split(' '))
            items.push_back(pushItem(queue, id, id));
        a.push(items);
    }

    void limit(const Json &count) const { change("g", object({{"maxLeases", count}})); }

private slots:
    void itHoldsUnderConcurrentPopsOnBothBrokers()
    {
        constexpr int messages = 120;
        constexpr int allowed = 3;
        fill(messages);
        limit(allowed);

        // A lease is counted from after its pop to before its ack, so never while it is not live.
        std::atomic<int> held = 0;
        std::atomic<int> excesses = 0;
        std::atomic<int> finished = 0;
        const Stopwatch watch;
        inParallel(12, [&](int i) {
            while (finished < messages && watch.elapsed() < 3 * patience) {
                const Popped popped =
                    (i % 2 == 0 ? a : b).pop(queue, as("g", "wait=true&timeout=200"));
                if (popped.isEmpty())
                    continue;
                excesses += ++held > allowed ? 1 : 0;
                Stopwatch().waitUntil(10ms);
                --held;
                (i % 3 == 0 ? a : b).ackAll(popped);
                ++finished;
            }
        });
        QCOMPARE(excesses.load(), 0);
        QCOMPARE(finished.load(), messages);
    }

    void aRushTakesExactlyTheLimit()
    {
        fill(30);
        limit(4);
        std::atomic<int> leases = 0;
        inParallel(16, [&](int i) {
            leases += (i % 2 == 0 ? a : b).pop(queue, as("g")).isEmpty() ? 0 : 1;
        });
        QCOMPARE(leases.load(), 4);
        QCOMPARE(settings("g")["liveLeases"], 4);
    }

    void itCountsLeasesTakenBeforeItWasSet()
    {
        fill(6);
        const Popped wide = a.pop(queue, as("g", "partitions=2&worker=w1"));
        const Popped narrow = b.pop(queue, as("g"));
        limit(2);
        QVERIFY(restartBoth());
        QVERIFY(isQuiet(as("g")));
        QVERIFY(!b.pop(queue, as("h")).isEmpty());
        VERIFY_FIELDS(settings("g"), {"liveLeases", 2}, {"maxLeases", 2});
        VERIFY_FIELDS(settings("g")["leases"].find("leaseId", wide.leaseId()), {"worker", "w1"},
                      {"partitions", 2});

        a.ack(wide.ackItem(wide.ids().section(' ', 0, 0)));
        QVERIFY(isQuiet(as("g")));
        a.ackAll(narrow);
        QVERIFY(!b.pop(queue, as("g")).isEmpty());
        QVERIFY(isQuiet(as("g")));
    }

    void aWaitingPopGetsTheRoom_data()
    {
        QTest::addColumn<QString>("cause");
        for (const char *cause : {"an ack", "a failure", "an expiry", "a higher limit", "no limit"})
            QTest::newRow(cause) << cause;
    }

    void aWaitingPopGetsTheRoom()
    {
        QFETCH(QString, cause);
        fill(2);
        limit(1);
        const Popped first = a.pop(queue, as("g", cause == "an expiry" ? "leaseSeconds=1" : ""));
        HttpConnection waiting = b.park(popPath(as("g")));
        if (cause != "an expiry")
            QVERIFY(!waiting.answersWithin(100ms));

        if (cause == "an ack")
            a.ackAll(first);
        else if (cause == "a failure")
            reject(first, "failed", object({{"delayMs", hourMs}}));
        else if (cause != "an expiry")
            limit(cause == "no limit" ? Json(nullptr) : Json(2));
        QVERIFY(!toPopped(waiting.receive()).isEmpty());
    }

    void anExtendedLeaseKeepsItsPlace()
    {
        fill(2);
        limit(1);
        const Popped first = a.pop(queue, as("g", "leaseSeconds=2"));
        VERIFY_FIELDS(b.extend(first.leaseId(), 600), {"renewed", 1});
        QVERIFY(b.pop(queue, as("g", "wait=true&timeout=2300")).isEmpty());
    }

    void aPopWithAutoAckTakesNoPlace()
    {
        fill(3);
        limit(1);
        QVERIFY(!a.pop(queue, as("g", "autoAck=true")).isEmpty());
        QVERIFY(!b.pop(queue, as("g")).isEmpty());
        QVERIFY(isQuiet(as("g")));
    }

    void loweringItTakesNoLeaseAway()
    {
        fill(4);
        limit(2);
        const Popped first = a.pop(queue, as("g"));
        const Popped second = b.pop(queue, as("g"));
        limit(1);
        b.ackAll(first);
        QVERIFY(isQuiet(as("g")));
        a.ackAll(second);
        QVERIFY(!b.pop(queue, as("g")).isEmpty());
    }
};

LANEWAY_SUITE(LeaseLimitTest)
#include "tst_leaselimit.moc"
