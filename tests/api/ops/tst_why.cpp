#include "surveyfixture.h"

using namespace laneway::test;

class WhyTest : public SurveyFixture
{
    Q_OBJECT

    [[nodiscard]] Json cursor() const
    {
        return b.getJson(about("partition", "partition=p"))["cursors"].find("group", "g");
    }

    [[nodiscard]] Json explanation(const QString &more = {}) const
    {
        return b.getJson(about("empty-pop", "group=g&" + more));
    }

    /// Puts the group `g` in that situation in the partition `p`.
    void arrange(const QString &situation) const
    {
        const Json target = object({{"group", "g"}, {"partition", "p"}});
        if (situation == "leased") {
            a.pop(queue, as("g", "worker=w1"));
        } else if (situation == "one expiry" || situation == "three expiries") {
            crash("g", "p", situation == "one expiry" ? 1 : 3);
        } else if (situation == "backoff") {
            a.configure(queue, object({{"retryBackoffMs", 600'000}}));
            reject("g", "p", "failed");
        } else if (situation == "hold") {
            a.configure(queue, object({{"retryLimit", 0}, {"onExhausted", "hold"}}));
            reject("g", "p", "failed", QString("card") + QChar(0) + "déclinée");
        } else if (situation == "queue pause") {
            act(request("pause"));
        } else if (situation == "group pause") {
            act(request("pause", target.without("partition")));
        } else if (situation == "partition pause") {
            act(request("pause", target.without("group")));
        } else if (situation == "cursor pause") {
            act(request("pause", target));
        } else if (situation == "end of a replay") {
            database.sql("UPDATE laneway.groups SET stop_at = '2001-01-01' WHERE queue_id = "
                         "(SELECT id FROM laneway.queues WHERE name = $1)",
                         {queue});
        } else if (situation == "delay") {
            a.configure(queue, object({{"delayedProcessing", 600}}));
        } else if (situation == "limit") {
            a.postJson("consumer-groups/g/queues/" + queue + "/settings",
                       object({{"maxLeases", 1}}));
            a.push(queue, "other", "x");
            a.popPartition(queue, "other", as("g"));
        } else if (situation == "drained") {
            a.drain(queue, as("g"));
        }
    }

private slots:
    void eachSituationIsExplained_data()
    {
        QTest::addColumn<QString>("state");
        QTest::addColumn<QString>("detail");
        QTest::addColumn<QString>("reason");
        QTest::addColumn<bool>("fixUnblocks");
        const auto row = [](const char *situation, const char *state, const char *detail,
                            const char *reason, bool fixUnblocks) {
            QTest::newRow(situation) << state << detail << reason << fixUnblocks;
        };
        row("untouched", "waiting", "for a worker", "ready", false);
        row("leased", "working", "w1, ", "leased", true);
        row("one expiry", "waiting", "the last lease expired", "ready", false);
        row("three expiries", "crashLoop", "lease expired 3 times", "ready", false);
        row("backoff", "backingOff", "try 2 of 4 in 1", "backingOff", true);
        row("hold", "held", "card déclinée", "held", true);
        row("queue pause", "paused", "whole queue", "queuePaused", true);
        row("group pause", "paused", "whole group", "groupPaused", true);
        row("partition pause", "paused", "every group", "partitionPaused", true);
        row("cursor pause", "paused", "this group", "partitionPaused", true);
        row("end of a replay", "paused", "replay", "partitionPaused", true);
        row("delay", "delayed", "due in 10 min", "delayed", false);
        row("limit", "limited", "limit of 1 lease", "limited", false);
        row("drained", "caughtUp", "nothing to read", "caughtUp", false);
    }

    void eachSituationIsExplained()
    {
        QFETCH(QString, state);
        QFETCH(QString, detail);
        QFETCH(QString, reason);
        QFETCH(bool, fixUnblocks);
        a.push(queue, "p", "a b");
        subscribe("g");
        arrange(QTest::currentDataTag());

        VERIFY_FIELDS(cursor()["why"], {"state", state});
        VERIFY_CONTAINS(cursor()["why"]["detail"], detail);
        settled(about("group-partitions", "group=g&state=" + state),
                object({{"total", 1}, {"items", array({object({{"partition", "p"}})})}}));

        VERIFY_FIELDS(explanation("partition=p"), {"reason", reason});
        const Json explained = explanation();
        VERIFY_FIELDS(explained, {"reason", reason});
        QCOMPARE(a.popPartition(queue, "p", as("g")).isEmpty(), reason != "ready");
        if (fixUnblocks) {
            act(explained["fix"]["request"]);
            QVERIFY(!a.popPartition(queue, "p", as("g")).isEmpty());
        }
        a.remove("resources/queues/" + queue);
    }

    void aCrashLoopShowsWhileLeasedAndEndsWithAnAck()
    {
        a.push(queue, "p", "a b");
        crash("g", "p", 2);
        const Popped third = a.popPartition(queue, "p", as("g", "worker=w1&batch=1"));
        VERIFY_FIELDS(cursor(), {"why", object({{"state", "crashLoop"}})}, {"deliveries", 3},
                      {"lease", object({{"worker", "w1"}})});
        a.ackAll(third);
        a.popPartition(queue, "p", as("g"));
        VERIFY_FIELDS(cursor()["why"], {"state", "working"});
    }

    void redeliveriesAfterFailuresAreNoCrashLoop()
    {
        a.push(queue, "p", "a b");
        for (int i = 0; i < 4; ++i)
            a.ack(a.pop(queue, as("g", "batch=2")).ackItem("a", "failed"));
        QCOMPARE(a.pop(queue, as("g")).ids(), "b");
        VERIFY_FIELDS(cursor(), {"why", object({{"state", "working"}})}, {"deliveries", 5});
    }

    void aPartitionShowsItsStripAndNamesakes()
    {
        const QString name = uniqueName("order 44/71 é");
        a.push(queue, name, "a b c d");
        a.push(queue + "-other", name, "x");
        reject("g", name, "dlq");
        a.popPartition(queue, name, as("g", "batch=2"));
        const Json strip = object({{"tail", 0},
                                   {"head", 4},
                                   {"cursor", 1},
                                   {"leaseEnd", 3},
                                   {"deadLetters", array({0})}});
        VERIFY_FIELDS(
            b.getJson(about("partition", "partition=" + encoded(name))), {"strip", strip},
            {"deadLetters", 1},
            {"elsewhere", array({object({{"queue", queue + "-other"}, {"messages", 1}})})});
        settled(about("group-partitions", "group=g"),
                object({{"items", array({object({{"lag", 3}, {"strip", strip}})})}}));
    }

    void aLongErrorIsCutBetweenCharacters()
    {
        a.push(queue, "p", "a");
        reject("g", "p", "failed", 'x' + QString(3000, u'é'));
        QCOMPARE(cursor()["lastError"].text(), 'x' + QString(999, u'é') + "…");
    }

    void aDelayedPushDoesNotHideThatAGroupIsNew()
    {
        a.push(array({pushItem(queue, "p", "delayed").with("delayMs", 600'000)}));
        VERIFY_FIELDS(explanation(), {"reason", "delayed"});
        a.push(queue, "p", "a");
        VERIFY_FIELDS(explanation(), {"reason", "newGroup"});
    }

    void aGroupThatStartedLateIsToldSo()
    {
        a.configure(queue, object());
        VERIFY_FIELDS(explanation(), {"reason", "empty"});
        VERIFY_FIELDS(explanation("partition=p"), {"reason", "noPartition"});
        a.push(queue, "p", "a");
        VERIFY_FIELDS(b.getJson(about("empty-pop")), {"reason", "ready"});
        VERIFY_FIELDS(explanation(), {"reason", "newGroup"});
        QVERIFY(a.pop(queue, "consumerGroup=g").isEmpty());
        VERIFY_FIELDS(explanation(), {"reason", "startedLate"});
        act(explanation()["fix"]["request"]);
        QCOMPARE(a.drain(queue, "consumerGroup=g"), "a");
    }

    void aFilterIsNamedAsTheReason()
    {
        a.push(queue, "us-1", "a");
        QVERIFY(a.pop(queue, as("g", "filter=" + encoded("{\"partition\":\"eu-*\"}"))).isEmpty());
        VERIFY_FIELDS(explanation(), {"reason", "filtered"});
    }
};

LANEWAY_SUITE(WhyTest)
#include "tst_why.moc"
