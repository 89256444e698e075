#include "faults/partitionlock.h"
#include "timerfixture.h"

#include <QSet>

using namespace laneway::test;

class FiringTest : public TimerFixture
{
    Q_OBJECT

    static constexpr int burst = 10'000;
    static constexpr int burstPartitions = 100;

    /// Timer `n` goes to partition `n % burstPartitions`. All are due, but firing is paused.
    void scheduleBurst() const
    {
        setFiring(false);
        std::vector<Json> ops;
        for (int n = 0; n < burst; ++n) {
            ops.push_back(timer(QString::number(n), 0, QString::number(n % burstPartitions)));
            if (ops.size() == 250)
                apply(a, std::exchange(ops, {}));
        }
    }

    /// Resumes firing, and causes the fault as soon as more has fired. Returns how many were left.
    template <typename Fault>
    int interruptFiring(Fault fault) const
    {
        SqlSession session(database.connectionString());
        const auto left = [&] {
            return session.run("SELECT count(*) FROM laneway.timers WHERE queue = $1", {queue})
                .toInt();
        };
        const int before = left();
        setFiring(true);
        const Stopwatch watch;
        int seen = before;
        while (seen == before && watch.elapsed() < patience)
            seen = left();
        fault();
        return seen;
    }

    void verifyBurstFiredOnceInOrder(const ApiClient &broker) const
    {
        QVERIFY(eventually([&] { return rowsIn("timers") == 0; }));
        QMap<int, int> counts;
        for (const Json &message : await(broker, burst).elements()) {
            const int n = message["transactionId"].text().toInt();
            QCOMPARE(n / burstPartitions, counts[n % burstPartitions]++);
        }
        QCOMPARE(counts.values(), QList<int>(burstPartitions, burst / burstPartitions));
        QCOMPARE(broker.drain(queue), "");
    }

private slots:
    void firesOnceAndNeverEarly()
    {
        const Json scheduled = apply(a, array({timer("k", 700.5).with("txn", "t")}))[0];
        const Json messages = await(b, 1);
        QCOMPARE(messages.size(), 1);
        VERIFY_FIELDS(messages[0], {"id", scheduled["messageId"]}, {"transactionId", "t"},
                      {"partition", "p"}, {"data", object({{"id", "k"}})});
        QCOMPARE(
            database.sql("SELECT newest_at >= $2 FROM laneway.partitions_view WHERE queue = $1",
                         {queue, scheduled["deliverAt"].text()}),
            "t");
        QCOMPARE(a.getJson(pathOf("k"))["found"], false);
        QCOMPARE(a.remove(pathOf("k")).json()["status"], "absent");
        QCOMPARE(a.drain(queue), "");
    }

    void firesInDueOrderThenRequestOrder()
    {
        setFiring(false);
        apply(a, array({timer("last", 30), timer("z", 10), timer("a", 10), timer("m", 10),
                        timer("first", -5)}));
        awaitMovers();
        QCOMPARE(rowsIn("timers"), 5);
        setFiring(true);
        QCOMPARE(awaitIds(b, 5), "first z a m last");
    }

    void ignoresTheDedupWindow()
    {
        a.push(queue, "p", "same");
        apply(a, array({timer("x", 0).with("txn", "same"), timer("y", 0).with("txn", "same")}));
        QCOMPARE(awaitIds(b, 3), "same same same");
    }

    void firesOnlyTheLatestSchedule()
    {
        setFiring(false);
        apply(a, array({timer("later", 0), timer("sooner", farOffMs), timer("never", 0)}));
        apply(b, array({timer("later", farOffMs), timer("sooner", 0).with("txn", "new"),
                        cancelOf("never")}));
        setFiring(true);
        QCOMPARE(awaitIds(a, 1), "new");
        QCOMPARE(a.getJson("timers/" + queue)["rows"].each("timerKey"), "later");
    }

    void eachTimerIsEitherCancelledOrFired()
    {
        QSet<QString> uncancelled;
        for (const QString &key : numberedIds("k", 200).split(' ')) {
            apply(a, array({timer(key, 0)}));
            if (b.remove(pathOf(key)).json()["status"] != "cancelled")
                uncancelled << key;
        }
        QCOMPARE(rowsIn("timers"), 0);
        const QStringList fired = a.drain(queue).split(' ', Qt::SkipEmptyParts);
        QCOMPARE(fired.size(), uncancelled.size());
        QCOMPARE(QSet(fired.begin(), fired.end()), uncancelled);
    }

    void outlivesTheBrokerThatScheduledIt()
    {
        apply(a, array({timer("k", 300)}));
        a.kill();
        QCOMPARE(awaitIds(b, 1), "k");
    }

    void outlivesARestartOfEverything()
    {
        setFiring(false);
        apply(a, array({timer("k", 0)}));
        QVERIFY(a.stop() && b.stop());
        database.crash();
        QVERIFY(database.start());
        setFiring(true);
        QVERIFY(a.restart());
        QCOMPARE(awaitIds(a, 1), "k");
    }

    void firesOnceWhenBrokersAreKilled()
    {
        scheduleBurst();
        for (int round = 0; round < 3; ++round) {
            const int left = interruptFiring([&] {
                a.kill();
                b.kill();
            });
            QVERIFY(round > 0 || left > 0);
            if (left == 0)
                break;
            setFiring(false);
            QVERIFY(a.restart() && b.restart());
        }
        setFiring(true);
        QVERIFY(b.restart());
        verifyBurstFiredOnceInOrder(b);
    }

    void firesOnceWhenTheDatabaseCrashes()
    {
        scheduleBurst();
        QVERIFY(interruptFiring([&] { database.crash(); }) > 0);
        QVERIFY(database.start());
        verifyBurstFiredOnceInOrder(a);
    }

    void firesOnceWhenBrokersRaceAFrozenPeer()
    {
        // Both brokers come to ignore a turn that its holder does not use.
        SqlSession frozen(database.connectionString());
        frozen.run("SELECT pg_advisory_lock(x'4c57'::int, 2)");
        scheduleBurst();
        setFiring(true);
        verifyBurstFiredOnceInOrder(a);
    }

    void aLockedPartitionHoldsUpOnlyItsOwn()
    {
        a.push(queue, queue, "seed");
        QCOMPARE(a.drain(queue), "seed");
        PartitionLock lock(database, queue);
        apply(a, array({timer("held1", 0, queue), timer("free1", 0)}));
        QCOMPARE(awaitIds(b, 1), "free1");
        apply(b, array({timer("held2", 0, queue), timer("free2", 0)}));
        QCOMPARE(awaitIds(b, 1), "free2");
        lock.release();
        QCOMPARE(awaitIds(b, 2), "held1 held2");
    }

    void aDamagedTimerStepsAsideAndCanBeCancelled()
    {
        setFiring(false);
        apply(a, array({timer("bad", 0), timer("good", 0)}));
        database.sql("UPDATE laneway.timers SET body = 'x' WHERE queue = $1 AND timer_key = 'bad'",
                     {queue});
        setFiring(true);
        QCOMPARE(awaitIds(b, 1), "good");
        const Json bad = a.getJson("timers/" + queue)["rows"][0];
        QVERIFY(bad["attempts"].integer() >= 1);
        VERIFY_CONTAINS(bad["lastError"], "damaged");
        QCOMPARE(a.remove(pathOf("bad")).json()["status"], "cancelled");
    }

    void aRefusedFiringIsRecordedAndTriedAgainInOrder()
    {
        database.sql("ALTER TABLE laneway.partitions ADD CONSTRAINT fussy CHECK (name <> 'odd')");
        apply(a, array({timer("one", 0, "odd"), timer("fine", 0)}));
        const QString others = awaitIds(b, 1);
        const bool wasRecorded = eventually(
            [&] { return a.getJson(pathOf("one"))["lastError"].text().contains("fussy"); });
        database.sql("ALTER TABLE laneway.partitions DROP CONSTRAINT fussy");
        QCOMPARE(others, "fine");
        QVERIFY(wasRecorded);
        apply(a, array({timer("two", 0, "odd")}));
        QCOMPARE(awaitIds(b, 2), "one two");
    }

    void discardsTheDelayedPushesOfADeletedQueueButNotItsTimers()
    {
        setFiring(false);
        a.push(array({pushItem(queue, "p", "old").with("delayMs", 1)}));
        apply(a, array({timer("timer", 1)}));
        VERIFY_STATUS(a.remove("resources/queues/" + queue), 200);
        a.push(array({pushItem(queue, "p", "new").with("delayMs", 1)}));
        setFiring(true);
        QVERIFY(eventually([&] { return rowsIn("timers") == 0; }));
        QCOMPARE(b.drain(queue), "timer new");
    }
};

LANEWAY_SUITE(FiringTest)
#include "tst_firing.moc"
