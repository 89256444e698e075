#include "adminfixture.h"

using namespace laneway::test;

class AdminInputTest : public AdminFixture
{
    Q_OBJECT

private slots:
    void refuses_data()
    {
        QTest::addColumn<QString>("request");
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("error");
        const auto row = [](const char *name, const QString &request, const QString &error,
                            const QString &body = {}) {
            QTest::newRow(name) << request << body << error;
        };
        const QString seek = "POST consumer-groups/g/queues/q/seek";
        const QString subscription = "POST consumer-groups/g/subscription";
        const auto trace = [](const char *field, const Json &value) {
            const Json valid =
                object({{"transactionId", "t"}, {"partitionId", unknownUuid}, {"data", 1}});
            return QString::fromUtf8(valid.with(field, value).dump());
        };

        row("a negative limit", "GET messages?limit=-1", "limit");
        row("a limit that is no number", "GET dlq?limit=ten", "limit");
        row("a negative offset", "GET resources/queues?offset=-5", "offset");
        row("an offset past 64 bits", "GET traces/names?offset=99999999999999999999", "offset");
        row("a bad start time", "GET messages?from=yesterday", "from");
        row("a bad end time", "GET dlq?to=2027-13-01", "to");
        row("a bad lag", "GET consumer-groups/lagging?minLagSeconds=x", "minLagSeconds");
        row("a bad flag", "DELETE consumer-groups/g?deleteMetadata=maybe", "deleteMetadata");
        row("NUL in a queue", "GET resources/queues/a%00b", "queue");
        row("a filter that is not UTF-8", "GET messages?partition=%FF", "partition");
        row("a long group", "GET consumer-groups/" + QString(513, 'g'), "512");
        row("a bad id to read", "GET messages/nope/t", "partitionId");
        row("a bad id to delete", "DELETE messages/nope/t", "partitionId");
        row("a bad id to retry", "POST messages/nope/t/retry", "partitionId");
        row("a bad id for traces", "GET traces/nope/t", "partitionId");
        row("a queue seek with no body", seek, "bad body");
        row("a seek with no target", seek, "Must specify toEnd=true or a timestamp",
            R"({"toEnd":false})");
        row("a seek to a bad time", seek, "timestamp", R"({"timestamp":"soon"})");
        row("a seek with a bad flag", seek, "toEnd", R"({"toEnd":"yes"})");
        row("no subscription time", subscription, "subscriptionTimestamp is required", "{}");
        row("a bad subscription time", subscription, "ISO 8601",
            R"({"subscriptionTimestamp":"x"})");
        row("a trace that is no object", "POST traces", "bad body", "[]");
        row("a trace with no address", "POST traces", "are required", trace("transactionId", ""));
        row("a trace with a bad id", "POST traces", "partitionId", trace("partitionId", "p"));
        row("a trace with no data", "POST traces", "data is required", trace("data", {}));
        row("a trace name that is no string", "POST traces", "traceNames",
            trace("traceNames", array({1})));
    }

    void refuses()
    {
        QFETCH(QString, request);
        QFETCH(QString, body);
        QFETCH(QString, error);
        VERIFY_ERROR(
            a.call(request.section(' ', 0, 0).toUtf8(), request.section(' ', 1), body.toUtf8()),
            400, error);
    }

    void lacksTheRoutesThatSdksImagine()
    {
        QCOMPARE(a.remove("queues/q/clear").json()["code"], "no_such_route");
        QCOMPARE(a.get("resources/partitions").json()["code"], "no_such_route");
        QCOMPARE(a.post(address(unknownUuid, "t") + "/dlq", object()).json()["code"],
                 "no_such_route");
    }

    void takesOddNames_data()
    {
        QTest::addColumn<QString>("name");
        QTest::newRow("slashes") << "a/b/retry";
        QTest::newRow("percent signs") << "100%_%2F";
        QTest::newRow("plus and space") << "a+b c";
        QTest::newRow("quotes") << R"(it's "x", {y}\)";
        QTest::newRow("emoji") << QString::fromUtf8("\xF0\x9F\x93\xA6");
    }

    void takesOddNames()
    {
        QFETCH(QString, name);
        const QString escaped = encoded(name);
        queue = name;
        a.push(array({pushItem(name, name, name)}));
        const QString dead = deadLetter(name);

        QCOMPARE(detail()["partitions"][0]["name"], Json(name));
        QCOMPARE(b.getJson("resources/queues?namespace=" + escaped)["queues"].each("name"), name);
        QCOMPARE(b.getJson("resources/queues/" + escaped + "/depth?group=" + escaped)["pending"],
                 0);
        QCOMPARE(b.getJson("consumer-groups/" + escaped).keys(), QStringList{name});
        QCOMPARE(browse("partition=" + escaped)["messages"].each("transactionId"), name);
        QCOMPARE(b.getJson("dlq?consumerGroup=" + escaped)["messages"].each("queue"), name);
        VERIFY_STATUS(a.post("traces", object({{"transactionId", name},
                                               {"partitionId", b.getJson(dead)["partitionId"]},
                                               {"traceNames", name},
                                               {"data", nullptr}})),
                      201);
        QCOMPARE(b.getJson("traces/by-name/" + escaped)["traces"][0]["trace_names"], array({name}));

        QCOMPARE(b.postJson(dead + "/retry", object())["consumerGroups"], array({name}));
        QCOMPARE(groupEntry(name)["totalLag"], 1);
        const QString group = "consumer-groups/" + escaped + "/queues/" + escaped;
        VERIFY_STATUS(b.call("POST", group + "/partitions/" + escaped + "/seek"), 200);
        QCOMPARE(groupEntry(name)["totalLag"], 0);
        QCOMPARE(b.remove(group).json()["deletedPartitions"], 1);
        QCOMPARE(b.remove("resources/queues/" + escaped).json()["deleted"], true);
    }

    void neitherShowsNorTouchesAnotherTenant()
    {
        a.push(queue, "p", "a b");
        const QString dead = deadLetter(queue);
        const Json trace = object({{"transactionId", "a"},
                                   {"partitionId", b.getJson(dead)["partitionId"]},
                                   {"traceNames", queue},
                                   {"data", 1}});
        VERIFY_STATUS(a.post("traces", trace), 201);
        for (const char *table : {"queues", "traces", "trace_names"})
            database.sql(QString("UPDATE laneway.%1 SET tenant = $1").arg(table), {unknownUuid});

        for (const char *list : {"resources/queues", "messages", "dlq", "traces/names"})
            QCOMPARE(b.getJson(list)["total"], 0);
        QCOMPARE(b.getJson("traces/by-name/" + queue)["total"], 0);
        QCOMPARE(b.getJson("traces/" + trace["partitionId"].text() + "/a")["total"], 0);
        QCOMPARE(b.getJson("resources/overview")["partitions"], 0);
        QCOMPARE(b.getJson("resources/namespaces")["namespaces"], array());
        QCOMPARE(b.getJson("consumer-groups"), array());
        QCOMPARE(b.getJson("consumer-groups/" + queue), object());
        VERIFY_STATUS(b.get("resources/queues/" + queue), 404);
        VERIFY_STATUS(b.get(dead), 404);
        VERIFY_STATUS(b.remove(dead), 404);
        VERIFY_STATUS(b.post(dead + "/retry", object()), 404);
        VERIFY_STATUS(
            b.post("consumer-groups/g/queues/" + queue + "/seek", object({{"toEnd", true}})), 404);
        QCOMPARE(b.remove("consumer-groups/" + queue).json()["deletedPartitions"], 0);
        QCOMPARE(b.remove("resources/queues/" + queue).json()["deleted"], false);
    }
};

LANEWAY_SUITE(AdminInputTest)
#include "tst_input.moc"
