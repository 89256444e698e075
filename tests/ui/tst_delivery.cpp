// The actions of the Overview, Queue, Partition, Group and Leases screens.

#include "ui/consolefixture.h"

#include <QFile>
#include <QQuickItem>
#include <QUrl>

using namespace laneway::test;

namespace {

constexpr const char *billing = "consumerGroup=billing&subscriptionMode=all";

} // namespace

class DeliveryTest : public ConsoleFixture
{
    Q_OBJECT

    [[nodiscard]] Json read(const QString &route, const QString &more = {}) const
    {
        return broker.getJson("ops/" + route + "?queue=" + queue + more);
    }

    [[nodiscard]] Json cursor() const { return read("partition", "&partition=p")["cursors"][0]; }
    [[nodiscard]] Json settings() const { return read("group", "&group=billing")["settings"]; }

    /// Ten messages in partition p, of which billing has consumed `consumed`.
    void seed(int consumed = 1) const
    {
        broker.push(queue, "p", numberedIds("m", 10));
        broker.ackAll(broker.pop(queue, QString("%1&batch=%2").arg(billing).arg(consumed)));
    }

    bool perform(const QString &button, Caller caller = Caller::current())
    {
        return ui->click(button, caller) && finish(caller);
    }

private slots:
    void createsAndConfiguresAQueue()
    {
        QVERIFY(open("/queues"));
        QVERIFY(ui->click("Create a queue…"));
        QVERIFY(ui->fill("field:queue > Name", queue));
        QVERIFY(finish());
        QVERIFY(ui->click("queues > " + queue));

        QVERIFY(ui->click("Configure…"));
        const Json lease = broker.getJson("ops/queue-options")["items"].find("name", "leaseTime");
        QVERIFY(ui->click("section:" + lease["section"].text()));
        QVERIFY(ui->fill("option:leaseTime", "soon"));
        QVERIFY(ui->sees("actionPanel > ~leaseTime"));
        QVERIFY(!ui->read("apply", "enabled").toBool());
        QVERIFY(ui->fill("option:leaseTime", "77"));
        QVERIFY(finish());
        VERIFY_FIELDS(read("queue")["options"], {"leaseTime", 77});

        QVERIFY(ui->click("tab:options"));
        QVERIFY(ui->sees("setting:" + lease["label"].text() + " > ~77"));
    }

    void listsQueuesByNamespaceAndTask()
    {
        for (const char *made : {"a/south/pack", "b/north/ship", "c/south/bill"}) {
            const QStringList parts = QString(made).split('/');
            broker.postJson("configure", object({{"queue", queue + "-" + parts[0]},
                                                 {"namespace", parts[1]},
                                                 {"task", parts[2]}}));
        }
        QVERIFY(open("/queues?q=" + queue + "-"));
        QVERIFY(ui->sees("queues > pack"));
        const auto top = [&](const QString &name) {
            return ui->find("queues > " + queue + name)->mapToScene({}).y();
        };
        QVERIFY(ui->settle() && top("-b") < top("-c") && top("-c") < top("-a"));
        QVERIFY(ui->click("queues > north"));
        QVERIFY(ui->sees("Namespace: north") && ui->sees("queues > ship"));
        QVERIFY(!ui->find("queues > pack"));
    }

    void aPayloadKeepsItsDigitsThroughPushViewCopyAndResend()
    {
        const QString payload = R"({"id":9007199254740993,  "price":1.10})";
        seed();
        QVERIFY(open("/partition?partition=p&queue=" + queue));
        QVERIFY(ui->click("Push…"));
        QVERIFY(ui->fill("field:payload > Payload", payload));
        QVERIFY(finish());

        QVERIFY(ui->click("partitionMessages > " + payload));
        QVERIFY(ui->sees("payload > 9007199254740993"));
        QVERIFY(ui->sees("payload > 1.10"));
        QVERIFY(ui->click("panel > Copy"));
        QCOMPARE(ui->clipboard(), payload);

        QVERIFY(perform("Edit and resend…"));
        QCOMPARE(read("message", "&partition=p&offset=11")["payload"].text(), payload);
    }

    void importsAFile()
    {
        seed();
        const ScratchDirectory directory;
        QFile file(directory.path("two.ndjson"));
        QVERIFY(file.open(QIODevice::WriteOnly));
        file.write(
            "{\"partition\":\"new\",\"payload\":1}\n{\"partition\":\"new\",\"payload\":2}\n");
        file.close();

        QVERIFY(open("/queue?queue=" + queue));
        QVERIFY(ui->click("More") && ui->click("Import…") && ui->sees("importFile"));
        // The file dialog is the system's.
        QMetaObject::invokeMethod(ui->find("importFile"), "take",
                                  Q_ARG(QUrl, QUrl::fromLocalFile(file.fileName())));
        QVERIFY(finish());
        VERIFY_FIELDS(read("partition", "&partition=new"), {"messages", 2});
    }

    void pausesAndResumes_data()
    {
        QTest::addColumn<QString>("place");
        QTest::newRow("a queue") << "/queue?queue=";
        QTest::newRow("a group") << "/group?group=billing&queue=";
        QTest::newRow("a cursor") << "/partition?partition=p&group=billing&queue=";
    }

    void pausesAndResumes()
    {
        QFETCH(QString, place);
        seed(9);
        QVERIFY(open(place + queue));
        QVERIFY(perform("Pause…"));
        QCOMPARE(broker.drain(queue, billing), "");
        QVERIFY(perform("Resume…"));
        QCOMPARE(broker.drain(queue, billing), "m9");
    }

    void purgesAndDeletesOnlyWithTheNameTyped()
    {
        seed();
        QVERIFY(open("/queue?queue=" + queue));
        QVERIFY(ui->click("More") && ui->click("Purge…"));
        QVERIFY(ui->fill("confirmName", "not its name"));
        ui->press("Return");
        QVERIFY(!ui->read("apply", "enabled").toBool());
        VERIFY_FIELDS(read("partition", "&partition=p"), {"messages", 10});
        QVERIFY(finish());
        VERIFY_FIELDS(read("partition", "&partition=p"), {"messages", 0});

        QVERIFY(ui->click("More"));
        QVERIFY(perform("Delete…"));
        QCOMPARE(broker.get("ops/queue?queue=" + queue).status, 404);
        QVERIFY(ui->sees("Not found"));
    }

    void seeksByDraggingByKeysAndFromAMessage()
    {
        seed(8);
        QVERIFY(open("/partition?partition=p&queue=" + queue));
        QVERIFY(ui->drag("cursor:billing", "strip:billing", {0.3, 0.5}));
        VERIFY_FIELDS(cursor(), {"offset", 8});
        QVERIFY(finish());
        VERIFY_FIELDS(cursor(), {"offset", 3});

        QVERIFY(ui->sees("cursors > 3"));
        ui->find("cursor:billing")->forceActiveFocus();
        ui->press("Right");
        ui->press("Right");
        ui->press("Return");
        QVERIFY(finish());
        VERIFY_FIELDS(cursor(), {"offset", 5});

        QVERIFY(ui->click("partitionMessages > m7") && ui->click("Seek here…"));
        QVERIFY(perform("seek:billing"));
        QCOMPARE(broker.drain(queue, billing), "m7 m8 m9");
    }

    void holdsAndSkips()
    {
        seed(8);
        QVERIFY(open("/partition?partition=p&queue=" + queue));
        QVERIFY(ui->click("cursors > billing"));
        QVERIFY(perform("Hold…"));
        QCOMPARE(broker.drain(queue, billing), "");
        QVERIFY(perform("Release the hold…"));
        QVERIFY(perform("Skip the head…"));
        QCOMPARE(broker.drain(queue, billing), "m9");
    }

    void changesAGroupsSettingsAndDeletesIt()
    {
        seed();
        QVERIFY(open("/group?group=billing&queue=" + queue));
        QVERIFY(ui->click("Limit workers…"));
        QVERIFY(ui->fill("Most leases at once", "two"));
        QVERIFY(ui->sees("Enter a whole number."));
        QVERIFY(ui->fill("Most leases at once", "2"));
        QVERIFY(finish());
        VERIFY_FIELDS(settings(), {"maxLeases", 2});

        QVERIFY(ui->click("More") && ui->click("Filter…"));
        QVERIFY(ui->fill("field:filter > Filter", R"({"partition":"eu-*"})"));
        QVERIFY(finish());
        VERIFY_FIELDS(settings()["filter"], {"partition", "eu-*"});

        QVERIFY(ui->click("More") && ui->click("Auto-start…"));
        QVERIFY(ui->fill("Start again when the lag reaches", "5,000"));
        QVERIFY(finish());
        VERIFY_FIELDS(settings(), {"resumeAtDepth", 5000});

        QVERIFY(ui->click("More"));
        QVERIFY(perform("Delete…"));
        QCOMPARE(broker.get("ops/group?group=billing&queue=" + queue).status, 404);
    }

    void extendsAndReleasesALease()
    {
        seed(9);
        QCOMPARE(broker.pop(queue, QString(billing) + "&worker=slow-1").ids(), "m9");
        QVERIFY(open("/leases?queue=" + queue));
        QVERIFY(ui->sees("leases > slow-1"));
        QVERIFY(ui->click("Extend"));
        QVERIFY(ui->fill("Time from now", "3000"));
        QVERIFY(finish());
        QVERIFY(secondsUntil(cursor()["lease"]["expiresAt"]) > 2000);

        QVERIFY(perform("Release"));
        QCOMPARE(broker.drain(queue, billing), "m9");
    }

    void snoozesAFindingAndSetsAThreshold()
    {
        broker.push(queue, "p", "a");
        broker.ack(broker.pop(queue, billing).ackItem("a", "dlq"));
        const Json finding = [&] {
            Json found;
            ui->until([&] {
                found = broker.getJson("ops/findings")["items"].find("queue", queue);
                return !found.isMissing();
            });
            return found;
        }();

        QVERIFY(open("/overview?all=true"));
        QVERIFY(perform("finding:" + finding["id"].text() + " > Snooze"));
        QVERIFY(broker.getJson("ops/findings")["items"].find("id", finding["id"]).isMissing());

        QVERIFY(ui->click("Thresholds") && ui->click("threshold:behindSeconds"));
        QVERIFY(ui->fill("field:value > Value", "45"));
        QVERIFY(finish());
        VERIFY_FIELDS(broker.getJson("ops/thresholds")["items"].find("name", "behindSeconds"),
                      {"value", 45});
    }
};

LANEWAY_SUITE(DeliveryTest)
#include "tst_delivery.moc"
