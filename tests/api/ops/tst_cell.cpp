#include "support/cellfixture.h"
#include "support/waiting.h"

using namespace laneway::test;

class CellTest : public CellFixture
{
    Q_OBJECT

    [[nodiscard]] Json cell() const { return a.getJson("ops/cell"); }

    void setPopMaintenance(bool isOn) const
    {
        VERIFY_FIELDS(a.postJson("system/maintenance/pop", object({{"enabled", isOn}})),
                      {"popMaintenanceMode", isOn});
    }

private slots:
    void itListsBrokersAndTheDatabase()
    {
        QVERIFY(eventually(
            [&] { return cell()["brokers"].find("self", false)["memoryBytes"].number() > 0; }));
        const Json shown = cell();
        QCOMPARE(shown["brokers"].each("alive"), "true true");
        VERIFY_FIELDS(shown["brokers"].find("self", true), {"version", shown["version"]});
        VERIFY_FIELDS(shown["database"], {"up", true}, {"error", nullptr});
        QVERIFY(shown["database"]["connections"].integer() >= 2);
        QVERIFY(shown["database"]["tables"].find("name", "segments")["bytes"].integer() > 0);
        VERIFY_STATUS(a.get("ops/cell?queue=x"), 400);
    }

    void aDeadBrokerIsListedUntilOneOfItsNameStarts()
    {
        const QString id = b.getJson("ops/cell")["brokers"].find("self", true)["id"].text();
        b.kill();
        QVERIFY(eventually([&] {
            database.sql("UPDATE laneway.brokers SET seen_at = now() - interval '11 s', "
                         "name = 'lost' WHERE id = $1",
                         {id});
            return cell()["brokers"].find("id", id)["alive"] == false;
        }));
        database.sql("INSERT INTO laneway.brokers VALUES ($1, 'lost', '1')", {unknownUuid});
        QVERIFY(cell()["brokers"].find("id", id).isMissing());
        database.sql("DELETE FROM laneway.brokers WHERE name = 'lost'");
    }

    void itNamesTheGroupThatPinsAQueue()
    {
        a.configure(queue, object({{"retentionEnabled", true}, {"completedRetentionSeconds", 1}}));
        a.pop(queue, "consumerGroup=asleep&subscriptionMode=all");
        a.push(queue, "p", "a b");
        a.drain(queue, "consumerGroup=awake&subscriptionMode=all");
        const auto entry = [&] { return cell()["storage"].find("queue", queue); };
        QVERIFY(eventually([&] {
            a.getJson("ops/summary");
            return entry()["pinnedBy"] == "asleep";
        }));
        VERIFY_FIELDS(entry(), {"retention", "Deleted once consumed and 1 s old"});
        QVERIFY(entry()["bytes"].integer() > 0);
    }

    void itNamesTheBackendThatHoldsBackVacuum()
    {
        SqlSession report(database.connectionString() + " application_name=nightly");
        report.run("BEGIN ISOLATION LEVEL REPEATABLE READ");
        const QString name = "nightly (pid " + report.run("SELECT pg_backend_pid()") + ")";
        const auto holder = [&] { return cell()["database"]["vacuumHolders"].find("name", name); };
        QVERIFY(eventually([&] { return holder().isObject(); }));
        VERIFY_FIELDS(holder(), {"kind", "backend"});
        VERIFY_CONTAINS(holder()["detail"], "idle in transaction");
        QVERIFY(holder()["ageSeconds"].integer() >= 5);
        report.run("COMMIT");
        QVERIFY(holder().isMissing());
    }

    void itAnswersWithTheDatabaseAway()
    {
        const Json before = cell();
        database.stop();
        VERIFY_STATUS(a.get("/health"), 503);
        const Json away = cell();
        QCOMPARE(away.keys(), before.keys());
        QCOMPARE(away["database"].keys(), before["database"].keys());
        QCOMPARE(away["brokers"][0].keys(), before["brokers"][0].keys());
        VERIFY_FIELDS(away["database"], {"up", false}, {"sizeBytes", nullptr});
        QVERIFY(!away["database"]["error"].text().isEmpty());
        QVERIFY(away["database"]["since"].text() > before["database"]["since"].text());
        QCOMPARE(cell()["database"]["since"], away["database"]["since"]);
        VERIFY_FIELDS(a.getJson("status/buffers"), {"dbHealthy", false});

        QVERIFY(database.start());
        QVERIFY(eventually(
            [&] { return cell()["database"]["up"] == true && b.get("/health").status == 200; }));
    }

    void popMaintenanceEmptiesEveryPopOfTheCell()
    {
        a.push(queue, "p", "a b");
        const Popped leased = a.pop(queue, "batch=1");
        HttpConnection parked = b.park("pop/queue/" + queue + "?timeout=60000");
        setPopMaintenance(true);
        VERIFY_STATUS(parked.receive(), 204);
        a.ackAll(leased);
        QVERIFY(a.pop(queue, "wait=true&timeout=60000").isEmpty());
        QVERIFY(b.restart());
        QVERIFY(b.popPartition(queue, "p", "wait=true&timeout=60000").isEmpty());
        VERIFY_FIELDS(b.getJson("system/maintenance/pop"), {"popMaintenanceMode", true});
        VERIFY_FIELDS(b.getJson("system/shared-state"), {"pop_maintenance_mode", true});
        VERIFY_FIELDS(cell()["switches"].find("name", "popMaintenance"), {"on", true});

        setPopMaintenance(false);
        QCOMPARE(a.pop(queue).ids(), "b");
        VERIFY_FIELDS(a.getJson("ops/audit")["items"][0],
                      {"summary", "Turned pop maintenance off"});
        for (const char *body : {"", "{}", R"({"enabled":"yes"})"}) {
            QCOMPARE(a.call("POST", "system/maintenance/pop", body).error(),
                     "enabled (boolean) is required");
        }
    }

    void eachSwitchIsSetAlone()
    {
        const Json initial = cell()["switches"];
        QCOMPARE(initial.size(), 5);
        for (const Json &each : initial.elements()) {
            const bool wasOn = each["on"] == true;
            const auto set = [&](bool isOn) {
                return database.sql("SELECT laneway.set_switch($1, $2)",
                                    {each["name"].text(), isOn ? "t" : "f"});
            };
            QCOMPARE(set(!wasOn), wasOn ? "t" : "f");
            for (const Json &shown : cell()["switches"].elements())
                QCOMPARE(shown == initial.find("name", shown["name"]),
                         shown["name"] != each["name"]);
            set(wasOn);
        }
    }
};

LANEWAY_SUITE(CellTest)
#include "tst_cell.moc"
