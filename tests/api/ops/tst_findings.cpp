#include "surveyfixture.h"

using namespace laneway::test;

class FindingsTest : public SurveyFixture
{
    Q_OBJECT

    /// Of `queue`, or else of the whole cell.
    [[nodiscard]] Json current(const QString &kind, bool ofQueue = true) const
    {
        return b.getJson(ofQueue ? about("findings") : "ops/findings")["items"].find("kind", kind);
    }

    Json raised(const QString &kind, const Json &pattern = object(), bool ofQueue = true,
                Caller caller = Caller::current()) const
    {
        return settled([&] { return current(kind, ofQueue); }, pattern.with("kind", kind), caller);
    }

    [[nodiscard]] bool clears(const QString &kind, bool ofQueue = true) const
    {
        return eventually([&] { return current(kind, ofQueue).isMissing(); });
    }

    /// Lasts until the guard ends.
    [[nodiscard]] auto threshold(const QString &name, int value) const
    {
        database.sql(
            "INSERT INTO laneway.finding_thresholds VALUES (laneway.default_tenant(), $1, $2)",
            {name, QString::number(value)});
        return qScopeGuard([this, name] {
            database.sql("DELETE FROM laneway.finding_thresholds WHERE name = $1", {name});
        });
    }

    /// Makes a group that has messages to read, and that no worker has served for a long time.
    void desert(const QString &group) const
    {
        subscribe(group);
        database.sql(
            "UPDATE laneway.groups SET created_at = now() - interval '2 days' "
            "WHERE name = $2 AND queue_id = (SELECT id FROM laneway.queues WHERE name = $1)",
            {queue, group});
    }

private slots:
    void aHealthyGroupHasNone()
    {
        a.push(queue, "p", "a b");
        a.pop(queue, as("g"));
        settled(about("group", "group=g"),
                object({{"leases", 1},
                        {"verdict", object({{"label", "Keeping up"}, {"tone", "ok"}})}}));
        VERIFY_FIELDS(b.getJson(about("findings")), {"total", 0});
    }

    void noWorkersGrowsCriticalAndClears()
    {
        a.push(queue, "p", "a b");
        desert("g");
        age(120);
        const Json first = raised("noWorkers", object({{"severity", "warning"}, {"group", "g"}}));
        VERIFY_FIELDS(
            first, {"place", "/group?queue=" + queue + "&group=g"},
            {"cause", "No worker has ever asked. 2 messages are waiting, the oldest for 2 min."});
        VERIFY_FIELDS(b.getJson(about("queue"))["verdict"], {"label", "No workers"});

        age(1000);
        raised("noWorkers",
               object({{"severity", "critical"}, {"id", first["id"]}, {"since", first["since"]}}));
        a.drain(queue, as("g"));
        QVERIFY(clears("noWorkers"));
    }

    void aSlowGroupIsBehind()
    {
        a.push(queue, "p", "a b");
        a.push(queue, "r", "c");
        a.postJson("consumer-groups/g/queues/" + queue + "/settings", object({{"maxLeases", 1}}));
        a.pop(queue, as("g"));
        age(120);
        raised("fallingBehind",
               object({{"fix", object({{"request", object({{"action", "limitWorkers"}})}})}}));
        QVERIFY(current("noWorkers").isMissing());

        const auto patient = threshold("behindSeconds", 3600);
        VERIFY_FIELDS(b.getJson("ops/thresholds")["items"].find("name", "behindSeconds"),
                      {"value", 3600}, {"default", 60});
        QVERIFY(clears("fallingBehind"));
    }

    void aGrowingLagIsNotKeepingUp()
    {
        const auto patient = threshold("behindSeconds", 3600);
        a.push(queue, "p", "a b");
        a.pop(queue, as("g"));
        age(30);
        int pushes = 0;
        settled(
            [&] {
                a.push(queue, "p", QString::number(++pushes));
                return b.getJson(about("group", "group=g"))["verdict"];
            },
            object({{"label", "Falling behind"}, {"tone", "info"}}), Caller::current());
        QVERIFY(current("fallingBehind").isMissing());
    }

    void aStuckPartitionIsNamedAndItsFixWorks()
    {
        a.push(queue, "bad", "poison b c");
        a.push(queue, "good", "d");
        a.push(queue, "idle", "e");
        subscribe("g");
        a.ackAll(a.popPartition(queue, "idle", as("g")));
        crash("g", "bad", 2);
        const Json finding = raised(
            "stuckPartitions",
            object({{"severity", "critical"},
                    {"cause", "1 stuck partition holds 75% of the lag. bad is in a crash loop: its "
                              "lease expired 2 times. The other 2 are keeping up."}}));
        act(finding["fix"]["request"]);
        QVERIFY(clears("stuckPartitions"));
        QCOMPARE(drained("g"), "b c d");
    }

    void aLongLeaseIsStuck()
    {
        a.push(queue, "p", "a");
        a.pop(queue, as("g", "worker=sleepy"));
        const auto impatient = threshold("longLeaseSeconds", 0);
        const Json finding = raised("stuckPartitions");
        VERIFY_CONTAINS(finding["cause"], "p has been with sleepy");
        act(finding["fix"]["request"]);
        QCOMPARE(drained("g"), "a");
    }

    void onePartitionWithMostOfTheLagIsHot()
    {
        fillPartitions(5);
        a.push(queue, "whale", numberedIds("m", 1000));
        a.pop(queue, as("g"));
        VERIFY_CONTAINS(raised("hotPartition")["cause"], "whale, one of 6 partitions, holds 99%");
    }

    void arrivingDeadLettersNameTheirCause()
    {
        a.push(queue, "p", "a b c");
        reject("g", "p", "dlq", "timed out after 31 ms");
        reject("g", "p", "dlq", "timed out after 57 ms");
        reject("g", "p", "dlq", "declined");
        settled(about("group", "group=g"), object({{"deadLetters", 3}}));
        const Json finding = raised("deadLetters");
        VERIFY_CONTAINS(finding["cause"],
                        "3 dead letters in the last 5 min, 67% of them with: timed out");
        VERIFY_FIELDS(b.getJson("ops" + finding["place"].text()), {"total", 2});
    }

    void retentionWarnsBeforeAndAfterItDeletes()
    {
        a.configure(queue, object({{"maxWaitTimeSeconds", 3600}}));
        a.push(queue, "p", "a b");
        subscribe("g");
        age(3000);
        VERIFY_CONTAINS(raised("retentionLoss")["cause"], "begins to delete them in 10 min");
        age(3000);
        const Json losing = raised(
            "retentionLoss", object({{"title", "g on " + queue + " is losing unread messages"}}));
        VERIFY_CONTAINS(losing["cause"], "2 have been deleted unread");
    }

    void aPurgeIsNotBlamedOnRetention()
    {
        a.configure(queue, object({{"maxWaitTimeSeconds", 3600}}));
        a.push(queue, "p", "a b");
        subscribe("g");
        act(request("purge"));
        settled(about("group", "group=g"), object({{"lag", 0}, {"deletedUnread", 2}}));
        QVERIFY(current("retentionLoss").isMissing());
    }

    void growthWithoutRetentionIsFound()
    {
        a.push(queue, "p", "a");
        settled(about("queue"), object({{"messages", 1}}));
        const auto small = threshold("growthBytesPerDay", 1000);
        // As if it had been empty a minute ago.
        database.sql(R"(
            WITH earlier AS (
                UPDATE laneway.gauges SET first_at = first_at - interval '1 min'
                WHERE queue_id = (SELECT id FROM laneway.queues WHERE name = $1) RETURNING queue_id)
            UPDATE laneway.gauge_history SET bucket = bucket - interval '1 min', bytes = 0
            WHERE queue_id IN (TABLE earlier) AND step_s = 1)",
                     {queue});
        const Json finding = raised("unboundedGrowth");
        VERIFY_CONTAINS(finding["title"], "a day, with no retention");
        act(finding["fix"]["request"]);
        QVERIFY(clears("unboundedGrowth"));
    }

    void anAbandonedGroupPinsStorageUntilDeleted()
    {
        a.push(queue, "p", "a b");
        desert("old");
        a.drain(queue, as("live"));
        a.configure(queue, object({{"retentionEnabled", true}, {"completedRetentionSeconds", 60}}));
        age(3600);
        const Json finding = raised("abandonedGroup", object({{"group", "old"}}));
        QVERIFY(current("noWorkers").isMissing());
        act(finding["fix"]["request"]);
        QVERIFY(current("abandonedGroup").isMissing());
        settled(about("queue"), object({{"messages", 0}}));
    }

    void theWorstComesFirstAndOneCanBeSnoozed()
    {
        a.push(queue, "p", "a b");
        desert("resting");
        act(request("pause", object({{"group", "resting"}})));
        desert("deserted");
        crash("crashing", "p", 2);
        age(120);
        const Json page = settled(about("findings"), object({{"total", 3}}));
        QCOMPARE(page["items"].each("kind"), "stuckPartitions noWorkers paused");
        QCOMPARE(page["items"].each("severity"), "critical warning info");

        const qint64 critical = b.getJson("ops/summary")["findings"]["critical"].integer();
        database.sql("INSERT INTO laneway.finding_snoozes "
                     "VALUES (laneway.default_tenant(), $1, now() + interval '1 hour')",
                     {page["items"][0]["id"].text()});
        QCOMPARE(b.getJson(about("findings"))["items"].each("kind"), "noWorkers paused");
        VERIFY_FIELDS(b.getJson("ops/summary")["findings"], {"critical", critical - 1});
        QVERIFY(
            isTime(b.getJson(about("findings", "snoozed=true"))["items"][0]["snoozedUntil"], 3));
        database.sql("UPDATE laneway.finding_snoozes SET until = now()");
        VERIFY_FIELDS(b.getJson(about("findings")), {"total", 3});
    }

    void aTransactionThatHoldsBackVacuumIsNamed()
    {
        const auto strict = threshold("vacuumSeconds", 0);
        SqlSession report(database.connectionString() + " application_name=report");
        report.run("BEGIN");
        report.run("SELECT pg_current_xact_id()");
        const Json finding = raised("vacuumHeldBack", object({{"place", "/cell"}}), false);
        VERIFY_CONTAINS(finding["title"], "report");
        report.run("COMMIT");
        QVERIFY(clears("vacuumHeldBack", false));
    }

    void aBrokerThatDiedIsGone()
    {
        database.sql("INSERT INTO laneway.brokers (id, name, version, started_at, seen_at) "
                     "VALUES (gen_random_uuid(), 'ghost', '1', 'epoch', now() - interval '1 min')");
        raised("brokerGone", object({{"title", "The broker ghost is gone"}}), false);
    }

    void withTheDatabaseAwayTheSummarySaysSinceWhenAndWhy()
    {
        a.push(queue, "p", "a");
        settled(about("queue"), object({{"messages", 1}}));
        const Json before = b.getJson("ops/summary");
        database.crash();

        const Json away = b.getJson("ops/summary");
        VERIFY_FIELDS(away, {"database", object({{"up", false}})}, {"asOf", before["asOf"]},
                      {"messages", before["messages"]}, {"findings", object({{"critical", 1}})});
        QVERIFY(!away["database"]["error"].text().isEmpty());
        QVERIFY(away["database"]["since"].text() >= before["asOf"].text());
        VERIFY_FIELDS(a.getJson("ops/summary"), {"messages", nullptr});
        QCOMPARE(b.getJson("ops/findings")["items"].each("kind"), "databaseAway");
        QCOMPARE(b.get(about("queue")).status, 503);

        // The crash emptied the survey's tables.
        QVERIFY(database.start());
        settled("ops/summary", object({{"database", object({{"up", true}})}}));
        settled(about("queue"), object({{"messages", 1}}));
    }
};

LANEWAY_SUITE(FindingsTest)
#include "tst_findings.moc"
