#include "adminfixture.h"

using namespace laneway::test;

class TracesTest : public AdminFixture
{
    Q_OBJECT

    /// Pushes a message, and gives a trace of it.
    [[nodiscard]] Json traceOf(const QString &id) const
    {
        a.push(queue, "p", id);
        return object(
            {{"transactionId", id}, {"partitionId", detail()["partitions"][0]["id"]}, {"data", 1}});
    }

    static QString pathOf(const Json &trace)
    {
        return "traces/" + trace["partitionId"].text() + "/"
               + encoded(trace["transactionId"].text());
    }

    void record(const Json &trace) const { VERIFY_STATUS(a.post("traces", trace), 201); }

private slots:
    void readsByAddressOldestFirst()
    {
        const Json trace = traceOf("a");
        QCOMPARE(b.getJson(pathOf(trace))["traces"], array());
        const Json id = a.post("traces", trace.with("traceNames", nullptr)).json()["traceId"];
        const QString type = QString("odd") + QChar(0);
        record(trace.with("eventType", type)
                   .with("consumerGroup", "g")
                   .with("traceNames", array({"y", "x", "y"})));

        const Json traces = b.getJson(pathOf(trace))["traces"];
        QCOMPARE(traces.size(), 2);
        QVERIFY(isUuid(id) && isTime(traces[0]["created_at"], 3));
        VERIFY_FIELDS(traces[0], {"id", id}, {"event_type", "info"}, {"data", 1},
                      {"consumer_group", queueModeGroup}, {"trace_names", array()});
        VERIFY_FIELDS(traces[1], {"event_type", type}, {"consumer_group", "g"},
                      {"trace_names", array({"y", "x"})});
    }

    void keepsDataExactlyForAMessageThatNeverExisted()
    {
        const QByteArray data = R"({"b": 1.50,"a":1e400,"nul":"\u0000"})";
        VERIFY_STATUS(a.call("POST", "traces",
                             R"({"transactionId":"x/y","partitionId":")" + QByteArray(unknownUuid)
                                 + R"(","data":)" + data + "}"),
                      201);
        QVERIFY(b.get(QString("traces/") + unknownUuid + "/x/y").body.contains(data));
    }

    void listsByNameUntilThePartitionIsGone()
    {
        const Json first = traceOf("a").with("traceNames", queue);
        record(first);
        record(first);
        record(traceOf("b").with("traceNames", array({queue})));
        record(first.with("traceNames", queue + "-later"));

        const Json page = b.getJson("traces/by-name/" + queue + "?limit=2&offset=1");
        QCOMPARE(page["traces"].each("transaction_id"), "a b");
        VERIFY_FIELDS(page, {"total", 3}, {"pagination", object({{"limit", 2}, {"offset", 1}})});
        VERIFY_FIELDS(page["traces"][0], {"partition_id", first["partitionId"]},
                      {"queue_name", queue}, {"partition_name", "p"}, {"message_payload", nullptr});
        const Json names = b.getJson("traces/names?limit=2");
        QCOMPARE(names["trace_names"].each("trace_name"), queue + "-later " + queue);
        VERIFY_FIELDS(names["trace_names"][1], {"trace_count", 3}, {"message_count", 2});

        VERIFY_STATUS(a.remove("resources/queues/" + queue), 200);
        VERIFY_FIELDS(b.getJson("traces/by-name/" + queue), {"total", 0}, {"traces", array()});
        QCOMPARE(b.getJson("traces/names")["total"].integer(), names["total"].integer() - 2);
        QCOMPARE(b.getJson(pathOf(first))["traces"].size(), 3);
    }

    void endsAPageThatGrowsTooLarge()
    {
        const Json trace = traceOf("a").with("data", QString(5 << 20, 'x'));
        for (int count = 0; count < 3; ++count)
            record(trace);
        const Json page = b.getJson(pathOf(trace));
        QCOMPARE(page["traces"].size(), 2);
        VERIFY_FIELDS(page, {"total", 3}, {"truncated", true});
    }
};

LANEWAY_SUITE(TracesTest)
#include "tst_traces.moc"
