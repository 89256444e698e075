// Pushing, popping and acking by hand.

#include "desktop/session.h"
#include "ui/consolefixture.h"

using namespace laneway::test;

class WorkbenchTest : public ConsoleFixture
{
    Q_OBJECT

    bool openBench(const QString &group = {})
    {
        return open("/workbench?queue=" + encoded(queue) + "&group=" + group);
    }

private slots:
    void aPayloadKeepsItsBytesThereAndBack()
    {
        const QString payload = R"({"z": 9007199254740993,  "a":1.10, "a":"<b>\u00e9"})";
        queue += " a/b?c%";
        QVERIFY(openBench() && ui->fill("editor > Payload", R"({"z": 1,)"));
        QVERIFY(ui->until([&] { return !ui->read("editor", "error").toString().isEmpty(); }));
        QVERIFY(!ui->read("push", "enabled").toBool());

        QVERIFY(ui->fill("editor > Payload", payload) && ui->fill("composer > partition", "p/1"));
        QVERIFY(ui->fill("transactionId", "t1") && ui->click("push"));
        QVERIFY(ui->sees("Pushed to " + queue));
        QCOMPARE(
            broker.getJson("ops/message?offset=0&partition=p/1&queue=" + encoded(queue))["payload"],
            Json(payload));
        QVERIFY(ui->click("push") && ui->sees("Not stored again"));

        QVERIFY(ui->fill("consumer > partition", "p/1") && ui->click("pop"));
        QVERIFY(ui->sees("delivery:0 > 9007199254740993") && ui->click("delivery:0 > Copy"));
        QCOMPARE(ui->clipboard(), payload);
        QVERIFY(ui->click("Ack") && ui->sees("Acked"));
        QVERIFY(ui->click("pop") && ui->sees("The group has finished every message."));
    }

    void failsAndDeadLettersAsAnyGroup()
    {
        broker.push(queue, "p", "a b c");
        QVERIFY(openBench("billing") && ui->click("subscriptionMode") && ui->click("all messages"));
        QVERIFY(ui->fill("batch", "3") && ui->click("pop") && ui->sees("delivery:2"));
        QVERIFY(!ui->read("delivery:1 > Fail", "enabled").toBool());
        QVERIFY(ui->click("delivery:0 > Ack") && ui->sees("delivery:0 > Acked"));
        QVERIFY(ui->click("delivery:1 > Fail") && ui->sees("delivery:2 > Given back"));

        QVERIFY(ui->click("pop") && ui->sees("delivery:0 > ~delivery 2"));
        // The lease outlasts a visit to another page.
        ui->go("/leases");
        QVERIFY(ui->sees("page > workbench"));
        ui->go("/workbench");
        QVERIFY(ui->fill("delivery:0 > cause", "no such customer"));
        QVERIFY(ui->click("delivery:0 > Dead-letter") && ui->sees("Dead-lettered"));
        const Json letters = broker.getJson("ops/dead-letters?queue=" + queue)["items"];
        QCOMPARE(letters.size(), 1);
        VERIFY_FIELDS(letters[0], {"transactionId", "b"}, {"group", "billing"},
                      {"error", "no such customer"});
        QCOMPARE(broker.drain(queue, "consumerGroup=billing"), "c");
    }

    void anEmptyPopSaysWhyAndOffersTheFix_data()
    {
        QTest::addColumn<QString>("reason");
        for (const char *reason : {"startedLate", "leased", "queuePaused"})
            QTest::newRow(reason) << reason;
    }

    void anEmptyPopSaysWhyAndOffersTheFix()
    {
        QFETCH(QString, reason);
        broker.push(queue, "p", "a");
        if (reason == u"leased")
            QCOMPARE(broker.pop(queue, "consumerGroup=g&subscriptionMode=all").ids(), "a");
        if (reason == u"queuePaused") {
            const Json preview =
                broker.post("ops/previews", object({{"action", "pause"}, {"queue", queue}})).json();
            broker.post("ops/operations", object({{"previewId", preview["id"]}}));
        }
        const QString group = reason == u"queuePaused" ? "" : "g";
        QVERIFY(openBench(group) && ui->click("pop") && ui->sees("emptyPop > fix"));
        const Json why =
            broker.getJson("ops/empty-pop?queue=" + queue + (group.isEmpty() ? "" : "&group=g"));
        QCOMPARE(why["reason"], Json(reason));
        QVERIFY(ui->sees("emptyPop > ~" + why["text"].text().left(20)));

        QVERIFY(ui->click("fix") && confirm() && ui->sees("There is something to pop now"));
        QVERIFY(ui->click("pop") && ui->sees("delivery:0 > Leased"));
    }

    void anAckAfterTheLeaseEndedSaysSo()
    {
        broker.push(queue, "p", "a");
        QVERIFY(openBench() && ui->click("pop") && ui->sees("Leased"));
        const Json lease = broker.getJson("ops/leases?queue=" + queue)["items"][0];
        const Json preview =
            broker
                .post("ops/previews",
                      object({{"action", "releaseLease"}, {"leaseId", lease["leaseId"]}}))
                .json();
        broker.post("ops/operations", object({{"previewId", preview["id"]}}));
        QVERIFY(eventually([&] { return broker.pop(queue).ids() == u"a"; }));
        QVERIFY(ui->click("Ack") && ui->sees("The lease has ended"));
    }

    void aLockedSessionCannotPop()
    {
        broker.push(queue, "p", "a");
        QVERIFY(openBench() && ui->sees("cellCard > Connected"));
        ui->console().session().setLock("It is locked.");
        QCOMPARE(ui->read("pop", "whyNot").toString(), "It is locked.");
        QCOMPARE(ui->read("push", "whyNot").toString(), "It is locked.");
    }
};

LANEWAY_SUITE(WorkbenchTest)
#include "tst_workbench.moc"
