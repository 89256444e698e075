#include "support/sqlsession.h"
#include "surveyfixture.h"

#include <QRandomGenerator>

#include <array>

using namespace laneway::test;

class SummariesTest : public SurveyFixture
{
    Q_OBJECT

    /// One member of every item of every page.
    [[nodiscard]] QStringList walk(const QString &path, const QString &member) const
    {
        QStringList values;
        QString after;
        do {
            const Json page = b.getJson(path + "&after=" + after);
            values += page["items"].each(member).split(' ', Qt::SkipEmptyParts);
            after = page["next"].text();
        } while (!after.isEmpty());
        return values;
    }

private slots:
    void anEmptyCellHasZeros()
    {
        const Json summary = b.getJson("ops/summary");
        VERIFY_FIELDS(summary, {"queues", 0}, {"messages", 0}, {"lag", 0}, {"timers", 0},
                      {"spool", object({{"state", "empty"}})},
                      {"database", object({{"up", true}, {"error", nullptr}})});
    }

    void theCellQueueAndGroupsAreCounted()
    {
        a.push(queue, "p", "a b c d");
        a.push(queue, "r", "e f");
        a.push(array({pushItem(queue, "r", "later").with("delayMs", 3'600'000)}));
        age(40);
        subscribe("idle");
        subscribe("busy");
        reject("busy", "p", "dlq");
        a.popPartition(queue, "p", as("busy", "batch=2&worker=w1"));

        const Json busy = settled(about("group", "group=busy"),
                                  object({{"lag", 5},
                                          {"laggingPartitions", 2},
                                          {"leases", 1},
                                          {"deadLetters", 1},
                                          {"deletedUnread", 0},
                                          {"states", object({{"working", 1}, {"waiting", 1}})}}));
        QVERIFY(busy["lagSeconds"].number() >= 40);
        VERIFY_FIELDS(busy["workerList"].find("worker", "w1"), {"leases", 1});
        QCOMPARE(b.getJson(about("groups"))["items"].each("group"), "idle busy");
        QCOMPARE(walk(about("groups", "sort=name&limit=1"), "group").join(' '), "busy idle");

        const Json totals = object({{"partitions", 2},
                                    {"groups", 2},
                                    {"messages", 6},
                                    {"lag", 6},
                                    {"deadLetters", 1},
                                    {"timers", 1},
                                    {"leases", 1}});
        QVERIFY(settled(about("queue"), totals)["bytes"].integer() > 0);
        settled("ops/summary", totals);
    }

    void whatWasJustMadeIsThereWithUnknownFigures()
    {
        SqlSession otherBroker(database.connectionString());
        otherBroker.run("SELECT pg_advisory_lock(x'4c53'::int, 1)");
        a.push(queue, "p", "a");
        subscribe("g");
        const Json unknown = object(
            {{"lag", nullptr}, {"asOf", nullptr}, {"verdict", object({{"label", "Counting"}})}});
        QCOMPARE(b.getJson(about("queue")).mismatch(unknown), "");
        QCOMPARE(b.getJson(about("group", "group=g")).mismatch(unknown), "");
        VERIFY_FIELDS(b.getJson(about("partitions")), {"total", nullptr});
        VERIFY_FIELDS(b.getJson(about("partition", "partition=p")), {"messages", 1});

        otherBroker.run("SELECT pg_advisory_unlock_all()");
        settled(about("group", "group=g"), object({{"lag", 1}}));
    }

    void messagesDeletedUnreadLeaveTheLagAndStayCounted()
    {
        a.push(queue, "p", "a b c");
        a.push(queue, "r", "d e");
        subscribe("never");
        subscribe("some");
        a.ackAll(a.popPartition(queue, "p", as("some", "batch=1")));
        a.drain(queue, as("all"));
        a.pop(queue, "consumerGroup=late");
        age(7200);
        a.configure(queue, object({{"retentionEnabled", true}, {"retentionSeconds", 3600}}));
        settled(about("queue"), object({{"messages", 0}}));

        a.push(queue, "p", "f");
        QCOMPARE(a.drain(queue, as("some")), "f");
        settled(about("group", "group=never"), object({{"lag", 1}, {"deletedUnread", 5}}));
        settled(about("group", "group=some"), object({{"lag", 0}, {"deletedUnread", 4}}));
        settled(about("group", "group=all"), object({{"lag", 1}, {"deletedUnread", 0}}));
        settled(about("group", "group=late"), object({{"lag", 1}, {"deletedUnread", 0}}));
    }

    void aShrinkingLagHasATimeToDrain()
    {
        a.push(queue, "p", numberedIds("m", 1000));
        subscribe("g");
        settled(about("group", "group=g"), object({{"lag", 1000}, {"drainSeconds", nullptr}}));
        Json group;
        QVERIFY(eventually([&] {
            a.pop(queue, as("g", "autoAck=true&batch=1"));
            Stopwatch().waitUntil(100ms);
            group = b.getJson(about("group", "group=g"));
            return group["drainSeconds"].isNumber();
        }));
        QVERIFY(group["trend"].number() < 0);
        QVERIFY(group["drainSeconds"].number() > 0);
        VERIFY_FIELDS(group, {"workers", 1});
    }

    void pagesAreSortedOverAllPartitions()
    {
        constexpr int count = 3200;
        QRandomGenerator random(1);
        std::vector<Json> items;
        for (int i = 0; i < count; ++i) {
            const QString partition = 'p' + QString::number(i);
            for (int left = 1 + (i % 5 == 0 ? random.bounded(6) : 0); left > 0; --left)
                items.push_back(pushItem(queue, partition, QString::number(left)));
            if (items.size() > 400 || i == count - 1)
                a.push(std::exchange(items, {}));
        }
        for (int i = 0; i < 4; ++i)
            a.pop(queue, as("g", "autoAck=true&batch=300&partitions=200"));
        const QString lag =
            database.sql("SELECT sum(lag) FROM laneway.lag_view WHERE queue = $1", {queue});
        settled(about("group", "group=g"), object({{"partitions", count}, {"lag", lag.toInt()}}));

        // Copies, since a join of the views themselves would compute each lag for every partition.
        SqlSession reference(database.connectionString());
        reference.run(
            "CREATE TEMP TABLE expected AS SELECT * FROM laneway.partitions_view WHERE queue = $1",
            {queue});
        reference.run(
            "CREATE TEMP TABLE expected_lag AS SELECT * FROM laneway.lag_view WHERE queue = $1",
            {queue});
        const std::initializer_list<std::array<QString, 3>> cases{
            {"partitions", "sort=name", "ORDER BY partition"},
            {"partitions", "sort=name&order=desc", "ORDER BY partition DESC"},
            {"partitions", "sort=messages", "ORDER BY messages DESC, partition"},
            {"partitions", "sort=lag&order=asc", "ORDER BY lag, partition"},
            {"partitions", "sort=lastPushAt", "ORDER BY newest_at DESC, partition"},
            {"partitions", "sort=lag&q=P31",
             "WHERE partition LIKE 'p31%' ORDER BY lag DESC, partition"},
            {"group-partitions", "group=g", "ORDER BY waiting_since NULLS LAST, partition"},
            {"group-partitions", "group=g&order=asc", "ORDER BY waiting_since DESC, partition"},
            {"group-partitions", "group=g&sort=lag", "ORDER BY lag DESC, partition"},
            {"group-partitions", "group=g&state=caughtUp", "WHERE lag = 0 ORDER BY partition"},
            {"group-partitions", "group=g&state=waiting&sort=lag&order=asc",
             "WHERE lag > 0 ORDER BY lag, partition"}};
        for (const auto &[route, query, order] : cases) {
            const QString expected = reference.run(
                "SELECT partition FROM expected JOIN expected_lag USING (partition) " + order);
            QVERIFY2(walk(about(route, query + "&limit=470"), "partition") == expected.split('\n'),
                     qUtf8Printable(route + '?' + query));
        }
        VERIFY_FIELDS(b.getJson(about("partitions", "limit=1")), {"total", count});

        database.sql("DELETE FROM laneway.partitions WHERE name > 'p1' AND name < 'p4' "
                     "AND queue_id = (SELECT id FROM laneway.queues WHERE name = $1)",
                     {queue});
        settled(about("queue"), object({{"partitions", 668}}));
        QCOMPARE(walk(about("partitions", "limit=470"), "partition").size(), 668);
        a.remove("resources/queues/" + queue);
    }

    void queuesAreSortedAndFiltered()
    {
        a.push(queue + ".x", "p", "a");
        a.push(queue + ".y", "p", "a b c");
        a.push(queue + ".z", "p", "a b");
        for (const QString task : {"x", "y", "z"})
            settled("ops/queue?queue=" + queue + '.' + task, object({{"partitions", 1}}));
        const QString path = "ops/queues?limit=2&namespace=" + queue;
        QCOMPARE(walk(path, "task").join(' '), "x y z");
        QCOMPARE(walk(path + "&order=desc", "task").join(' '), "z y x");
        QCOMPARE(walk(path + "&sort=messages", "task").join(' '), "y z x");
        QCOMPARE(walk(path + "&q=.Y", "task").join(' '), "y");
        VERIFY_FIELDS(b.getJson(path + "&sort=pushed"), {"total", 3});

        a.configure(queue + ".x", object({{"namespace", queue}, {"task", "zz"}}));
        QCOMPARE(walk(path + "&sort=namespace", "task").join(' '), "y z zz");
    }

    void leasesAreListedLive()
    {
        a.push(queue, "p", "a b c");
        a.push(queue, "r", "d");
        const Popped first =
            a.popPartition(queue, "p", as("g", "batch=2&worker=w1&leaseSeconds=90"));
        const Popped second = a.popPartition(queue, "r", as("h", "worker=w2&leaseSeconds=30"));
        VERIFY_FIELDS(b.getJson(about("leases"))["items"][0], {"leaseId", first.leaseId()},
                      {"group", "g"}, {"partition", "p"}, {"fromOffset", 0}, {"toOffset", 1},
                      {"messages", 2}, {"deliveries", 1});
        QCOMPARE(walk(about("leases", "limit=1"), "worker").join(' '), "w1 w2");
        QCOMPARE(walk(about("leases", "sort=expiresAt"), "worker").join(' '), "w2 w1");
        for (const char *filter : {"group=h", "partition=r", "q=W2"})
            QCOMPARE(walk(about("leases", filter), "worker").join(' '), "w2");
        a.ackAll(second);
        VERIFY_FIELDS(b.getJson(about("leases")), {"total", 1});
    }

    void everyOptionIsExplained()
    {
        a.configure(queue, object({{"shovelIntervalSeconds", 600}}));
        const Json described = b.getJson(about("queue"));
        VERIFY_FIELDS(described["shovel"], {"intervalSeconds", 600}, {"running", false});
        const Json catalogue = b.getJson("ops/queue-options")["items"];
        QStringList names = catalogue.each("name").split(' ');
        names.sort();
        QCOMPARE(names, described["options"].keys());
        VERIFY_FIELDS(catalogue.find("name", "leaseTime"), {"kind", "integer"}, {"default", 300});
        VERIFY_FIELDS(catalogue.find("name", "onExhausted"), {"kind", "choice"});
    }

    void badInputIsRefusedAndNothingIsMade()
    {
        for (const char *route : {"queue", "groups", "partitions", "leases"})
            QCOMPARE(b.get(about(route)).status, 404);
        VERIFY_FIELDS(b.getJson(about("empty-pop")), {"reason", "noQueue"});
        QCOMPARE(b.get(about("queue")).status, 404);

        a.push(queue, "p", "a");
        VERIFY_FIELDS(b.get(about("group", "group=g")).json(), {"code", "no_group"});
        VERIFY_FIELDS(b.get(about("partition", "partition=x")).json(), {"code", "no_partition"});
        for (const QString field : {"sort", "after", "limit", "colour"}) {
            const Response response = b.get(about("partitions", field + "=nonsense"));
            QCOMPARE(response.status, 400);
            VERIFY_FIELDS(response.json(), {"field", field});
        }
    }

    void anotherTenantsThingsAreNotShown()
    {
        a.push(queue, "p", "a");
        a.pop(queue);
        settled(about("queue"), object({{"leases", 1}}));
        const int leases = int(b.getJson("ops/leases")["total"].integer());
        database.sql("UPDATE laneway.queues SET tenant = gen_random_uuid() WHERE name = $1",
                     {queue});
        QCOMPARE(b.get(about("queue")).status, 404);
        VERIFY_FIELDS(b.getJson("ops/queues?q=" + queue), {"total", 0});
        VERIFY_FIELDS(b.getJson("ops/groups?q=" + queue), {"total", 0});
        QVERIFY(b.getJson("ops/leases")["total"].integer() < leases);
    }

    void figuresAreTakenWithNobodyLooking()
    {
        QVERIFY(b.restart());
        a.push(queue, "p", "a b");
        QVERIFY(eventually([&] {
            return database.sql("SELECT s.messages FROM laneway.survey_queues s "
                                "JOIN laneway.queues q ON q.id = s.queue_id WHERE q.name = $1",
                                {queue})
                   == "2";
        }));
    }

    void anUnwatchedQueueAtRestIsSurveyedSeldomUntilItChanges_data()
    {
        QTest::addColumn<QString>("change");
        QTest::addColumn<QString>("rest");
        const QString soon = "00:00:10";
        QTest::newRow("none") << "SELECT $1::bigint"
                              << "00:05:00";
        QTest::newRow("lag") << "UPDATE laneway.survey_queues SET lag = 1 WHERE queue_id = $1"
                             << soon;
        QTest::newRow("announced") << "SELECT laneway.announce('queue_changed', $1)" << soon;
        QTest::newRow("retention") << "SELECT laneway.record_removal($1, 'retention', 1)" << soon;
        QTest::newRow("new group")
            << "INSERT INTO laneway.groups (queue_id, name) VALUES ($1, 'g')" << soon;
        for (const char *counter : {"push_requests", "delivered"}) {
            QTest::newRow(counter)
                << QString("INSERT INTO laneway.traffic (tenant, queue_id, group_id, bucket, "
                           "step_s, %1) "
                           "SELECT tenant, id, 0, now(), 60, 1 FROM laneway.queues WHERE id = $1")
                       .arg(counter)
                << soon;
        }
    }

    void anUnwatchedQueueAtRestIsSurveyedSeldomUntilItChanges()
    {
        QFETCH(const QString, change);
        QFETCH(const QString, rest);
        a.configure(queue, object({}));
        settled(about("queue"), object({{"messages", 0}}));
        SqlSession session(database.connectionString());
        session.run("BEGIN");
        const QString id = session.run("SELECT id FROM laneway.queues WHERE name = $1", {queue});
        // As if the queue had been made well before the last pass.
        session.run("UPDATE laneway.journal SET written_at = now() - interval '1 min' "
                    "WHERE writer_id = 0 AND seq = (SELECT change_seq FROM laneway.cell)");
        session.run("UPDATE laneway.survey_queues SET cost = '0' WHERE queue_id = $1", {id});
        session.run(change, {id});
        const QString ask =
            "SELECT due_at - visited_at FROM laneway.survey_schedule($1) WHERE queue_id = $2";
        QCOMPARE(session.run(ask, {"false", id}), rest);
        QCOMPARE(session.run(ask, {"true", id}), "00:00:01");
    }

    void theReportsCountAWideQueueFromTheSurvey()
    {
        a.push(queue, "p", "a b c d");
        a.push(queue, "r", "e f");
        subscribe("one");
        subscribe("two");
        reject("one", "p", "dlq");
        a.popPartition(queue, "r", as("two", "autoAck=true"));
        a.popPartition(queue, "p", as("one", "batch=2"));
        const QString counters = R"(
            SELECT concat_ws(' ', s.total, s.pending, s.processing, s.dead_letters, s.queue_mode_pending,
                             k.stored_bytes, k.segments, k.waiting, s.partitions, k.partitions)
            FROM laneway.queues q, laneway.status_counters(q.id) s, laneway.queue_counters(q.id) k
            WHERE q.name = ')" + queue
                                 + "'";
        const QString live = database.sql(counters);
        QVERIFY2(live.startsWith("6 6 2 1 0 ") && live.endsWith(" 4 2 2"), qPrintable(live));

        // The survey would soon put the width right, so it is read in the same transaction.
        const auto whenWide = [&](const QString &query) {
            b.getJson("ops/summary");
            SqlSession session(database.connectionString());
            session.run("BEGIN");
            session.run("UPDATE laneway.survey_queues SET partitions = 200000 WHERE queue_id = "
                        "(SELECT id FROM laneway.queues WHERE name = $1)",
                        {queue});
            return session.run(query);
        };
        QTRY_COMPARE(whenWide(counters), live.chopped(4) + " 200000 200000");

        const Json pause = Json::parse(
            whenWide(
                "SELECT laneway.make_preview(laneway.default_tenant(), gen_random_uuid(), 'pause', "
                "jsonb_build_object('queue', '"
                + queue + "', 'group', 'two'), false, '{}')")
                .toUtf8());
        QCOMPARE(pause["effects"][0]["value"], 4);
        VERIFY_CONTAINS(pause["effects"][0]["label"], "ago");
    }
};

LANEWAY_SUITE(SummariesTest)
#include "tst_summaries.moc"
