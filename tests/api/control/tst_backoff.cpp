#include "controlfixture.h"

using namespace laneway::test;

class BackoffTest : public ControlFixture
{
    Q_OBJECT

    /// When group "g" may try again, in milliseconds from now. Negative if that has passed.
    [[nodiscard]] double waitLeftMs() const
    {
        return database
            .sql(R"(SELECT extract(epoch FROM not_before - clock_timestamp()) * 1000
                    FROM laneway.cursors c JOIN laneway.groups g ON g.id = c.group_id
                    JOIN laneway.queues q ON q.id = g.queue_id
                    WHERE q.name = $1 AND g.name = 'g')",
                 {queue})
            .toDouble();
    }

private slots:
    void theWaitGrowsUpToItsCap()
    {
        a.configure(queue, object({{"retryLimit", 9},
                                   {"retryBackoffMs", 200},
                                   {"retryBackoffMultiplier", 2.5},
                                   {"retryBackoffMaxMs", 900}}));
        a.push(queue, "p", "x y");
        Popped popped = b.pop(queue, as("g"));
        for (const auto &[least, most] : {std::pair{200, 240}, {500, 600}, {900, 900}}) {
            const Stopwatch watch;
            VERIFY_FIELDS(reject(popped, "failed"), {"success", true}, {"leaseReleased", true});
            const double left = waitLeftMs();
            QVERIFY2(left <= most, qPrintable(QString::number(left)));
            popped = await(as("g"));
            QCOMPARE(popped.ids(), "x y");
            QVERIFY(watch.elapsed() >= Milliseconds(least));
        }
    }

    void jitterSpreadsTheWaitsByAFifthAtMost()
    {
        constexpr int partitions = 20;
        a.configure(queue, object({{"retryBackoffMs", 1'000'000}}));
        for (int i = 0; i < partitions; ++i) {
            a.push(queue, "p" + QString::number(i), "x");
            reject(b.pop(queue, as("g")), "failed");
        }
        std::vector<double> waits;
        for (const Json &entry : settings("g")["backingOff"].elements())
            waits.push_back(secondsUntil(entry["notBefore"]));
        QCOMPARE(int(waits.size()), partitions);
        const auto [shortest, longest] = std::ranges::minmax(waits);
        QVERIFY(shortest > 940 && longest <= 1200);
        QVERIFY(longest - shortest > 60);
    }

    void onlyThatPartitionWaitsAndOnlyForThatGroup()
    {
        a.configure(queue, object({{"retryBackoffMs", hourMs}}));
        a.push(queue, "p", "x");
        reject(b.pop(queue, as("g")), "failed", object({{"error", "smtp down"}}));
        a.push(queue, "p", "y");
        a.push(queue, "other", "z");
        QCOMPARE(b.drain(queue, as("g")), "z");
        QCOMPARE(b.popPartition(queue, "p", as("h")).ids(), "x y");

        QVERIFY(restartBoth());
        QVERIFY(isQuiet(as("g")));
        QVERIFY(b.popPartition(queue, "p", as("g")).isEmpty());
        const Json report = settings("g");
        VERIFY_FIELDS(report, {"backingOffCount", 1}, {"heldCount", 0});
        VERIFY_FIELDS(report["backingOff"][0], {"partition", "p"}, {"offset", 0}, {"failures", 1},
                      {"error", "smtp down"});
    }

    void retryAloneDoesNotWait()
    {
        a.configure(queue, object({{"retryBackoffMs", hourMs}}));
        a.push(queue, "p", "x");
        reject(b.pop(queue), "retry");
        QCOMPARE(b.pop(queue).ids(), "x");
    }

    void anAcksDelayOverridesTheOptions_data()
    {
        QTest::addColumn<QString>("status");
        QTest::addColumn<int>("backoffMs");
        QTest::addColumn<int>("delayMs");
        QTest::newRow("a failure waits less") << "failed" << hourMs << 300;
        QTest::newRow("a failure waits not at all") << "failed" << hourMs << 0;
        QTest::newRow("a failure waits with no backoff set") << "failed" << 0 << 300;
        QTest::newRow("a retry waits") << "retry" << 0 << 300;
    }

    void anAcksDelayOverridesTheOptions()
    {
        QFETCH(QString, status);
        QFETCH(int, backoffMs);
        QFETCH(int, delayMs);
        a.configure(queue, object({{"retryBackoffMs", backoffMs}}));
        a.push(queue, "p", "x");
        const Popped popped = b.pop(queue);
        const Stopwatch watch;
        reject(popped, status, object({{"delayMs", delayMs}}));
        QCOMPARE(await("batch=1").ids(), "x");
        QVERIFY(watch.elapsed() >= Milliseconds(delayMs));
    }

    void aTransactionsAckCanDelay()
    {
        a.push(queue, "p", "x");
        const Json ack = b.pop(queue).ackItem("x", "retry").with("delayMs", hourMs);
        VERIFY_FIELDS(a.transact(array({ackOperation(ack)})), {"success", true});
        QVERIFY(isQuiet({}));
    }

    void theMessageAfterADeadLetterDoesNotWait()
    {
        a.configure(queue, object({{"retryBackoffMs", hourMs}, {"retryLimit", 0}}));
        a.push(queue, "p", "x y");
        VERIFY_FIELDS(reject(b.pop(queue), "failed"), {"dlq", true});
        QCOMPARE(b.pop(queue).ids(), "y");
    }

    void aSeekEndsTheWait()
    {
        a.push(queue, "p", "x");
        reject(b.pop(queue, as("g")), "failed", object({{"delayMs", hourMs}}));
        HttpConnection waiting = b.park(popPath(as("g")));
        a.postJson(cursorPath("g", "p") + "/seek", object({{"timestamp", "1970-01-01"}}));
        QCOMPARE(toPopped(waiting.receive()).ids(), "x");
    }
};

LANEWAY_SUITE(BackoffTest)
#include "tst_backoff.moc"
