#include "support/cellfixture.h"
#include "support/waiting.h"

#include <QDateTime>
#include <QRegularExpression>

using namespace laneway::test;

namespace {

/// Each series by its name and labels as written. Fails the test where the text breaks the format.
QMap<QString, double> scrape(const ApiClient &broker)
{
    static const QRegularExpression sample(
        R"re(^(([a-z_]+?)(_bucket|_sum|_count)?(?:\{(?:[a-z]+="(?:[^"\\]|\\["\\n])*",?)+\})?) (\S+)$)re");
    const Response response = broker.get("/metrics/prometheus");
    QMap<QString, double> series;
    QStringList families;
    for (const QString &line : QString::fromUtf8(response.body).split('\n', Qt::SkipEmptyParts)) {
        if (line.startsWith("# TYPE "))
            families += line.section(' ', 2, 2);
        if (line.startsWith("# "))
            continue;
        const QRegularExpressionMatch match = sample.match(line);
        bool isNumber = false;
        const double value = match.captured(4).toDouble(&isNumber);
        const bool isSound = isNumber && !series.contains(match.captured(1))
                             && families.endsWith(match.captured(2))
                             && families.count(match.captured(2)) == 1;
        QTest::qVerify(isSound, "isSound", qUtf8Printable(line), __FILE__, __LINE__);
        series[match.captured(1)] = value;
    }
    return series;
}

qint64 sumOf(const Json &list, const QString &member)
{
    qint64 sum = 0;
    for (const Json &each : list.elements())
        sum += each[member].integer();
    return sum;
}

} // namespace

class MetricsTest : public CellFixture
{
    Q_OBJECT

    /// Five pushed in two requests; group g finishes two, one as a dead letter, and leases one.
    void makeTraffic()
    {
        a.configure(queue, object({{"namespace", queue}}));
        QVERIFY(a.pop(queue, "consumerGroup=g&subscriptionMode=all").isEmpty());
        a.push(queue, "p", "a b c");
        b.push(queue, "r", "d e");
        const Popped popped = a.popPartition(queue, "p", "consumerGroup=g&batch=2");
        a.ackBatch(array({popped.ackItem("a"), popped.ackItem("b", "dlq")}));
        b.popPartition(queue, "p", "consumerGroup=g");
    }

private slots:
    void statusCountsAQueue()
    {
        makeTraffic();
        const auto status = [&] { return b.getJson("status?namespace=" + queue); };
        QVERIFY(eventually([&] {
            return sumOf(status()["throughput"], "ingested") == 5
                   && status()["queues"][0]["totalConsumed"] == 2;
        }));
        const Json counts = object(
            {{"total", 5}, {"pending", 3}, {"processing", 1}, {"completed", 1}, {"deadLetter", 1}});
        VERIFY_FIELDS(status(), {"bucketMinutes", 1}, {"messages", counts},
                      {"leases", object({{"active", 1}})}, {"errors", object({{"ackFailed", 1}})});
        QCOMPARE(status()["queues"].size(), 1);
        VERIFY_FIELDS(status()["queues"][0], {"name", queue}, {"partitions", 2}, {"pending", 3},
                      {"dlq", 1});
        VERIFY_FIELDS(a.getJson("status/queues?queue=" + queue)["queues"][0], {"messages", counts});
        QCOMPARE(a.getJson("status/queues?offset=1&queue=" + queue)["queues"].size(), 0);

        const Json detail = a.getJson("status/queues/" + queue);
        VERIFY_FIELDS(detail, {"totals", object({{"messages", counts}})},
                      {"queue", object({{"name", queue}})});
        QCOMPARE(detail["partitions"].each("name"), "p r");
        QCOMPARE(detail["partitions"][0]["cursor"]["totalConsumed"], 2);
        QCOMPARE(a.get("status/queues/missing").error(), "Queue not found");
        for (const QString interval : {"minute", "hour", "day"}) {
            const Json points =
                a.getJson("status/analytics?queue=" + queue + "&interval=" + interval);
            QCOMPARE(points["interval"], interval);
            QCOMPARE(sumOf(points["dataPoints"], "messages"), 5);
        }
    }

    void analyticsCountOperations()
    {
        makeTraffic();
        a.transact(array({pushOperation(queue, "p", "f")}));
        const auto total = [&](const QString &member) {
            return sumOf(a.getJson("analytics/queue-ops?queue=" + queue)["series"], member);
        };
        QVERIFY(
            eventually([&] { return total("pushMessages") == 6 && total("popMessages") == 3; }));
        const QMap<QString, int> expected{
            {"pushRequests", 2}, {"popEmpty", 1},     {"ackRequests", 1},      {"ackSuccess", 1},
            {"ackFailed", 1},    {"transactions", 1}, {"partitionsCreated", 2}};
        for (const QString &member : expected.keys())
            QVERIFY2(total(member) == expected[member], qPrintable(member));
        QCOMPARE(sumOf(a.getJson("analytics/queue-lag?queue=" + queue), "popCount"), 3);
        QCOMPARE(a.getJson("analytics/queue-lag?to=2020-01-01&queue=" + queue).size(), 0);
    }

    void bucketsWidenWithTheSpan()
    {
        const QMap<int, int> minutesByHours{{1, 1}, {6, 5}, {24, 15}, {168, 60}, {169, 360}};
        const QDateTime to = QDateTime::currentDateTimeUtc();
        for (const int hours : minutesByHours.keys()) {
            const Json report =
                a.getJson("analytics/queue-ops?to=" + to.toString(Qt::ISODate)
                          + "&from=" + to.addSecs(-3600LL * hours).toString(Qt::ISODate));
            QCOMPARE(report["bucketMinutes"], minutesByHours[hours]);
        }
        VERIFY_STATUS(a.get("status?from=0001-01-01&to=9999-12-31"), 200);
        for (const char *query :
             {"from=soon", "from=2026-01-02&to=2026-01-01", "queue=%00", "limit=-1"})
            VERIFY_STATUS(a.get(QString("status/queues?") + query), 400);
    }

    void retentionIsCountedByReason_data()
    {
        QTest::addColumn<QString>("option");
        QTest::addColumn<QString>("counter");
        QTest::addColumn<int>("deleted");
        QTest::newRow("age") << "retentionSeconds"
                             << "retentionMsgs" << 3;
        QTest::newRow("completed") << "completedRetentionSeconds"
                                   << "completedRetentionMsgs" << 1;
        QTest::newRow("eviction") << "maxWaitTimeSeconds"
                                  << "evictionMsgs" << 3;
    }

    void retentionIsCountedByReason()
    {
        QFETCH(QString, option);
        QFETCH(QString, counter);
        QFETCH(int, deleted);
        a.push(queue, "p", "a b c");
        a.pop(queue, "batch=1&autoAck=true");
        a.configure(queue, object({{"retentionEnabled", true}, {option, 1}}));
        const auto totals = [&] {
            return a.getJson("analytics/retention?queue=" + queue)["totals"];
        };
        QVERIFY(eventually([&] { return totals()["totalMsgs"].integer() > 0; }));
        VERIFY_FIELDS(totals(), {counter, deleted}, {"totalMsgs", deleted});
    }

    void brokersSampleThemselves()
    {
        a.configure(queue, object());
        QVERIFY(b.restart());
        const HttpConnection parked = b.park("pop/queue/" + queue + "?timeout=60000");
        QCOMPARE(scrape(b)["queen_parked_long_polls{queue=\"" + queue + "\"}"], 1);
        const auto waiting = [&] {
            return a.getJson("analytics/queue-parked-replicas?queue=" + queue)["series"][0];
        };
        QVERIFY(eventually([&] { return waiting()["parkedCount"] == 1; }));

        const QString filter = "?workerId=" + waiting()["workerId"].text();
        const Json system = a.getJson("analytics/system-metrics" + filter);
        QCOMPARE(system["replicas"].size(), 1);
        QVERIFY(system["replicas"][0]["timeSeries"][0]["metrics"]["poolSize"]["last"].number() > 0);
        const Json workers = a.getJson("analytics/worker-metrics" + filter);
        QCOMPARE(workers["workers"].size(), 1);
        QCOMPARE(workers["summary"]["pushMessages"], 0);
    }

    void anotherApplicationsStatementsAreNotShown()
    {
        SqlSession other(database.connectionString() + " application_name=other");
        other.run("BEGIN");
        other.run("SELECT 'private'");
        const Json stats = a.getJson("analytics/postgres-stats");
        VERIFY_FIELDS(stats["activeQueries"].find("application", "other"), {"query", nullptr});
        QVERIFY(stats["tableSizes"].find("table", "segments").isObject());
    }

    void aProcessCountsItsOwnWork()
    {
        QVERIFY(a.restart());
        makeTraffic();
        a.call("PUT", "kv/space/key", R"({"value":1,"ttlSeconds":60})");
        a.post("kv", array({object({{"op", "putIfAbsent"},
                                    {"ns", "space"},
                                    {"key", "key"},
                                    {"value", 2},
                                    {"ttlSeconds", 60}})}));
        a.call("POST", "timers", "[1]");
        const QMap<QString, double> expected{
            {"queen_process_push_requests_total", 1},
            {"queen_process_push_messages_total", 3},
            {"queen_process_pop_requests_total", 2},
            {"queen_process_pop_messages_total", 2},
            {"queen_process_ack_messages_total", 2},
            {"laneway_operation_duration_seconds_count{operation=\"push\"}", 1},
            {"laneway_delivery_wait_seconds_bucket{le=\"+Inf\"}", 2},
            {"queen_kv_ops_total{op=\"put\",result=\"applied\"}", 1},
            {"queen_kv_ops_total{op=\"put\",result=\"rejected\"}", 1},
            {"queen_timers_schedule_rejected_total{reason=\"shape\"}", 1}};
        const QMap<QString, double> series = scrape(a);
        for (const QString &name : expected.keys())
            QVERIFY2(series.value(name, -1) == expected[name], qPrintable(name));
        VERIFY_FIELDS(a.getJson("/metrics"), {"requests", object({{"total", 4}})},
                      {"messages", object({{"total", 5}})});
    }

    void timersAreCountedAsTheyFire()
    {
        a.push(array({pushItem(queue, "p", "a").with("delayMs", 50)}));
        const auto total = [&](const QString &name) { return scrape(a)[name] + scrape(b)[name]; };
        QVERIFY(eventually([&] { return total("laneway_timer_lateness_seconds_count") == 1; }));
        QCOMPARE(total("queen_timers_fired_total{result=\"fired\"}"), 1);
    }

    void storedSeriesHaveEscapedLabelsAndNoPartitions()
    {
        const QString name = queue + "\"},x=\\é";
        const QString labels = "{queue=\"" + queue + "\\\"},x=\\\\é\"";
        a.push(name, "the-partition", "a b c");
        a.pop(name, "consumerGroup=g&subscriptionMode=all&batch=1&autoAck=true");
        const QMap<QString, double> expected{
            {"laneway_queue_messages" + labels + "}", 3},
            {"laneway_queue_pushed_total" + labels + "}", 3},
            {"queen_queue_push_messages_per_minute" + labels + "}", 3},
            {"laneway_group_lag" + labels + ",group=\"g\"}", 2},
            {"laneway_group_consumed_total" + labels + ",group=\"g\"}", 1}};
        for (const QString &each : expected.keys()) {
            const auto isShown = [&] {
                a.getJson("ops/summary");
                return scrape(b).value(each) == expected[each];
            };
            QVERIFY2(eventually(isShown), qUtf8Printable(each));
        }
        QVERIFY(scrape(b)["laneway_group_lag_seconds" + labels + ",group=\"g\"}"] > 0);
        const Response response = b.get("/metrics/prometheus");
        QCOMPARE(response.headers["content-type"], "text/plain; version=0.0.4; charset=utf-8");
        QVERIFY(!response.body.contains("the-partition"));
    }

    void findingsAreSeries()
    {
        makeTraffic();
        const auto isShown = [&] {
            const QMap<QString, double> series = scrape(b);
            for (const Json &found : a.getJson("ops/findings")["items"].elements()) {
                const QString name =
                    QString(R"(laneway_finding{kind="%1",severity="%2",queue="%3",group="%4"})")
                        .arg(found["kind"].text(), found["severity"].text(), queue,
                             found["group"].text());
                if (found["queue"] == queue && series.value(name) == 1)
                    return true;
            }
            return false;
        };
        QVERIFY(eventually(isShown));
    }

    void storedSeriesAreLeftOutWithTheDatabaseAway()
    {
        const QString stored = "queen_cluster_push_messages_total{scope=\"cluster\"}";
        QVERIFY(scrape(a).contains(stored));
        database.stop();
        const QMap<QString, double> series = scrape(a);
        QCOMPARE(series.value("laneway_database_up", -1), 0);
        QVERIFY(series.contains("queen_uptime_seconds") && !series.contains(stored));
        VERIFY_STATUS(a.get("/metrics"), 200);
        QVERIFY(database.start());
        QVERIFY(
            eventually([&] { return scrape(a).contains(stored) && scrape(b).contains(stored); }));
    }

    void queensToolsFindTheirRoutes()
    {
        a.push(queue, "p", "a");
        QVERIFY(a.postJson("stats/refresh", object())["queues"].integer() >= 1);
        VERIFY_FIELDS(a.postJson("/internal/api/notify", object({{"queue", queue}})),
                      {"status", "ok"});
        VERIFY_STATUS(a.post("/internal/api/notify", object()), 400);
        VERIFY_FIELDS(a.getJson("/auth/me"), {"standalone", true}, {"role", "admin"});
        VERIFY_STATUS(a.get("/auth/login"), 302);
        VERIFY_FIELDS(a.postJson("/auth/logout", object()), {"ok", true});
    }
};

LANEWAY_SUITE(MetricsTest)
#include "tst_metrics.moc"
