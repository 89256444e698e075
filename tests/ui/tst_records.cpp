// The Messages screen, and Timers and state.

#include "ui/consolefixture.h"

#include <QFile>

using namespace laneway::test;

namespace {

constexpr const char *exact = R"({"order":9007199254740993,"amount":1.10})";

} // namespace

class RecordsTest : public ConsoleFixture
{
    Q_OBJECT

    [[nodiscard]] Json read(const QString &route) const { return broker.getJson("ops/" + route); }

    void pushExact() const
    {
        broker.call("POST", "push",
                    R"({"items":[{"queue":")" + queue.toUtf8()
                        + R"(","partition":"p","headers":{"region":"eu"},"payload":)" + exact
                        + "}]}");
    }

private slots:
    void browsesAndSearchesWithoutConsuming()
    {
        broker.push(queue, "p", "needle " + numberedIds("m", 300));
        broker.push(queue, "other", "last");
        QVERIFY(open("/messages"));
        QVERIFY(ui->click("queueChooser > " + queue));
        QVERIFY(ui->sees(R"(messages > {"id":"last"})"));
        QVERIFY(!ui->find("messages > ~needle"));
        broker.push(queue, "other", "fresh");
        QVERIFY(ui->click("Refresh") && ui->sees("messages > ~fresh"));

        QVERIFY(ui->fill("filter:q", "NEEDLE") && ui->sees("messages > ~needle"));
        QCOMPARE(ui->read("messages", "count"), 1);
        QVERIFY(ui->fill("filter:q", "nowhere") && ui->sees("303 messages looked at."));
        QVERIFY(ui->fill("filter:q", "") && ui->fill("filter:field", "id"));
        QVERIFY(ui->fill("filter:value", "m7") && ui->sees(R"(messages > {"id":"m7"})"));
        QCOMPARE(ui->read("messages", "count"), 1);
        QCOMPARE(read("partition?partition=p&queue=" + queue)["cursors"].size(), 0);
    }

    void aLinkToAnOffsetOpensItsMessage()
    {
        broker.push(queue, "a:b", "first second third");
        QVERIFY(open("/messages?partition=a%3Ab&offset=1&queue=" + queue));
        QVERIFY(ui->sees(R"(payload > "second")"));
        QVERIFY(ui->click("messages > ~third") && ui->sees(R"(payload > "third")"));
        ui->press("Escape");
        QVERIFY(ui->loses("panel"));
    }

    void copiesAndResendsWithItsBytes()
    {
        pushExact();
        QVERIFY(open("/messages?queue=" + queue));
        QVERIFY(ui->click("messages > p") && ui->sees("fact:Header region > eu"));
        QVERIFY(ui->click("panel > Copy"));
        QCOMPARE(ui->clipboard(), exact);

        QVERIFY(ui->click("Resend…") && finish());
        VERIFY_FIELDS(read("message?partition=p&offset=1&queue=" + queue), {"payload", exact});
        QVERIFY(ui->click("messages > 1"));
        QVERIFY(ui->sees("fact:Origin > Resend of offset 0"));
    }

    void exportsWhatMatches()
    {
        pushExact();
        broker.push(queue, "p", "a b");
        const ScratchDirectory directory;
        QFile file(directory.path("found.csv"));

        QVERIFY(open("/messages?q=amount&queue=" + queue));
        QVERIFY(ui->click("Export") && ui->click("As CSV…") && saveAs(directory.path("found")));
        QVERIFY(ui->sees("~to found.csv"));
        QVERIFY(file.open(QIODevice::ReadOnly));
        const QByteArray saved = file.readAll();
        QCOMPARE(saved.count('\n'), 2);
        QVERIFY(saved.contains(QByteArray(exact).replace('"', "\"\"")));
    }

    void theTailFollowsButWaitsForItsReader()
    {
        broker.push(queue, "p", "before");
        QVERIFY(open("/messages?tab=tail&queue=" + queue) && ui->sees("tailStatus > Following"));
        broker.push(queue, "p", "first");
        QVERIFY(ui->hover("tail > ~first"));

        broker.push(queue, "p", "second");
        QVERIFY(ui->sees("tailStatus > newer rows wait while you read"));
        QCOMPARE(ui->read("tail", "count"), 1);
        QVERIFY(ui->click("Stop following") && ui->sees("tail > ~second"));
        broker.push(queue, "p", "third");
        QVERIFY(ui->click("Follow") && ui->sees("tail > ~third"));
        QCOMPARE(ui->read("tail", "count"), 3);
        QCOMPARE(broker.drain(queue), "before first second third");
    }

    void findsTracesByMessageAndByName()
    {
        broker.push(queue, "p", "a b");
        const QString partitionId = broker.pop(queue).partitionId();
        for (const QString &id : {QString("a"), QString("b")}) {
            broker.post("traces", object({{"partitionId", partitionId},
                                          {"transactionId", id},
                                          {"traceNames", "order-" + queue},
                                          {"eventType", "charged-" + id},
                                          {"data", object({{"cents", 8410}})}}));
        }

        QVERIFY(open("/messages?partition=p&offset=0&queue=" + queue));
        QVERIFY(ui->sees(R"(payload > "a")") && ui->click("fact:Traces > Show"));
        QVERIFY(ui->click("traces > charged-a") && ui->sees("trace > 8410"));
        QCOMPARE(ui->read("traces", "count"), 1);
        QVERIFY(ui->click("tab:traces") && ui->click("traceNames > order-" + queue));
        QVERIFY(ui->sees("traces > charged-a") && ui->sees("traces > charged-b"));
    }

    void cancelsATimerAndADelayedPush()
    {
        broker.postJson("timers", array({object({{"op", "schedule"},
                                                 {"queue", queue},
                                                 {"timerKey", "reminder"},
                                                 {"delayMs", 600'000},
                                                 {"txn", "t"},
                                                 {"payload", "NDQ3MQ=="}})}));
        broker.push(array({pushItem(queue, "p", "later").with("delayMs", 900'000)}));

        QVERIFY(open("/state?queue=" + queue));
        QVERIFY(ui->click("timers > reminder") && ui->sees("payload > 4471"));
        QVERIFY(ui->click("Cancel the timer…") && finish());
        QCOMPARE(read("timers?queue=" + queue)["items"].each("transactionId"), "later");
        QVERIFY(ui->loses("timers > reminder") && ui->click("timers > Delayed push"));
        QVERIFY(ui->click("Cancel the timer…") && finish());
        QCOMPARE(read("timers?queue=" + queue)["items"].size(), 0);
    }

    void setsEditsAndDeletesAnEntry()
    {
        const QString entry = "kv-entry?key=total&namespace=" + queue;
        QVERIFY(open("/state?tab=kv&namespace=" + queue));
        QVERIFY(ui->click("Set a value…") && ui->fill("field:key > Key", "total"));
        QVERIFY(ui->fill("field:value > Value", exact));
        QVERIFY(ui->fill("field:ttlSeconds > Expires after", "600") && finish());
        VERIFY_FIELDS(read(entry), {"value", exact});

        QVERIFY(ui->click("entries > total") && ui->click("entry > Edit…"));
        QVERIFY(ui->fill("field:value > Value", "2.50") && finish());
        VERIFY_FIELDS(read(entry), {"value", "2.50"});
        QVERIFY(secondsUntil(read(entry)["expiresAt"]) > 500);

        QVERIFY(ui->sees("payload > 2.50") && ui->click("entry > Delete…") && finish());
        QCOMPARE(broker.get("ops/" + entry).status, 404);
    }

    void showsAndDeletesAStreamQuery()
    {
        broker.push(queue, "eu", "a");
        const Json query = broker.postJson(
            "/streams/v1/queries",
            object({{"name", "sums"}, {"source_queue", queue}, {"config_hash", "h"}}));
        const Json window =
            object({{"type", "upsert"}, {"key", "minute"}, {"value", object({{"windowEnd", 5}})}});
        broker.postJson("/streams/v1/cycle",
                        object({{"query_id", query["query_id"]},
                                {"partition_id", broker.pop(queue).partitionId()},
                                {"state_ops", array({window})}}));

        QVERIFY(open("/state") && ui->click("tab:streams") && ui->click("streams > sums"));
        QVERIFY(ui->sees(R"(streamState > {"windowEnd":5})"));
        QVERIFY(ui->click("Delete…") && finish() && ui->sees("No stream queries"));
        QCOMPARE(read("streams")["items"].size(), 0);
    }
};

LANEWAY_SUITE(RecordsTest)
#include "tst_records.moc"
