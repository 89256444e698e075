#include "controlfixture.h"

using namespace laneway::test;

/// Features that meet one another.
class CombinationsTest : public ControlFixture
{
    Q_OBJECT

    /// Leaves group "g" held at "bad", with "next" behind it and no lease.
    Popped holdAtBad() const
    {
        a.configure(queue, object({{"onExhausted", "hold"}, {"retryLimit", 0}}));
        a.push(queue, "p", "bad");
        a.push(queue, "p", "next");
        Popped popped = b.pop(queue, as("g"));
        reject(popped, "failed");
        return popped;
    }

private slots:
    void poisonSparesTheOtherPartitionsOfItsPop()
    {
        a.configure(queue, object({{"maxDeliveries", 2}}));
        a.push(queue, "p1", "before");
        a.push(queue, "p2", "poison");
        a.push(queue, "p3", "after");
        QStringList completed;
        QVERIFY(eventually([&] {
            const Popped popped = a.pop(queue, as("g", "partitions=4&leaseSeconds=1"));
            if (!popped.isEmpty() && !popped.ids().contains("poison")) {
                b.ackAll(popped);
                completed << popped.ids().split(' ');
            }
            return a.deadLetters(queue).size() > 0;
        }));
        completed.sort();
        QCOMPARE(completed.join(' '), "after before");
        QCOMPARE(a.deadLetters(queue).each("transactionId"), "poison");
    }

    void aPatternMovesNoCursor()
    {
        a.push(queue, "leased", "a b c");
        const Popped popped = b.pop(queue, as("g", "batch=1"));
        a.push(queue, "paused", "x y");
        change("g", object({{"filter", object({{"partition", "none*"}})}}));
        VERIFY_FIELDS(a.ack(popped.ackItem("a")), {"success", true}, {"noop", false});
        order(cursorPath("g", "paused") + "/pause");
        order(cursorPath("g", "paused") + "/resume");
        QVERIFY(isQuiet(as("g")));

        change("g", object({{"filter", nullptr}}));
        QCOMPARE(b.popPartition(queue, "leased", as("g")).ids(), "b c");
        QCOMPARE(b.popPartition(queue, "paused", as("g")).ids(), "x y");
    }

    void anAckDoesNotEndAHold()
    {
        const Popped popped = holdAtBad();
        VERIFY_FIELDS(a.ack(popped.ackItem("next").with("leaseId", nullptr)), {"success", false});
        QVERIFY(isQuiet(as("g")));
        order(cursorPath("g", "p") + "/release");
        QCOMPARE(b.pop(queue, as("g")).ids(), "bad next");
    }

    void releasingAHoldThatRetentionOvertookCostsNoMessage()
    {
        holdAtBad();
        database.sql(R"(
            SELECT laneway.trim_partition(p, 1, 0, 100) FROM laneway.partitions p
            JOIN laneway.queues q ON q.id = p.queue_id WHERE q.name = $1)",
                     {queue});
        a.postJson(cursorPath("g", "p") + "/release", object({{"action", "deadLetter"}}));
        QCOMPARE(a.deadLetters(queue), array());
        QCOMPARE(b.pop(queue, as("g")).ids(), "next");
    }

    void aCycleCountsOnlyTheMessagesThatPassedTheFilter()
    {
        const Json wanted = object({{"headers", object({{"k", "v"}})}});
        a.configure(queue, object({}));
        change("g", object({{"filter", wanted}}));
        pushWith("p", "a", wanted);
        a.push(queue, "p", "x y");
        pushWith("p", "b", wanted);
        pushWith("p", "c", wanted);
        const Popped popped = a.pop(queue, as("g", "leaseSeconds=2"));
        QCOMPARE(popped.ids(), "a b c");

        const Json query =
            a.postJson("/streams/v1/queries",
                       object({{"name", queue}, {"source_queue", queue}, {"config_hash", "h"}}));
        const Json cycle = object({{"query_id", query["query_id"]},
                                   {"partition_id", popped.partitionId()},
                                   {"consumer_group", "g"},
                                   {"release_lease", false},
                                   {"ack", object({{"leaseId", popped.leaseId()}, {"count", 2}})}});
        VERIFY_FIELDS(a.postJson("/streams/v1/cycle", cycle), {"success", true});
        QCOMPARE(await(as("g")).ids(), "c");
    }

    void aShovelLeavesWhatExpired()
    {
        a.configure(queue, object({{"deadLetterExpired", true}}));
        a.push(queue, "later", "failed");
        reject(a.pop(queue, as("g")), "dlq");
        pushWith("p", "stale", object({{"ttlSeconds", 1}}));
        QVERIFY(eventually([&] { return a.deadLetters(queue).size() == 2; }));

        a.configure(queue, object({{"shovelIntervalSeconds", 1}, {"shovelRatePerSecond", 1000}}));
        QCOMPARE(await(as("g")).ids(), "failed");
        QCOMPARE(a.deadLetters(queue).each("transactionId"), "stale");
        QVERIFY(isQuiet(as("g")));
    }

    void contentDedupNeedsAWindowAndReachesSqlPushes()
    {
        const Json options = object({{"dedupByContent", true}});
        const Json contradictory = options.with("dedupWindowSeconds", 0);
        VERIFY_STATUS(a.post("configure", object({{"queue", queue}, {"options", contradictory}})),
                      400);

        a.configure(queue, options);
        const Json pushed = a.push(array({object({{"queue", queue}, {"payload", 7}})}));
        QCOMPARE(database.sql("SELECT laneway.push($1, 'Default', '7'::text)", {queue}),
                 pushed[0]["transaction_id"].text());
    }
};

LANEWAY_SUITE(CombinationsTest)
#include "tst_combinations.moc"
