#include "support/brokerprocess.h"
#include "support/testdatabase.h"
#include "support/testmain.h"

#include <QTest>

using namespace laneway::test;

class ShopTest : public QObject
{
    Q_OBJECT

    Response setDemo(const Json &on) { return broker.post("ops/demo", object({{"on", on}})); }

    qint64 stored(const QString &queue)
    {
        return broker.get("resources/queues/" + queue + "?limit=1")
            .json()["totals"]["total"]
            .integer();
    }

    qint64 lagOf(const QString &group)
    {
        return broker.getJson("resources/queues/demo.orders/depth?group=" + group)["pending"]
            .integer();
    }

    Json settingsOf(const QString &group, const QString &queue)
    {
        return broker.get("consumer-groups/" + group + "/queues/" + queue + "/settings").json();
    }

    /// The oldest dead letter whose error has this text.
    Json deadLetter(const QString &queue, const QString &text)
    {
        Json found;
        for (const Json &letter : broker.deadLetters(queue).elements()) {
            if (letter["errorMessage"].text().contains(text))
                found = letter;
        }
        return found;
    }

    /// Redrives a payment, and gives the status that it ends in.
    QString redrive(const Json &letter)
    {
        const QString partition = "messages/" + letter["partitionId"].text() + '/';
        const Json again =
            broker.postJson(partition + letter["transactionId"].text() + "/retry", object());
        const QString address = partition + again["replayedAs"]["transaction_id"].text();
        QString status;
        static_cast<void>(eventually([&] {
            status = broker.getJson(address)["status"].text();
            return status == "completed" || status == "dead_letter";
        }));
        return status;
    }

    TestDatabase database;
    BrokerProcess broker;

private slots:
    void initTestCase()
    {
        QVERIFY(database.start());
        QVERIFY(broker.start(
            {{"DATABASE_URL", database.connectionString()}, {"LANEWAY_DEMO", "true"}}));
        // The last thing that the start brings about.
        QVERIFY(eventually([&] { return settingsOf("stock-sync", "demo.stock")["heldCount"] == 1; },
                           3 * patience));
    }

    void everyQueueIsItsOwnAndHasRetention()
    {
        const Json queues = broker.getJson("resources/queues")["queues"];
        QCOMPARE(queues.size(), 7);
        for (const Json &queue : queues.elements()) {
            QVERIFY(queue["name"].text().startsWith("demo."));
            VERIFY_FIELDS(broker.getJson("resources/queues/" + queue["name"].text())["options"],
                          {"retentionEnabled", true}, {"retentionSeconds", 3600},
                          {"deadLetterRetentionSeconds", 86400});
        }
    }

    void oneGroupIsFarBehind()
    {
        QVERIFY(lagOf("analytics") > 500);
        QVERIFY(eventually([&] { return lagOf("billing") < 50; }));
    }

    void thereAreTimersEntriesTracesAndStreamState()
    {
        QVERIFY(broker.getJson("timers/demo.emails")["rows"].size() > 10);
        VERIFY_FIELDS(broker.getJson("kv/demo.settings/checkout"), {"found", true});
        QVERIFY(broker.getJson("traces/names")["trace_names"].size() > 10);
        QVERIFY(eventually(
            [&] { return database.sql("SELECT count(*) > 0 FROM laneway.stream_state") == "t"; }));
    }

    void aRedriveCuresATimeoutButNotADeclinedCard()
    {
        QVERIFY(deadLetter("demo.shipments", "no postcode").isObject());
        QCOMPARE(redrive(deadLetter("demo.payments", "timed out")), "completed");
        QCOMPARE(redrive(deadLetter("demo.payments", "declined")), "dead_letter");
    }

    void oneOrderCrashesItsWorkerAgainAndAgain()
    {
        QVERIFY(eventually([&] {
            return database
                .sql("SELECT p.name FROM laneway.cursors c "
                     "JOIN laneway.partitions p ON p.id = c.partition_id "
                     "JOIN laneway.groups g ON g.id = c.group_id "
                     "WHERE g.name = 'fulfilment' AND laneway.deliveries_of(c.delivery_counts, "
                     "c.next_offset) >= 3")
                .contains("customer-1042");
        }));
    }

    void payloadsOfAnyShapeAreConsumed()
    {
        for (const QString queue : {"demo.orders", "demo.payments", "demo.sales"}) {
            for (const Json &payload : {Json(nullptr), Json("text"), object({{"items", 7}})})
                broker.push(array(
                    {object({{"queue", queue}, {"partition", "odd"}, {"payload", payload}})}));
        }
        QVERIFY(eventually([&] {
            return broker.getJson(
                             "messages?partition=odd&queue=demo.sales&status=completed")["messages"]
                           .size()
                       == 3
                   && broker.getJson("messages?partition=odd&queue=demo.emails")["messages"].size()
                          > 0;
        }));
    }

    void stopsAndStartsAgainKeepingTheUsersOptions()
    {
        VERIFY_ERROR(setDemo("perhaps"), 400, "on");
        VERIFY_FIELDS(setDemo(false).json(), {"demo", "off"});
        QVERIFY(eventually([&] {
            // Longer than the time between two pushes.
            const qint64 before = stored("demo.orders");
            Stopwatch().waitUntil(1500ms);
            return stored("demo.orders") == before;
        }));
        VERIFY_FIELDS(settingsOf("billing", "demo.orders"), {"liveLeases", 0});

        broker.postJson("configure",
                        object({{"queue", "demo.orders"}, {"mode", "merge"}, {"retryLimit", 9}}));
        VERIFY_STATUS(broker.remove("resources/queues/demo.shipments"), 200);
        VERIFY_FIELDS(setDemo(true).json(), {"demo", "running"});
        QVERIFY(eventually([&] { return stored("demo.shipments") > 0; }));
        VERIFY_FIELDS(broker.getJson("resources/queues/demo.shipments")["options"],
                      {"retentionEnabled", true});
        VERIFY_FIELDS(broker.getJson("resources/queues/demo.orders")["options"], {"retryLimit", 9});
    }

    void noRequestOfItsWasRefused()
    {
        QVERIFY2(!broker.log().contains("failed: "), qUtf8Printable(broker.log()));
    }

    void goesOnAfterAnOutage()
    {
        database.stop();
        QVERIFY(eventually([&] { return broker.log().contains("failed: "); }));
        QVERIFY(database.start());
        QVERIFY(eventually([&] { return stored("demo.orders") > 0; }));
        const qint64 before = stored("demo.payments");
        QVERIFY(eventually([&] { return stored("demo.payments") > before + 10; }));
    }

    void isNotOfferedOnTheUsersOwnDatabase()
    {
        QVERIFY(broker.start({{"DATABASE_URL", database.connectionString()}}));
        VERIFY_ERROR(setDemo(true), 403, "--demo");
    }

    void isOfferedButOffOnALocalCell()
    {
        QVERIFY(broker.start({}));
        QCOMPARE(broker.getJson("resources/queues")["queues"].size(), 0);
        VERIFY_FIELDS(setDemo(true).json(), {"demo", "running"});
        QVERIFY(eventually([&] { return stored("demo.orders") > 0; }));
        QVERIFY(broker.stop());
    }
};

LANEWAY_SUITE(ShopTest)
#include "tst_shop.moc"
