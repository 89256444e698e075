#include "encryptionfixture.h"

#include <QFileInfo>

using namespace laneway::test;

/// Keys that change, are missing or are wrong, and data that was tampered with.
class RotationTest : public EncryptionFixture
{
    Q_OBJECT

    [[nodiscard]] Json key(const QString &id) const
    {
        return a.getJson("ops/keys")["keys"].find("id", id);
    }
    [[nodiscard]] Json finding(const QString &kind) const
    {
        Json found;
        static_cast<void>(eventually([&] {
            found = a.getJson("ops/findings")["items"].find("kind", kind);
            return !found.isMissing();
        }));
        return found;
    }
    [[nodiscard]] QString popPath(const QString &query) const
    {
        return "pop/queue/" + queue + '?' + as("g", query);
    }
    void flipABit() const
    {
        database.sql(
            R"(UPDATE laneway.segments SET body = set_byte(body, 40, get_byte(body, 40) # 1)
                        WHERE partition_id = (SELECT p.id FROM laneway.partitions p
                                              JOIN laneway.queues q ON q.id = p.queue_id
                                              WHERE q.name = $1 AND p.name = 'p'))",
            {queue});
    }

private slots:
    /// It comes first, since it counts what the whole cell holds.
    void aRotationEndsWithTheOldKeyUnused()
    {
        flag();
        a.push(queue, "dead", "binned letter");
        QCOMPARE(failAll("g"), 2);
        act(onLetters("discard",
                      object({{"ids", array({letters("order=asc")["items"][0]["id"]})}})));
        fillPartitions(450);
        a.postJson("timers", timers("late", object({{"id", "late"}}), 3'600'000));

        // While one broker has not changed over, nothing is encrypted with a key that it lacks.
        QVERIFY(a.start(withKeys(secondKey, firstKey)));
        VERIFY_CONTAINS(Json(a.log()), secondId);
        QVERIFY(eventually([&] { return key(secondId)["state"] == "current"; }));
        QVERIFY(a.getJson("ops/keys")["currentKeyId"].isNull());
        QCOMPARE(database.sql("SELECT count(*) FROM laneway.brokers b, "
                              "laneway.bodies_to_rotate(b.id, '{}', 10, 1000)"),
                 "0");
        VERIFY_FIELDS(key(firstId), {"segments", 451}, {"deadLetters", 2}, {"timers", 1});

        QVERIFY(b.start(withKeys(secondKey, firstKey)));
        QVERIFY(eventually([&] { return key(firstId)["state"] == "unused"; }));
        VERIFY_FIELDS(key(secondId), {"segments", 451}, {"deadLetters", 2}, {"timers", 1});

        QVERIFY(a.start(withKeys(secondKey)));
        QCOMPARE(a.pop(queue, as("g", "batch=1000&partitions=1000")).messages().size(), 450);
        QCOMPARE(a.deadLetters(queue)[0]["data"], object({{"id", "letter"}}));
        QCOMPARE(a.getJson("ops/dead-letters?bin=true")["items"].each("transactionId"), "binned");
        VERIFY_STATUS(a.get("timers/" + queue + "/late"), 200);
        a.remove("timers/" + queue + "/late");
        a.remove("resources/queues/" + queue);
        QVERIFY(eventually([&] { return key(secondId)["segments"] == 0; }));
        a.stop();
        b.stop();
    }

    void withoutTheKeyNothingIsDeliveredOrLost_data()
    {
        QTest::addColumn<QString>("otherKey");
        QTest::newRow("no key") << QString();
        QTest::newRow("a wrong key") << secondKey;
    }

    void withoutTheKeyNothingIsDeliveredOrLost()
    {
        QFETCH(QString, otherKey);
        b.stop();
        a.push(queue, "p", "plain");
        a.push(queue, "readable", "free");
        flag(object({{"maxDeliveries", 2}, {"retryLimit", 0}}));
        a.push(queue, "dead", "letter");
        a.ack(a.popPartition(queue, "dead", as("g")).ackItem("letter", "dlq"));
        for (const char *partition : {"p", "q", "r"})
            a.push(queue, partition, QString(partition) + '1');
        database.sql("UPDATE laneway.cell SET timers_fire_enabled = false");
        a.postJson("timers", timers("due", 1, 0));
        a.stop();
        database.sql("UPDATE laneway.cell SET timers_fire_enabled = true");
        QVERIFY(a.start(withKeys(otherKey)));

        QStringList readable;
        for (int i = 0; i < 2; ++i)
            readable << a.pop(queue, as("g", "batch=10&autoAck=true")).ids();
        readable.sort();
        QCOMPARE(readable.join(' '), "free plain");
        for (const char *terms : {"autoAck=true", "batch=5&partitions=5", "wait=true", "batch=1"})
            VERIFY_ERROR(a.get(popPath(terms)), 500, firstId);
        VERIFY_ERROR(a.get("pop/queue/" + queue + "/partition/q?" + as("g", "autoAck=true")), 500,
                     firstId);
        for (const QString &path :
             {"ops/messages?queue=" + queue, "dlq?queue=" + queue, "timers/" + queue + "/due",
              "ops/export?what=messages&format=ndjson&queue=" + queue,
              "ops/export?what=deadLetters&format=ndjson&queue=" + queue}) {
            const Response response = a.get(path);
            QVERIFY2(response.status == 500 && response.body.contains(firstId.toUtf8()),
                     qPrintable(path + ": " + response.summary()));
        }
        VERIFY_CONTAINS(a.getJson("ops/dead-letters?queue=" + queue)["items"][0]["unreadable"],
                        firstId);
        VERIFY_CONTAINS(apply(preview(onLetters("redrive")))["detail"], firstId);
        VERIFY_CONTAINS(finding("missingEncryptionKey")["title"], firstId);
        QCOMPARE(key(firstId)["state"], "missing");

        // The timer that cannot fire holds up no other.
        const QString flagged = std::exchange(queue, uniqueName());
        a.postJson("timers", timers("other", 1, 0));
        QCOMPARE(next(a).ids(), "other");
        queue = flagged;

        QVERIFY(a.start(environment()));
        std::vector<Json> messages;
        while (messages.size() < 4 && !QTest::currentTestFailed()) {
            messages.push_back(next(a, "autoAck=true").messages()[0]);
            QCOMPARE(messages.back()["deliveryAttempt"], 1);
        }
        QStringList ids = Json(messages).each("transactionId").split(' ');
        ids.sort();
        QCOMPARE(ids.join(' '), "due p1 q1 r1");
        QCOMPARE(a.deadLetters(queue).each("transactionId"), "letter");
    }

    void aBrokerWithNoKeyRefusesWrites()
    {
        QVERIFY(a.start(withKeys({})));
        VERIFY_CONTAINS(a.configure(queue, object({{"encryptionEnabled", true}}))["warnings"][0],
                        "no key");
        QCOMPARE(b.configure(queue, object({{"encryptionEnabled", true}}))["warnings"], array());

        const QString why = queue + " is flagged for encryption";
        VERIFY_ERROR(a.post("push", object({{"items", pushItems(queue, "p", "x")}})), 500, why);
        const QString plain = uniqueName();
        QCOMPARE(
            a.push(array({pushItem(queue, "p", "x"), pushItem(plain, "p", "y")})).each("status"),
            "failed queued");
        VERIFY_CONTAINS(a.transact(array({pushOperation(queue, "p", "x")}))["error"], why);
        VERIFY_CONTAINS(a.post("timers", timers("t", 1, 0)).json()["detail"], why);
        VERIFY_ERROR(a.post("ops/previews", request("push", object({{"payload", "1"}}))), 409, why);
        VERIFY_ERROR(a.call("POST", "ops/imports?queue=" + queue, R"({"payload":1})"), 500, why);
        QVERIFY(b.pop(queue, as("g")).isEmpty());

        QVERIFY(eventually([&] {
            return a.getJson("ops/findings?queue=" + queue)["items"].each("kind")
                   == "noEncryptionKey";
        }));
        a.stop();
    }

    void aSpoolWaitsForItsKey()
    {
        setMaintenance(true);
        QCOMPARE(a.push(queue, "p", "spooled").each("status"), "buffered");
        QVERIFY(a.start(withKeys(secondKey)));
        setMaintenance(false);
        VERIFY_CONTAINS(finding("spoolUnusable")["cause"], firstId);
        QCOMPARE(a.push(uniqueName(), "p", "live").each("status"), "queued");

        QVERIFY(a.start(environment()));
        QCOMPARE(next(a).ids(), "spooled");
        QCOMPARE(a.getJson("ops/summary")["spool"]["unreplayable"], 0);
    }

    void aSegmentThatWasAlteredIsAnErrorAndStays()
    {
        flag(object({{"maxDeliveries", 2}}));
        a.push(queue, "p", "altered");
        a.push(queue, "q", "sound");
        flipABit();
        QCOMPARE(b.pop(queue, as("g", "autoAck=true&batch=5&partitions=5")).ids(), "sound");
        for (const char *terms : {"autoAck=true", "batch=5", "batch=5", "autoAck=true"})
            VERIFY_ERROR(b.get(popPath(terms)), 500, firstId + " has been damaged or altered");

        flipABit();
        QCOMPARE(next(b).ids(), "altered");
        QCOMPARE(b.deadLetters(queue), array());
    }

    void aRotationGoesOnPastWhatWasAltered()
    {
        b.stop();
        flag();
        a.push(queue, "p", "altered");
        a.push(queue, "q", "sound");
        flipABit();
        QVERIFY(a.start(withKeys(secondKey, firstKey)));
        QVERIFY(eventually([&] { return key(firstId)["segments"] == 1; }));
        QCOMPARE(key(firstId)["state"], "needed");
        VERIFY_CONTAINS(Json(a.log()), "keeps its old key");
        a.stop();
    }

    void theLocalCellKeepsAKeyOfItsOwn()
    {
        const ScratchDirectory scratch;
        const QString path = scratch.path("data/encryption.key");
        Environment settings{{"LANEWAY_DATA_DIR", scratch.path("data")}};
        BrokerProcess local;
        QVERIFY(local.start(settings));
        QCOMPARE(local.configure(queue, object({{"encryptionEnabled", true}}))["warnings"],
                 array());
        local.push(queue, "p", "kept");
        QFile file(path);
        QVERIFY(file.open(QIODevice::ReadWrite));
        QCOMPARE(file.permissions() & 0x7077, QFile::ReadOwner | QFile::WriteOwner);
        QCOMPARE(file.readLine(), "laneway keys 1\n");
        QVERIFY(!local.log().contains(file.readLine().trimmed()));

        // Its own key is still known, as an old one, when another is given.
        settings.insert("QUEEN_ENCRYPTION_KEY", firstKey);
        QVERIFY(local.start(settings));
        QVERIFY(eventually([&] {
            return local.getJson("ops/keys")["keys"].find("id", firstId)["segments"] == 1;
        }));
        QCOMPARE(local.pop(queue).ids(), "kept");
        local.stop();

        QVERIFY(file.resize(file.size() - 2));
        local.launch(settings);
        QVERIFY(local.awaitExit() > 0);
        VERIFY_CONTAINS(Json(local.log()), path);
    }
};

LANEWAY_SUITE(RotationTest)
#include "tst_rotation.moc"
