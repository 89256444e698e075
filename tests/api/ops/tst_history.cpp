#include "support/cellfixture.h"
#include "support/waiting.h"

#include <QDateTime>

using namespace laneway::test;

namespace {

double sumOf(const Json &series)
{
    double sum = 0;
    for (const Json &point : series.elements())
        sum += point.isNumber() ? point.number() : 0;
    return sum;
}

Json last(const Json &series, int back = 0)
{
    return series[series.size() - 1 - back];
}

} // namespace

class HistoryTest : public CellFixture
{
    Q_OBJECT

    [[nodiscard]] Json series(const QString &query = {}) const
    {
        return a.getJson("ops/history?queue=" + queue + query)["series"];
    }

    /// Makes the queue, as it would be if it were 40 days old, and gives its key.
    QString makeOldQueue()
    {
        a.configure(queue, object());
        return database.sql("UPDATE laneway.queues SET created_at = now() - interval '40 days' "
                            "WHERE name = $1 RETURNING id",
                            {queue});
    }

    void recordPushes(const QString &queueId, const QString &age, int pushed)
    {
        database.sql("SELECT laneway.record_traffic(now(), ARRAY[("
                     "date_part('epoch', now() - $2::interval), gen_random_uuid(), $1, 0, "
                     "ARRAY[1, $3::int] || array_fill(0, '{13}'), 0)::laneway.counted])",
                     {queueId, age, QString::number(pushed)});
    }

private slots:
    void consolesShareAnAnswerUntilTheNextSecond()
    {
        const QString queueId = makeOldQueue();
        Json first;
        Json second;
        int pushed = 0;
        do {
            first = a.getJson("ops/history?queue=" + queue);
            recordPushes(queueId, "1 min", 1);
            ++pushed;
            second = a.getJson("ops/history?queue=" + queue);
        } while (first["asOf"] != second["asOf"]);

        QCOMPARE(sumOf(second["series"]["pushed"]), sumOf(first["series"]["pushed"]));
        QCOMPARE(sumOf(series("&range=15m")["pushed"]), pushed);
        QTRY_COMPARE(sumOf(series()["pushed"]), pushed);
    }

    void countsAreSummedOverBrokersAndOutlastThem()
    {
        a.push(queue, "p", "a b c");
        b.push(queue, "p", "c d");
        a.transact(array({pushOperation(queue, "r", "e")}));
        QCOMPARE(b.drain(queue, "consumerGroup=fast&subscriptionMode=all").size(), 9);
        const Popped popped = a.popPartition(queue, "p", "consumerGroup=slow&subscriptionMode=all");
        b.ackBatch(array({popped.ackItem("a"), popped.ackItem("b", "dlq")}));
        QVERIFY(a.restart() && b.restart());

        QVERIFY(eventually([&] { return sumOf(series()["consumed"]) == 7; }));
        QCOMPARE(sumOf(series()["pushed"]), 5);
        QVERIFY(sumOf(series()["bytesIn"]) > 5 * 16);
        const Json slow = series("&group=slow");
        QCOMPARE(sumOf(slow["consumed"]), 2);
        QCOMPARE(sumOf(slow["deadLettered"]), 1);
        QCOMPARE(sumOf(series("&group=fast")["deadLettered"]), 0);
        QVERIFY(sumOf(a.getJson("ops/history")["series"]["pushed"]) >= 5);
        QVERIFY(slow["consumed"][0].isNull());
    }

    void eachRangeShowsWhatHappenedInIt_data()
    {
        QTest::addColumn<QString>("range");
        QTest::addColumn<int>("step");
        QTest::addColumn<int>("seconds");
        QTest::addColumn<int>("batches");
        QTest::newRow("15m") << "15m" << 1 << 900 << 1;
        QTest::newRow("1h") << "1h" << 60 << 3600 << 1;
        QTest::newRow("6h") << "6h" << 60 << 6 * 3600 << 2;
        QTest::newRow("24h") << "24h" << 300 << 86400 << 2;
        QTest::newRow("7d") << "7d" << 3600 << 7 * 86400 << 3;
        QTest::newRow("30d") << "30d" << 3600 << 30 * 86400 << 4;
    }

    void eachRangeShowsWhatHappenedInIt()
    {
        QFETCH(QString, range);
        QFETCH(int, step);
        QFETCH(int, seconds);
        QFETCH(int, batches);
        const QString id = makeOldQueue();
        for (const char *age : {"10 min", "3 hours", "3 days", "29 days", "35 days"})
            recordPushes(id, age, 36'000);

        const Json history = a.getJson("ops/history?queue=" + queue + "&range=" + range);
        QCOMPARE(history["stepSeconds"], step);
        QCOMPARE(history["times"].size() * step, seconds);
        for (const QString &name : history["series"].keys())
            QCOMPARE(history["series"][name].size(), history["times"].size());
        // The last point is a rate over the part of its step that has passed.
        const Json pushed = history["series"]["pushed"];
        const double passed = double(
            QDateTime::fromString(history["asOf"].text(), Qt::ISODateWithMs).toSecsSinceEpoch()
            - last(history["times"]).integer());
        const double total = sumOf(pushed) * step - last(pushed).number() * (step - passed);
        QCOMPARE(qRound(total / 1000), 36 * batches);
    }

    void aWrongClockIsCorrected()
    {
        const QString id = makeOldQueue();
        database.sql("SELECT laneway.record_traffic(now() + interval '1 hour', ARRAY[("
                     "date_part('epoch', now()) + 3590, gen_random_uuid(), $1, 0, "
                     "array_fill(7, '{15}'), 0)::laneway.counted])",
                     {id});
        QCOMPARE(sumOf(series()["pushed"]), 7);
    }

    void gaugesFollowTheSurvey()
    {
        a.push(queue, "p", "a b c");
        a.pop(queue, "consumerGroup=g&subscriptionMode=all&batch=1&autoAck=true");
        QVERIFY(eventually([&] {
            a.getJson("ops/summary");
            return last(series("&group=g")["lag"]) == 2;
        }));
        const Json group = series("&group=g");
        QCOMPARE(last(group["messages"]), 3);
        QVERIFY(last(group["bytes"]).number() > 0);
        QVERIFY(last(group["lagSeconds"]).number() > 0);
        QVERIFY(group["lag"][0].isNull());
    }

    void gaugesThatStandStillAreNotWrittenAgainButTheirLagAges()
    {
        SqlSession session(database.connectionString());
        session.run("BEGIN");
        const auto store = [&](const QString &lag) {
            return session.run("SELECT laneway.store_gauges($1, ARRAY[(0, 0, $2, "
                               "now() - interval '2 hours', 9, 9, 0, 1)::laneway.gauge_reading])",
                               {unknownUuid, lag});
        };
        QCOMPARE(store("50"), "t");
        QCOMPARE(store("5"), "t");
        QCOMPARE(store("5"), "f");
        session.run("UPDATE laneway.gauge_history SET bucket = bucket - interval '1 hour', "
                    "waiting_since = waiting_since - interval '1 hour' WHERE tenant = $1",
                    {unknownUuid});

        const auto read = [&](const QString &query) {
            return Json::parse(
                session.run("SELECT laneway.ops_history($1, $2)", {unknownUuid, query})
                    .toUtf8())["series"];
        };
        const Json recent = read("{}");
        QCOMPARE(sumOf(recent["lag"]), 5 * 900);
        QCOMPARE(qRound(last(recent["lagSeconds"]).number() - recent["lagSeconds"][0].number()),
                 899);
        const std::vector<Json> minutes = read(R"({"range":"6h"})")["lag"].elements();
        QCOMPARE(std::ranges::count(minutes, Json(50)), 1);
        QCOMPARE(minutes.back(), 5);

        session.run("SELECT laneway.expire_history(NULL, 1000)");
        QCOMPARE(read("{}")["lag"][0], 5);
    }

    void oldStepsExpireAndTotalsStay()
    {
        const QString id = makeOldQueue();
        for (const char *age : {"1 min", "1 hour", "3 days", "35 days"})
            recordPushes(id, age, 1);
        database.sql("SELECT laneway.expire_history(NULL, 1000)");
        const QString kept = "SELECT step_s, sum(pushed) FROM laneway.traffic WHERE queue_id = $1 "
                             "GROUP BY 1 ORDER BY 1";
        QCOMPARE(database.sql(kept, {id}), "0|4\n1|1\n60|2\n3600|3");
    }

    void trendsCompareWithEarlierGauges()
    {
        SqlSession session(database.connectionString());
        session.run("BEGIN");
        const QString store = "SELECT laneway.store_gauges($1, ARRAY[(0, 0, $2, NULL, 0, $2, 0, 1)"
                              "::laneway.gauge_reading])";
        const QString trends = "SELECT round(laneway.lag_trend($1, 0, 0)), "
                               "round(laneway.bytes_per_day($1, 0) / 86400)";
        session.run(store, {unknownUuid, "100"});
        QCOMPARE(session.run(trends, {unknownUuid}), "|");
        session.run(
            "UPDATE laneway.gauges SET first_at = first_at - interval '5 min' WHERE tenant = $1",
            {unknownUuid});
        session.run("UPDATE laneway.gauge_history SET bucket = bucket - interval '5 min' "
                    "WHERE tenant = $1",
                    {unknownUuid});
        session.run(store, {unknownUuid, "700"});
        QCOMPARE(session.run(trends, {unknownUuid}), "10|2");
    }

    void workersAreSeenEvenIfTheyGetNothing()
    {
        a.pop(queue, "consumerGroup=g&worker=polls");
        const HttpConnection waiting =
            b.park("pop/queue/" + queue + "?consumerGroup=g&worker=waits");
        QVERIFY(eventually([&] {
            return database.sql(
                       "SELECT worker FROM laneway.workers_seen w "
                       "JOIN laneway.groups g ON g.id = w.group_id "
                       "JOIN laneway.queues q ON q.id = g.queue_id AND q.name = $1 ORDER BY 1",
                       {queue})
                   == "polls\nwaits";
        }));
    }

    void badInputIsRefused()
    {
        a.configure(queue, object());
        VERIFY_STATUS(a.get("ops/history?range=2h"), 400);
        VERIFY_STATUS(a.get("ops/history?group=g"), 400);
        VERIFY_STATUS(a.get("ops/history?step=1"), 400);
        QCOMPARE(a.get("ops/history?queue=missing").json()["code"], "no_queue");
        QCOMPARE(a.get("ops/history?group=g&queue=" + queue).json()["code"], "no_group");
    }

    void watchingDoesNotHurryTheSurveyOfABusyCell()
    {
        const QString isHurried =
            "SELECT laneway.survey_rest_factor(true) < laneway.survey_rest_factor(false)";
        QTRY_COMPARE_WITH_TIMEOUT(database.sql(isHurried), "t", 10'000);
        recordPushes(makeOldQueue(), "0 s", 50'000);
        QCOMPARE(database.sql(isHurried), "f");
    }
};

LANEWAY_SUITE(HistoryTest)
#include "tst_history.moc"
