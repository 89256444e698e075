#include "api/state/statefixture.h"

using namespace laneway::test;

namespace {

const QString queries = "/streams/v1/queries";
const QString stateGet = "/streams/v1/state/get";
const QString cycles = "/streams/v1/cycle";

Json upsert(const QString &key, const Json &value)
{
    return object({{"type", "upsert"}, {"key", key}, {"value", value}});
}

Json erase(const QString &key)
{
    return object({{"type", "delete"}, {"key", key}});
}

} // namespace

class StreamsTest : public StateFixture
{
    Q_OBJECT

    Json query(const QString &hash = "h") const
    {
        return object({{"name", queue}, {"source_queue", queue}, {"config_hash", hash}});
    }

    Popped popSource(int leaseSeconds = 300) const
    {
        return a.pop(queue, "consumerGroup=g&subscriptionMode=all&batch=10&leaseSeconds="
                                + QString::number(leaseSeconds));
    }

    /// Registers the test's query and leases "x y z" of its source.
    void begin(int leaseSeconds = 300)
    {
        m_sink = uniqueName();
        a.push(queue, "p", "x y z");
        const Popped popped = popSource(leaseSeconds);
        m_owner = object({{"query_id", a.postJson(queries, query())["query_id"]},
                          {"partition_id", popped.partitionId()}});
        m_ack = object({{"transactionId", "z"}, {"leaseId", popped.leaseId()}, {"count", 3}});
        m_cycle = m_owner.with("consumer_group", "g")
                      .with("state_ops", array({upsert("k", 1)}))
                      .with("push_items", array({pushItem(m_sink, "p", "out")}))
                      .with("ack", m_ack);
    }

    void store(const Json &ops) const
    {
        VERIFY_FIELDS(a.postJson(cycles, m_owner.with("state_ops", ops)), {"success", true},
                      {"ack_result", nullptr}, {"state_ops_applied", ops.size()});
    }

    Json rows(const QString &filters = {}) const
    {
        return b.postJson(stateGet, json('{' + filters + '}')
                                        .with("query_id", m_owner["query_id"])
                                        .with("partition_id", m_owner["partition_id"]))["rows"];
    }

    QString m_sink;
    Json m_owner;
    Json m_ack;
    /// One that writes state, pushes to the sink and acks.
    Json m_cycle;

private slots:
    void registering()
    {
        VERIFY_FIELDS(b.postJson(queries, query()), {"success", true}, {"name", queue},
                      {"config_hash", "h"}, {"fresh", true}, {"reset", false});
        begin();
        const Json id = m_owner["query_id"];
        QVERIFY(isUuid(id));
        b.postJson(cycles, m_cycle);
        VERIFY_FIELDS(
            b.postJson(queries, query().with("reset", true).with("source_queue", "moved")),
            {"query_id", id}, {"fresh", false}, {"reset", false});

        const Response conflict = b.post(queries, query("other"));
        VERIFY_STATUS(conflict, 409);
        VERIFY_FIELDS(conflict.json(), {"success", false}, {"query_id", id}, {"name", queue});
        QVERIFY(conflict.error().startsWith("config_hash mismatch"));
        QCOMPARE(rows().each("key"), "k");
        VERIFY_FIELDS(a.postJson(cycles, m_owner), {"queueName", "moved"});

        VERIFY_FIELDS(b.postJson(queries, query("other").with("reset", true)), {"query_id", id},
                      {"config_hash", "other"}, {"fresh", false}, {"reset", true});
        QCOMPARE(rows(), array());
        QVERIFY(popSource().isEmpty());
        VERIFY_STATUS(a.post(queries, query()), 409);
    }

    void racersRegisterOneQuery()
    {
        std::vector<Json> replies(8);
        inParallel(8, [&](int i) { replies[i] = either(i).postJson(queries, query()); });
        QCOMPARE(Json(replies).each("fresh").count("true"), 1);
        QCOMPARE(Json(replies).each("query_id").count(replies[0]["query_id"].text()), 8);
    }

    void stateIsFiltered()
    {
        begin();
        store(array({upsert("w%\x1f"
                            "b",
                            json("{'windowEnd':2000}")),
                     upsert("w%\x1f"
                            "a",
                            json("{'windowEnd':1000}")),
                     upsert("wx", json("{'windowEnd':'1'}")), upsert("Z", nullptr)}));
        QCOMPARE(rows("'keys':null,'key_prefix':''").each("key"), "Z w%\x1f"
                                                                  "a w%\x1f"
                                                                  "b wx");
        QCOMPARE(rows("'keys':[]").size(), 4);
        QCOMPARE(rows("'keys':['wx','none','Z']").each("key"), "Z wx");
        QCOMPARE(rows("'key_prefix':'w%'").size(), 2);
        QCOMPARE(rows("'key_prefix':'w_'").size(), 0);
        QCOMPARE(rows("'ripe_at_or_before':1000").each("key"), "w%\x1f"
                                                               "a");
        QCOMPARE(rows("'ripe_at_or_before':2000.5,'key_prefix':'w','keys':['wx','w%\\u001fb']")
                     .each("key"),
                 "w%\x1f"
                 "b");
        QVERIFY(isTime(rows()[0]["updated_at"], 3));
        for (const char *id : {"query_id", "partition_id"})
            QCOMPARE(b.postJson(stateGet, m_owner.with(id, unknownUuid)),
                     json("{'success':true,'rows':[]}"));
    }

    void stateOpsApplyInOrder()
    {
        begin();
        store(array({upsert("a", 1), upsert("b", 1)}));
        store(array({erase("a"), upsert("a", 2), upsert("b", 2), erase("b"), upsert("c", 1),
                     upsert("c", 3), erase("none")}));
        QCOMPARE(rows().each("value"), "2 3");
    }

    void stateKeepsItsTextAcrossACrash()
    {
        begin();
        const QByteArray value = jsonText("{'z':1.10,'a':'\\u0000','windowEnd':1e999999}");
        const Json request = m_cycle.with("state_ops", array({upsert("k", "V")}));
        VERIFY_FIELDS(a.call("POST", cycles, request.dump().replace("\"V\"", value)).json(),
                      {"success", true});
        a.kill();
        database.crash();
        QVERIFY(database.start() && a.restart() && b.restart());
        QVERIFY(b.post(stateGet, m_owner).body.contains(value));
    }

    void aCycleCommitsOnce()
    {
        begin();
        HttpConnection waiting = a.park("pop/queue/" + m_sink + "?wait=true&timeout=30000");
        const Json reply = b.postJson(cycles, m_cycle.with("ack", m_ack.with("count", 1)));
        VERIFY_FIELDS(
            reply, {"success", true}, {"query_id", m_owner["query_id"]},
            {"partition_id", m_owner["partition_id"]}, {"queueName", queue},
            {"state_ops_applied", 1},
            {"ack_result", json("{'success':true,'count':3,'lease_released':true,'dlq':false}")});
        QCOMPARE(reply["push_results"],
                 array({json("{'partition':'p','status':'queued','baseOffset':0}")
                            .with("queue", m_sink)}));
        QCOMPARE(toPopped(waiting.receive()).ids(), "out");

        VERIFY_FIELDS(a.postJson(cycles, m_cycle.with("state_ops", array({upsert("k", 2)}))),
                      {"success", false}, {"error", "invalid or expired lease"});
        QCOMPARE(rows().each("value"), "1");
        a.push(queue, "p", "next");
        QCOMPARE(popSource().ids(), "next");
    }

    void oneOfRacingCyclesCommits()
    {
        begin();
        std::vector<Json> replies(6);
        inParallel(6, [&](int i) {
            const Json output = array({pushItem(m_sink, QString::number(i), QString::number(i))});
            replies[i] = either(i).postJson(
                cycles, m_cycle.with("state_ops", array({upsert(QString::number(i), i)}))
                            .with("push_items", output));
        });
        QCOMPARE(Json(replies).each("success").count("true"), 1);
        QCOMPARE(rows().size(), 1);
        QCOMPARE(a.drain(m_sink), rows().each("key"));
    }

    void aKeptLeaseMovesByCount()
    {
        begin(2);
        const Json reply = b.postJson(
            cycles, m_cycle.with("release_lease", false).with("ack", m_ack.with("count", 1)));
        VERIFY_FIELDS(reply["ack_result"], {"count", 1}, {"lease_released", false});
        QVERIFY(popSource().isEmpty());
        QCOMPARE(a.pop(queue, "consumerGroup=g&batch=10&wait=true&timeout=20000").ids(), "y z");
    }

    void aCountCannotPassTheLeasedBatch()
    {
        begin();
        a.push(queue, "p", "next");
        const Json keeping = m_cycle.with("release_lease", false);
        VERIFY_ERROR(b.post(cycles, keeping.with("ack", m_ack.without("count"))), 400, "count");
        const Json huge = m_ack.with("count", std::numeric_limits<qint64>::max());
        VERIFY_FIELDS(b.postJson(cycles, keeping.with("ack", huge))["ack_result"], {"count", 3});
        a.postJson(cycles, m_cycle);
        QCOMPARE(popSource().ids(), "next");
    }

    void anotherStatusFreesTheLeaseAndChargesNothing()
    {
        a.configure(queue, object({{"retryLimit", 0}}));
        begin();
        const Json reply = b.postJson(
            cycles,
            m_cycle.with("release_lease", false).with("ack", m_ack.with("status", "failed")));
        VERIFY_FIELDS(reply["ack_result"], {"count", 0}, {"lease_released", true}, {"dlq", false});
        QCOMPARE(popSource().ids(), "x y z");
        QCOMPARE(rows().each("key"), "k");
        QCOMPARE(a.drain(m_sink), "out");
    }

    void aDuplicateDropsOnlyItsPartition()
    {
        begin();
        for (const char *partition : {"a", "b", "c"})
            a.push(m_sink, partition, "old");
        QCOMPARE(a.drain(m_sink), "old old old");
        const Json items = array({pushItem(m_sink, "a", "lost"), pushItem(m_sink, "b", "new"),
                                  pushItem(m_sink, "c", "old"), pushItem(m_sink, "a", "old"),
                                  pushItem(m_sink, "b", "new")});
        const Json results = b.postJson(cycles, m_cycle.with("push_items", items))["push_results"];
        QCOMPARE(results.each("partition"), "a b c");
        QCOMPARE(results.each("status"), "duplicate queued duplicate");
        QCOMPARE(results[1]["baseOffset"], 1);
        QCOMPARE(a.drain(m_sink), "new");
        QCOMPARE(rows().each("key"), "k");
    }

    void pushItemsHaveDefaults()
    {
        begin();
        const Json item = object({{"queue", m_sink}});
        b.postJson(cycles, m_owner.with("push_items",
                                        array({item.with("messageId", unknownUuid),
                                               item.with("queue", ""), item.with("data", 1)})));
        const Json messages = a.popPartition(m_sink, "Default", "batch=10").messages();
        QCOMPARE(messages.each("data"), "{} 1");
        QCOMPARE(messages[0]["id"], unknownUuid);
        QVERIFY(isUuidV7(messages[1]["id"]));
        QCOMPARE(messages.each("transactionId"), messages.each("id"));
    }

    void aFailedCycleWritesNothing_data()
    {
        QTest::addColumn<QString>("field");
        QTest::addColumn<Json>("value");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("error");
        const auto row = [](const char *title, const char *field, const Json &value, int status,
                            const char *error) {
            QTest::newRow(title) << field << value << status << error;
        };
        const char *badLease = "invalid or expired lease";
        row("another lease", "ack", object({{"leaseId", unknownUuid}}), 200, badLease);
        row("no lease", "ack", object(), 200, badLease);
        row("another group", "consumer_group", Json(), 200, badLease);
        row("unknown partition", "partition_id", unknownUuid, 200, badLease);
        row("unknown query", "query_id", unknownUuid, 200, "unknown query_id");
        row("unknown state op", "state_ops",
            array({upsert("k", 1), erase("k").with("type", "merge")}), 200, "merge");
        row("no query", "query_id", Json(), 400, "query_id is required");
        row("no partition", "partition_id", "", 400, "partition_id is required");
        row("malformed query", "query_id", "q", 400, "query_id must be a UUID");
        row("no value", "state_ops", array({upsert("k", Json())}), 400, "value of state op 0");
        row("NUL in a key", "state_ops", array({erase(QString(QChar(0)))}), 400,
            "key of state op 0");
        row("long key", "state_ops", array({upsert(QString(2049, 'k'), 1)}), 400,
            "2048-byte limit");
        row("bad message id", "push_items", json("[{'queue':'q','messageId':'m'}]"), 400,
            "messageId");
        row("ack is no object", "ack", true, 400, "ack must be an object");
    }

    void aFailedCycleWritesNothing()
    {
        QFETCH(QString, field);
        QFETCH(Json, value);
        QFETCH(int, status);
        QFETCH(QString, error);
        begin();
        const Response reply = b.post(cycles, m_cycle.with(field, value));
        VERIFY_ERROR(reply, status, error);
        if (status == 200)
            VERIFY_FIELDS(reply.json(), {"success", false});
        QCOMPARE(rows(), array());
        QVERIFY(a.pop(m_sink).isEmpty());
        VERIFY_FIELDS(a.postJson(cycles, m_cycle), {"success", true});
    }

    void aCycleCommitsOnlyOverTheStateItExpects()
    {
        begin();
        const Json absent = object({{"type", "expect"}, {"key", "k"}});
        const auto expecting = [&](const Json &check) {
            return m_cycle.with("state_ops", array({upsert("k", 2), check}));
        };
        VERIFY_ERROR(a.post(cycles, expecting(absent.with("value", 1))), 200, "state changed");
        store(array({absent, upsert("k", 1)}));
        VERIFY_ERROR(b.post(cycles, expecting(absent)), 200, "state changed");
        VERIFY_ERROR(b.post(cycles, expecting(absent.with("value", 7))), 200, "state changed");
        QVERIFY(a.pop(m_sink).isEmpty());

        VERIFY_FIELDS(a.postJson(cycles, expecting(absent.with("value", 1))), {"success", true});
        QCOMPARE(rows()[0]["value"], 2);
    }

    void aPartitionIsDueOnlyWithoutBacklog()
    {
        begin();
        const Json question = m_owner.with("consumer_group", "g");
        const auto due = [&](const Json &body) {
            return b.postJson("/streams/v1/state/due", body)["partition_ids"];
        };
        store(array({upsert("__due__", 1)}));
        QCOMPARE(due(question), array());
        a.postJson(cycles, m_cycle);
        QCOMPARE(due(question), array({m_owner["partition_id"]}));
        QCOMPARE(due(question.with("after", m_owner["partition_id"])), array());
        QCOMPARE(due(question.with("consumer_group", "other")), array());

        for (const Json &notDue : {Json(9e15), Json("soon")}) {
            store(array({upsert("__due__", notDue)}));
            QCOMPARE(due(question), array());
        }
        store(array({upsert("__due__", 1)}));
        a.push(queue, "p", "more");
        QCOMPARE(due(question), array());

        QCOMPARE(a.remove("resources/queues/" + queue).status, 200);
        QVERIFY(eventually([&] { return due(question).size() == 1; }));
        database.sql("UPDATE laneway.stream_queries SET tenant = $1 WHERE name = $2",
                     {unknownUuid, queue});
        QCOMPARE(due(question), array());
    }

    void badInputIsNamed()
    {
        for (const QString &route : {queries, stateGet, cycles})
            VERIFY_ERROR(a.call("POST", route, "{"), 400, "bad body: ");
        for (const QString field : {"name", "source_queue", "config_hash"})
            QCOMPARE(a.post(queries, query().with(field, "")).error(), field + " is required");
        const Response reply = a.post(stateGet, object({{"query_id", unknownUuid}}));
        VERIFY_ERROR(reply, 400, "partition_id is required");
        VERIFY_FIELDS(reply.json(), {"success", false}, {"rows", array()});
    }

    void anotherTenantsQueryIsUnknown()
    {
        begin();
        store(array({upsert("k", 1)}));
        database.sql("UPDATE laneway.stream_queries SET tenant = $1 WHERE name = $2",
                     {unknownUuid, queue});
        QCOMPARE(rows(), array());
        VERIFY_ERROR(b.post(cycles, m_cycle), 200, "unknown query_id");
        VERIFY_FIELDS(b.postJson(queries, query("other")), {"fresh", true});
    }
};

LANEWAY_SUITE(StreamsTest)
#include "tst_streams.moc"
