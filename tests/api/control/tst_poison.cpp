#include "controlfixture.h"

using namespace laneway::test;

class PoisonTest : public ControlFixture
{
    Q_OBJECT

    /// Runs a consumer that dies on "poison" before it acks anything, until it completes `last`.
    /// Gives its batches, with " | " between them.
    QString crashLoop(const QString &last) const
    {
        QStringList batches;
        while (batches.size() < 12) {
            const Popped popped = (batches.size() % 2 == 0 ? a : b)
                                      .pop(queue, as("g", "leaseSeconds=1&worker=w&wait=true"));
            batches << popped.ids();
            if (popped.ids().contains("poison"))
                continue;
            b.ackAll(popped);
            if (popped.ids().endsWith(last))
                break;
        }
        return batches.join(" | ");
    }

    /// Leaves group "g" held at "x" of partition "p", with "y" behind it.
    void holdAtX() const
    {
        a.configure(queue, object({{"onExhausted", "hold"}, {"retryLimit", 1}}));
        a.push(queue, "p", "x y");
        VERIFY_FIELDS(reject(b.pop(queue, as("g")), "failed"), {"success", true});
        VERIFY_FIELDS(reject(b.pop(queue, as("g")), "failed", object({{"error", "no funds"}})),
                      {"success", true}, {"held", true}, {"dlq", false});
    }

    Response release(const Json &action) const
    {
        return a.post(cursorPath("g", "p") + "/release", object({{"action", action}}));
    }

private slots:
    void thePoisonAloneIsDeadLettered()
    {
        a.configure(queue, object({{"maxDeliveries", 3}}));
        a.push(queue, "p", "x poison y");
        QCOMPARE(crashLoop("y"), "x poison y | x poison y | x | poison | y");
        const Json letters = b.deadLetters(queue);
        QCOMPARE(letters.each("transactionId"), "poison");
        VERIFY_FIELDS(letters[0], {"errorMessage", "lease expired 3 times"}, {"attempts", 3},
                      {"worker", "w"}, {"offset", 1});
    }

    void neighboursAreSparedEvenWithOneDelivery()
    {
        a.configure(queue, object({{"maxDeliveries", 1}}));
        a.push(queue, "p", "x poison y");
        QCOMPARE(crashLoop("y"), "x poison y | x | poison | y");
        QCOMPARE(b.deadLetters(queue).each("transactionId"), "poison");
    }

    void messagesBehindTheSuspectsComeInBatchesAgain()
    {
        a.configure(queue, object({{"maxDeliveries", 2}}));
        a.push(queue, "p", "x");
        reject(b.pop(queue), "retry");
        a.push(queue, "p", "y z");
        const Popped alone = b.pop(queue);
        QCOMPARE(alone.ids(), "x");
        a.ackAll(alone);
        QCOMPARE(b.pop(queue).ids(), "y z");
    }

    void aRetryCountsAsADeliveryAcrossARestart()
    {
        a.configure(queue, object({{"maxDeliveries", 2}}));
        a.push(queue, "p", "x");
        VERIFY_FIELDS(reject(b.pop(queue), "retry"), {"dlq", false});
        QVERIFY(restartBoth());
        VERIFY_FIELDS(reject(b.pop(queue), "retry"), {"dlq", true});
        VERIFY_FIELDS(b.deadLetters(queue)[0], {"attempts", 2});
    }

    void withTheDlqOffThePoisonIsDropped()
    {
        a.configure(queue, object({{"maxDeliveries", 1},
                                   {"deadLetterQueue", false},
                                   {"dlqAfterMaxRetries", false}}));
        a.push(queue, "p", "poison y");
        QCOMPARE(crashLoop("y"), "poison y | poison | y");
        QCOMPARE(b.deadLetters(queue).size(), 0);
    }

    void aHoldStopsOnePartitionForOneGroup()
    {
        holdAtX();
        a.push(queue, "other", "z");
        QCOMPARE(b.drain(queue, as("g")), "z");
        QCOMPARE(b.popPartition(queue, "p", as("h")).ids(), "x y");

        QVERIFY(restartBoth());
        QVERIFY(isQuiet(as("g")));
        QVERIFY(b.popPartition(queue, "p", as("g")).isEmpty());
        QCOMPARE(b.deadLetters(queue).size(), 0);
        VERIFY_FIELDS(settings("g"), {"heldCount", 1}, {"backingOffCount", 0});
        VERIFY_FIELDS(settings("g")["held"][0], {"partition", "p"}, {"offset", 0}, {"attempts", 2},
                      {"error", "no funds"});
        const Json cursors = b.getJson("consumer-groups/g")[queue]["partitions"];
        QCOMPARE(cursors.each("held"), "false true");
    }

    void expiredLeasesCanEndInAHold()
    {
        a.configure(queue, object({{"maxDeliveries", 1}, {"onExhausted", "hold"}}));
        a.push(queue, "p", "x");
        QCOMPARE(a.pop(queue, as("g", "leaseSeconds=1")).ids(), "x");
        QVERIFY(eventually([&] { return isQuiet(as("g")) && settings("g")["heldCount"] == 1; }));
        VERIFY_CONTAINS(settings("g")["held"][0]["error"], "lease expired");
        VERIFY_STATUS(release("deadLetter"), 200);
        QCOMPARE(b.deadLetters(queue).each("transactionId"), "x");
    }

    void anExplicitDlqIsNeverHeld()
    {
        a.configure(queue, object({{"onExhausted", "hold"}}));
        a.push(queue, "p", "x y");
        VERIFY_FIELDS(reject(b.pop(queue), "dlq"), {"dlq", true});
        QCOMPARE(b.pop(queue).ids(), "y");
    }

    void releases_data()
    {
        QTest::addColumn<QString>("action");
        QTest::addColumn<QString>("next");
        QTest::addColumn<QString>("deadLetters");
        QTest::newRow("retry delivers it again") << "retry"
                                                 << "x y"
                                                 << "";
        QTest::newRow("deadLetter keeps it aside") << "deadLetter"
                                                   << "y"
                                                   << "no funds";
        QTest::newRow("skip drops it") << "skip"
                                       << "y"
                                       << "";
    }

    void releases()
    {
        QFETCH(QString, action);
        holdAtX();
        HttpConnection waiting = b.park(popPath(as("g")));
        VERIFY_FIELDS(release(action).json(), {"success", true}, {"action", action});
        const Popped popped = toPopped(waiting.receive());
        QTEST(popped.ids(), "next");
        QTEST(b.deadLetters(queue).each("errorMessage"), "deadLetters");

        VERIFY_ERROR(release(action), 409, "not held");
        QVERIFY2(reject(popped, "failed")["held"] != true, "the retries are not back");
    }

    void aReleaseWithNoBodyRetriesFromTheFirstAttempt()
    {
        holdAtX();
        VERIFY_FIELDS(order(cursorPath("g", "p") + "/release"), {"action", "retry"});
        QCOMPARE(b.pop(queue, as("g")).messages().each("deliveryAttempt"), "1 1");
    }

    void ofConcurrentReleasesOneActs()
    {
        holdAtX();
        std::atomic<int> successes = 0;
        inParallel(6, [&](int i) {
            const Response response =
                (i % 2 == 0 ? a : b)
                    .post(cursorPath("g", "p") + "/release", object({{"action", "deadLetter"}}));
            successes += response.status == 200 ? 1 : 0;
        });
        QCOMPARE(successes.load(), 1);
        QCOMPARE(b.deadLetters(queue).each("transactionId"), "x");
        QCOMPARE(b.drain(queue, as("g")), "y");
    }

    void aSeekEndsAHold()
    {
        holdAtX();
        a.postJson(groupPath("g") + "/seek", object({{"timestamp", "1970-01-01"}}));
        QCOMPARE(b.pop(queue, as("g")).ids(), "x y");
        QCOMPARE(settings("g")["heldCount"], 0);
    }

    void theReportIsBounded()
    {
        a.configure(queue, object({{"onExhausted", "hold"}, {"retryLimit", 0}}));
        std::vector<Json> items;
        for (const QString &id : numberedIds("m", 120).split(' '))
            items.push_back(pushItem(queue, id, id));
        a.push(items);
        const Popped popped = b.pop(queue, as("g", "partitions=0"));
        const QString error = QChar(0) + QString(5000, u'é');
        std::vector<Json> acks;
        for (const QString &id : popped.ids().split(' '))
            acks.push_back(popped.ackItem(id, "failed").with("error", error));
        a.ackBatch(acks);

        const Json report = settings("g");
        QCOMPARE(report["heldCount"], 120);
        QCOMPARE(report["held"].size(), 100);
        QCOMPARE(report["held"][0]["error"], error.left(1000) + "...");
    }
};

LANEWAY_SUITE(PoisonTest)
#include "tst_poison.moc"
