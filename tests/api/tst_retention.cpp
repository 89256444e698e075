#include "support/cellfixture.h"

using namespace laneway::test;

namespace {

qint64 stored(const ApiClient &broker, const QString &queue)
{
    return broker.getJson("resources/queues/" + queue)["totals"]["total"].integer();
}

bool shrinksTo(const ApiClient &broker, const QString &queue, int count)
{
    return eventually([&] { return stored(broker, queue) == count; });
}

/// Returns once retention has dealt with everything that was stored a second earlier.
bool awaitSweep(const ApiClient &broker)
{
    const QString canary = uniqueName();
    broker.configure(canary, object({{"maxWaitTimeSeconds", 1}}));
    broker.push(canary, "p", "x");
    const bool swept = shrinksTo(broker, canary, 0);
    // The pass that took the canary may not have reached every other queue.
    Stopwatch().waitUntil(300ms);
    return swept;
}

Json enabled(const QString &window, int seconds)
{
    return object({{"retentionEnabled", true}, {window, seconds}});
}

} // namespace

class RetentionTest : public CellFixture
{
    Q_OBJECT

private slots:
    void oldMessagesGoReadOrNotAndCursorsSkipTheGap()
    {
        a.push(queue, "p", "a b c");
        QCOMPARE(a.pop(queue, "batch=1&autoAck=true").ids(), "a");
        a.configure(queue, enabled("retentionSeconds", 1));
        QVERIFY(shrinksTo(b, queue, 0));
        QCOMPARE(a.drain(queue), "");

        a.configure(queue, object());
        a.push(queue, "p", "d");
        QCOMPARE(a.drain(queue), "d");
        QCOMPARE(b.drain(queue, "consumerGroup=g&subscriptionMode=all"), "d");
        QCOMPARE(a.deadLetters(queue), array());
    }

    void aLongPartitionIsTrimmedInShortSteps()
    {
        for (int i = 0; i < 250; ++i)
            a.push(queue, "p", QString::number(i));
        // The brokers' own retention does not see this transaction's options.
        SqlSession session(database.connectionString());
        session.run("BEGIN");
        const QString id = session.run(
            R"(UPDATE laneway.queues SET options = options || '{"maxWaitTimeSeconds": 1}'
                                          WHERE name = $1 RETURNING id)",
            {queue});
        session.run("UPDATE laneway.partitions SET oldest_at = now() - interval '2 min', "
                    "newest_at = now() - interval '1 min' WHERE queue_id = $1",
                    {id});
        session.run("UPDATE laneway.segments SET created_at = now() - interval '1 min' "
                    "WHERE partition_id = (SELECT id FROM laneway.partitions WHERE queue_id = $1)",
                    {id});
        const auto tailAfterStep = [&] {
            session.run("SELECT laneway.apply_retention($1 || ' p', 2000)", {id});
            return session.run("SELECT tail FROM laneway.partitions WHERE queue_id = $1", {id});
        };
        QCOMPARE(tailAfterStep(), "100");
        QCOMPARE(tailAfterStep(), "200");
        QCOMPARE(tailAfterStep(), "250");
    }

    void aPartitionThatIsNeverFreeIsStillTrimmed()
    {
        a.push(queue, "p", "x");
        const QString hold =
            "SELECT pg_sleep(0.005) FROM (SELECT FROM laneway.partitions WHERE queue_id = "
            "(SELECT id FROM laneway.queues WHERE name = $1) FOR NO KEY UPDATE) held";
        std::atomic<bool> isOver = false;
        bool isTrimmed = false;
        inParallel(4, [&](int task) {
            SqlSession session(database.connectionString());
            while (task > 0 && !isOver)
                session.run(hold, {queue});
            if (task == 0) {
                a.configure(queue, object({{"maxWaitTimeSeconds", 1}}));
                isTrimmed = shrinksTo(a, queue, 0);
                isOver = true;
            }
        });
        QVERIFY(isTrimmed);
    }

    void whatIsKept()
    {
        const std::vector<Json> keepers = {
            object({{"retentionSeconds", 1}, {"completedRetentionSeconds", 1}}),
            enabled("retentionSeconds", 0),
            enabled("retentionSeconds", 1000),
            enabled("completedRetentionSeconds", 1000),
            object({{"maxWaitTimeSeconds", 1000}}),
            object({{"ttl", 1}})};
        QStringList queues;
        for (const Json &options : keepers) {
            queues << uniqueName();
            a.configure(queues.last(), options);
            a.push(queues.last(), "p", "x");
            QCOMPARE(a.drain(queues.last()), "x");
        }
        QVERIFY(awaitSweep(a));
        for (int i = 0; i < queues.size(); ++i)
            QVERIFY2(stored(a, queues[i]) == 1, keepers[i].dump());
    }

    void completedRetentionFollowsTheSlowestCursor()
    {
        for (const char *id : {"a", "b", "c"})
            a.push(queue, "p", id);
        QCOMPARE(a.pop(queue, "consumerGroup=slow&subscriptionMode=all&batch=1&autoAck=true").ids(),
                 "a");
        QCOMPARE(a.drain(queue, "consumerGroup=fast&subscriptionMode=all"), "a b c");
        a.configure(queue, enabled("completedRetentionSeconds", 1));
        QVERIFY(shrinksTo(a, queue, 2));

        const Popped leased = b.pop(queue, "consumerGroup=slow");
        QCOMPARE(leased.ids(), "b c");
        QVERIFY(awaitSweep(a));
        QCOMPARE(stored(a, queue), 2);
        a.ackAll(leased);
        QVERIFY(shrinksTo(a, queue, 0));
    }

    void completedRetentionNeverTakesAnUnreadMessage()
    {
        const QString unread = uniqueName();
        const QString halfRead = uniqueName();
        for (const QString &name : {queue, unread, halfRead})
            a.configure(name, enabled("completedRetentionSeconds", 1));
        // This group has subscribed, but has not met the partition yet.
        QCOMPARE(a.pop(queue, "consumerGroup=idle").ids(), "");
        for (const QString &name : {queue, unread, halfRead})
            a.push(name, "p", "x y");
        QCOMPARE(a.drain(queue), "x y");
        QCOMPARE(a.pop(halfRead, "batch=1&autoAck=true").ids(), "x");

        QVERIFY(awaitSweep(a));
        QCOMPARE(b.drain(queue, "consumerGroup=idle"), "x y");
        QCOMPARE(b.drain(unread), "x y");
        QCOMPARE(b.drain(halfRead), "y");
    }

    void maxWaitTimeTakesEvenLeasedMessages()
    {
        a.push(queue, "p", "x y");
        const Popped leased = a.pop(queue, "batch=1&leaseSeconds=2");
        a.configure(queue, object({{"maxWaitTimeSeconds", 1}}));
        QVERIFY(shrinksTo(b, queue, 0));
        a.configure(queue, object());
        VERIFY_FIELDS(b.ack(leased.ackItem("y", "dlq")), {"dlq", false});
        QCOMPARE(a.deadLetters(queue), array());
        a.push(queue, "p", "z");
        QCOMPARE(a.pop(queue, "wait=true&timeout=10000").ids(), "z");
    }

    void nothingGoesEarly()
    {
        a.configure(queue, enabled("retentionSeconds", 2));
        const Stopwatch watch;
        a.push(queue, "p", "x");
        QVERIFY(shrinksTo(a, queue, 0));
        QVERIFY(watch.elapsed() >= 2s);
    }

    void aDeadLetterOutlivesItsMessage()
    {
        a.push(queue, "p", "x");
        a.ack(a.pop(queue).ackItem("x", "dlq"));
        a.configure(queue, enabled("retentionSeconds", 1));
        QVERIFY(shrinksTo(a, queue, 0));
        QCOMPARE(b.deadLetters(queue)[0]["data"], object({{"id", "x"}}));
    }
};

LANEWAY_SUITE(RetentionTest)
#include "tst_retention.moc"
