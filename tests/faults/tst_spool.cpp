#include "support/cellfixture.h"

#include <QDir>
#include <QRandomGenerator>

using namespace laneway::test;

class SpoolTest : public CellFixture
{
    Q_OBJECT

    [[nodiscard]] Json spool() const { return a.getJson("ops/summary")["spool"]; }
    [[nodiscard]] bool drains() const
    {
        return eventually([&] { return spool()["state"] == Json("empty"); });
    }
    void setMaintenance(bool isOn) const
    {
        a.postJson("system/maintenance", object({{"enabled", isOn}}));
    }
    [[nodiscard]] QString stored(const QString &partition = "p") const
    {
        return a
            .popPartition(queue, partition,
                          "consumerGroup=check&subscriptionMode=all&batch=100000&autoAck=true")
            .ids();
    }
    [[nodiscard]] QString lastFile() const
    {
        const QDir folder(spool()["folder"].text());
        return folder.filePath(folder.entryList({"*.spool"}, QDir::Files, QDir::Name).constLast());
    }
    [[nodiscard]] bool hasFinding(const QString &kind) const
    {
        return a.getJson("ops/findings")["items"].each("kind").split(' ').contains(kind);
    }
    static void rewrite(const QString &path, const std::function<void(QByteArray &)> &change)
    {
        QFile file(path);
        QVERIFY(file.open(QIODevice::ReadWrite));
        QByteArray bytes = file.readAll();
        change(bytes);
        QVERIFY(file.resize(0) && file.write(bytes) == bytes.size());
    }

protected:
    [[nodiscard]] Environment environment() const override
    {
        Environment settings = CellFixture::environment();
        settings.insert("LANEWAY_SPOOL_MAX_MB", "1");
        return settings;
    }

private slots:
    void pushesOutliveAnOutageAndAKillWithTheirIds()
    {
        a.push(queue, "p", "before");
        database.stop();
        const Json buffered = a.push(queue, "p", "x y before");
        QCOMPARE(buffered.each("status"), "buffered buffered buffered");
        QCOMPARE(a.push(queue + "-new", "p", "z").each("status"), "buffered");
        QVERIFY(eventually([&] { return spool()["state"] == Json("spooling"); }));
        QCOMPARE(spool()["messages"], 4);
        VERIFY_CONTAINS(a.getJson("ops/findings")["items"][0]["cause"], "holds 4 messages");
        VERIFY_STATUS(a.get("/health/live"), 200);
        VERIFY_STATUS(a.get("/health/ready"), 200);

        a.kill();
        QVERIFY(database.start());
        QVERIFY(a.restart());
        QVERIFY(drains());
        const Popped popped = a.popPartition(queue, "p", "batch=10");
        QCOMPARE(popped.ids(), "before x y");
        QCOMPARE(popped.messages()[1]["id"], buffered[0]["message_id"]);
        QCOMPARE(a.pop(queue + "-new").ids(), "z");
    }

    void maintenanceHoldsPushesOnEveryBroker()
    {
        setMaintenance(true);
        QVERIFY(eventually(
            [&] { return b.getJson("system/maintenance")["maintenanceMode"] == Json(true); }));
        QCOMPARE(b.push(queue, "r", "z").each("status"), "buffered");
        a.push(
            array({pushItem(queue, "p", "late").with("delayMs", 50), pushItem(queue, "p", "x")}));
        VERIFY_FIELDS(a.getJson("system/maintenance"), {"maintenanceMode", true},
                      {"bufferedMessages", 2});
        const Json overtaking = object({{"operations", array({pushOperation(queue, "p", "t")})}});
        VERIFY_ERROR(a.post("transaction", overtaking), 503, "spool");
        QCOMPARE(stored(), "");
        QVERIFY(eventually([&] { return hasFinding("pushMaintenance"); }));

        setMaintenance(false);
        QString seen;
        QVERIFY(eventually([&] { return (seen += stored() + ' ').contains("late"); }));
        QCOMPARE(seen.simplified().split(' ').size(), 2);
        QVERIFY(eventually([&] { return stored("r") == "z"; }));
    }

    void replaysOnceAndInOrderAmongLivePushesAndKills()
    {
        a.configure(queue, object({{"dedupWindowSeconds", 0}}));
        setMaintenance(true);
        QStringList sent;
        // A repeated id gets a commit of its own, so the replay lasts long enough to be cut.
        for (int i = 0; i < 600; ++i) {
            a.push(queue, "p", QString("m%1 same").arg(i));
            sent << QString("m%1").arg(i) << "same";
        }
        setMaintenance(false);
        const auto head = [&] {
            return database
                .sql(
                    "SELECT coalesce(max(head), 0) FROM laneway.partitions p JOIN laneway.queues q "
                    "ON q.id = p.queue_id WHERE q.name = $1",
                    {queue})
                .toInt();
        };
        for (const int reached : {100, 400}) {
            QVERIFY(eventually([&] { return head() >= reached; }));
            a.kill();
            QVERIFY(a.restart());
        }
        for (int i = 0; i < 20; ++i) {
            sent << QString("live%1").arg(i);
            a.push(queue, "p", sent.last());
        }
        QVERIFY(drains());
        QCOMPARE(stored(), sent.join(' '));
    }

    void aTornTailIsDroppedAndDamageIsKept()
    {
        setMaintenance(true);
        for (const char *id : {"first", "damaged", "third", "torn"})
            a.push(queue, "p", id);
        const QString path = lastFile();
        a.kill();
        rewrite(path, [](QByteArray &bytes) {
            bytes.replace("damaged", "DAMAGED");
            bytes.chop(3);
        });
        QVERIFY(a.restart());
        setMaintenance(false);
        QVERIFY(drains());
        QCOMPARE(stored(), "first third");
        QCOMPARE(spool()["unreplayable"], 1);
        QVERIFY(eventually([&] { return hasFinding("spoolUnreplayable"); }));

        QDir failed(spool()["folder"].text() + "/failed");
        QFile kept(failed.filePath(failed.entryList(QDir::Files).constFirst()));
        QVERIFY(kept.open(QIODevice::ReadOnly) && kept.readAll().contains("DAMAGED"));
        QVERIFY(failed.removeRecursively());
        QVERIFY(eventually([&] { return !hasFinding("spoolUnreplayable"); }));
    }

    void aPushThatTheDatabaseRefusesIsSetAside()
    {
        database.sql(
            "ALTER TABLE laneway.partitions ADD CONSTRAINT picky CHECK (name <> 'refused')");
        setMaintenance(true);
        a.push(queue, "refused", "x");
        a.push(queue, "p", "y");
        setMaintenance(false);
        QVERIFY(drains());
        database.sql("ALTER TABLE laneway.partitions DROP CONSTRAINT picky");
        QCOMPARE(stored(), "y");
        QVERIFY(eventually([&] { return spool()["unreplayable"] == Json(1); }));
        QVERIFY(QDir(spool()["folder"].text() + "/failed").removeRecursively());
    }

    void atItsCapItemsFailAndTheRestIsKept()
    {
        a.push(queue, "p", "before");
        database.stop();
        QCOMPARE(a.push(queue, "p", "x").each("status"), "buffered");
        QByteArray noise(3 << 20, 0);
        QRandomGenerator(1).fillRange(reinterpret_cast<quint32 *>(noise.data()), noise.size() / 4);
        const Json large = pushItem(queue, "p", "large").with("payload", QString(noise.toBase64()));
        const Json results = a.push(array({large}));
        VERIFY_FIELDS(results[0], {"status", "failed"});
        VERIFY_CONTAINS(results[0]["error"], "limit of 1048576 bytes");
        QVERIFY(eventually([&] { return spool()["state"] == Json("full"); }));
        QVERIFY(eventually([&] { return a.get("/health/ready").status == 503; }));

        QVERIFY(database.start());
        QVERIFY(drains());
        QCOMPARE(stored(), "before x");
    }

    void aLaterFormatIsLeftAlone()
    {
        setMaintenance(true);
        a.push(queue, "p", "x");
        const QString path = lastFile();
        a.kill();
        rewrite(path,
                [](QByteArray &bytes) { bytes.replace("laneway spool 1", "laneway spool 2"); });
        QVERIFY(a.restart());
        QVERIFY(eventually([&] { return spool()["error"].text().contains("later version"); }));
        rewrite(path,
                [](QByteArray &bytes) { bytes.replace("laneway spool 2", "laneway spool 1"); });
        setMaintenance(false);
        QVERIFY(eventually([&] { return stored() == "x"; }));
    }
};

LANEWAY_SUITE(SpoolTest)
#include "tst_spool.moc"
