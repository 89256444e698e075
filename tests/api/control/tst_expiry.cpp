#include "controlfixture.h"

using namespace laneway::test;

class ExpiryTest : public ControlFixture
{
    Q_OBJECT

    void pushBrief(const QString &partition, const QString &id) const
    {
        pushWith(partition, id, object({{"ttlSeconds", 1}, {"headers", object({{"k", "v"}})}}));
    }

    static void outliveThem() { Stopwatch().waitUntil(1100ms); }

private slots:
    void eachGroupPassesOverAnExpiredMessageAndCountsIt()
    {
        pushBrief("p", "gone1");
        a.push(queue, "p", "x");
        pushBrief("p", "gone2");
        pushWith("p", "y", object({{"ttlSeconds", 3600}}));
        pushBrief("p", "gone3");
        outliveThem();

        for (const char *group : {"g", "h"}) {
            QCOMPARE(b.drain(queue, as(group)), "x y");
            QVERIFY(eventually([&] { return settings(group)["expired"] == 3; }));
            QCOMPARE(a.getJson(queuePath() + "/depth?group=" + group)["pending"], 0);
        }
        QCOMPARE(a.deadLetters(queue).size(), 0);
    }

    void aLeasedBatchHoldsNoExpiredMessage()
    {
        const Json brief = pushItem(queue, "p", "gone").with("ttlSeconds", 1);
        a.push(array({pushItem(queue, "p", "x"), brief, pushItem(queue, "p", "y")}));
        outliveThem();

        QStringList ids;
        for (Popped popped = b.pop(queue); !popped.isEmpty(); popped = b.pop(queue)) {
            ids << popped.ids();
            a.ackAll(popped);
        }
        QCOMPARE(ids.join(' '), "x y");
        QCOMPARE(settings(queueModeGroup)["expired"], 1);
    }

    void itIsDeadLetteredOnceForEachGroupWithNoConsumerPresent()
    {
        a.configure(queue, object({{"deadLetterExpired", true}}));
        QVERIFY(isQuiet(as("g")) && isQuiet(as("h")));
        pushBrief("p", "gone");
        QVERIFY(restartBoth());

        QVERIFY(eventually([&] { return b.deadLetters(queue).size() >= 2; }));
        QVERIFY(isQuiet(as("g")) && isQuiet(as("h")));
        const Json letters = a.deadLetters(queue);
        QCOMPARE(letters.each("errorMessage"), "expired expired");
        VERIFY_FIELDS(letters.find("consumerGroup", "g"), {"transactionId", "gone"}, {"offset", 0});
        QCOMPARE(settings("h")["expired"], 1);
    }

    void aMessageThatExpiresUnderALeaseCanStillBeCompleted()
    {
        pushWith("p", "x", object({{"ttlSeconds", 2}}));
        const Popped kept = b.pop(queue, as("g"));
        const Popped failed = b.pop(queue, as("h"));
        Stopwatch().waitUntil(2100ms);

        VERIFY_FIELDS(a.ack(kept.ackItem("x")), {"success", true}, {"noop", false});
        VERIFY_FIELDS(reject(failed, "failed"), {"success", true});
        QVERIFY(isQuiet(as("h")));
        QCOMPARE(settings("g")["expired"], 0);
        QCOMPARE(settings("h")["expired"], 1);
    }

    void aDelayedMessageLivesFromWhenItJoins()
    {
        pushWith("p", "x", object({{"ttlSeconds", 2}, {"delayMs", 2200}}));
        QCOMPARE(await("batch=1").ids(), "x");
    }

    void aRetriedDeadLetterLivesAgain()
    {
        a.configure(queue, object({{"deadLetterExpired", true}}));
        QVERIFY(isQuiet(as("g")));
        pushWith("p", "x", object({{"ttlSeconds", 2}, {"headers", object({{"k", "v"}})}}));
        QVERIFY(eventually([&] { return b.deadLetters(queue).size() == 1; }));

        order("messages/" + b.deadLetters(queue)[0]["partitionId"].text() + "/x/retry");
        VERIFY_FIELDS(b.pop(queue, as("g")).messages()[0], {"headers", object({{"k", "v"}})});
    }
};

LANEWAY_SUITE(ExpiryTest)
#include "tst_expiry.moc"
