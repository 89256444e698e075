#include "controlfixture.h"

using namespace laneway::test;

class InputTest : public ControlFixture
{
    Q_OBJECT

    static void addColumns()
    {
        QTest::addColumn<QString>("field");
        QTest::addColumn<QByteArray>("fields");
    }

    static void row(const char *field, const QByteArray &fields)
    {
        QTest::addRow("%s", fields.left(90).constData()) << field << fields;
    }

    static Json withRow(Json base)
    {
        QFETCH(QByteArray, fields);
        const Json more = Json::parse(fields);
        for (const QString &key : more.keys())
            base = base.with(key, more[key]);
        return base;
    }

    static Json headers(int count)
    {
        Json result = object();
        for (int i = 0; i < count; ++i)
            result = result.with("h" + QString::number(i), "v");
        return result;
    }

private slots:
    void aBadEnvelopeIsRefused_data()
    {
        addColumns();
        row("headers", R"({"headers":["a"]})");
        row("headers", R"({"headers":{"a":1}})");
        row("headers", object({{"headers", headers(65)}}).dump());
        row("headers", R"({"headers":{"a":")" + QByteArray(8193, 'x') + R"("}})");
        row("traceparent", R"({"traceparent":"00-abc-def-01"})");
        row("traceparent", R"({"traceparent":7})");
        row("ttlSeconds", R"({"ttlSeconds":0})");
        row("ttlSeconds", R"({"ttlSeconds":1.5})");
        row("delayMs", R"({"delayMs":-1})");
        row("delayMs", R"({"delayMs":7776000001})");
        row("delayMs", R"({"delayMs":"soon"})");
        row("deliverAt", R"({"deliverAt":"tomorrow"})");
        row("deliverAt", R"({"deliverAt":"2999-01-01T00:00:00Z"})");
        row("deliverAt", R"({"delayMs":5,"deliverAt":"2001-01-01T00:00:00Z"})");
        row("priority", R"({"priority":10})");
        row("priority", R"({"priority":-1})");
    }

    void aBadEnvelopeIsRefused()
    {
        QFETCH(QString, field);
        const Json items = array({pushItem(queue, "p", "x"), withRow(pushItem(queue, "p", "y"))});
        VERIFY_ERROR(a.post("push", object({{"items", items}})), 400, field);
        const Json operation = object({{"type", "push"}, {"items", items}});
        VERIFY_ERROR(b.post("transaction", object({{"operations", array({operation})}})), 400,
                     field);
        QVERIFY(isQuiet({}));
    }

    void anEnvelopeAtItsLimitsIsTaken()
    {
        pushWith("p", "x", object({{"headers", headers(64)}, {"priority", 9}}));
        pushWith("p", "y", object({{"delayMs", qint64(90) * 24 * hourMs}}));
        pushWith("p", "z", object({{"headers", nullptr}, {"ttlSeconds", nullptr}}));
        QCOMPARE(b.drain(queue), "x z");
    }

    void aBadOptionIsRefused_data()
    {
        addColumns();
        row("retryBackoffMs", R"({"retryBackoffMs":-1})");
        row("retryBackoffMultiplier", R"({"retryBackoffMultiplier":0.5})");
        row("retryBackoffMultiplier", R"({"retryBackoffMultiplier":101})");
        row("retryBackoffMaxMs", R"({"retryBackoffMaxMs":499})");
        row("retryBackoffMaxMs", R"({"retryBackoffMs":900,"retryBackoffMaxMs":800})");
        row("maxDeliveries", R"({"maxDeliveries":-1})");
        row("onExhausted", R"({"onExhausted":"drop"})");
        row("deadLetterExpired", R"({"deadLetterExpired":"perhaps"})");
        row("dedupByContent", R"({"dedupByContent":[]})");
    }

    void aBadOptionIsRefused()
    {
        QFETCH(QString, field);
        const Json before = a.configure(queue, object({{"retryBackoffMs", 500}}))["options"];
        VERIFY_ERROR(
            b.post("configure", object({{"queue", queue}, {"options", withRow(object())}})), 400,
            field);
        QCOMPARE(b.getJson(queuePath())["options"], before);
    }

    void optionsChangeOnlyWhenNamed()
    {
        const Json defaults = object({{"retryBackoffMs", 0},
                                      {"retryBackoffMultiplier", 2},
                                      {"retryBackoffMaxMs", hourMs},
                                      {"maxDeliveries", 0},
                                      {"onExhausted", "deadLetter"},
                                      {"deadLetterExpired", false},
                                      {"dedupByContent", false}});
        const Json chosen = object({{"retryBackoffMs", 10},
                                    {"retryBackoffMultiplier", 1.5},
                                    {"retryBackoffMaxMs", 20},
                                    {"maxDeliveries", 4},
                                    {"onExhausted", "hold"},
                                    {"deadLetterExpired", true},
                                    {"dedupByContent", true}});
        QCOMPARE(a.configure(queue, object())["options"].mismatch(defaults), "");
        a.configure(queue, chosen);
        QCOMPARE(b.configure(queue, object({{"leaseTime", 9}}))["options"].mismatch(chosen), "");

        Json nulls = object();
        for (const QString &key : chosen.keys())
            nulls = nulls.with(key, nullptr);
        QCOMPARE(a.configure(queue, nulls)["options"].mismatch(defaults), "");
    }

    void aBadDelayOnAnAckIsRefused()
    {
        a.push(queue, "p", "x");
        const Popped popped = a.pop(queue);
        for (const Json &delay : {Json(-1), Json("soon"), Json(1e18)})
            VERIFY_ERROR(b.post("ack", popped.ackItem("x", "failed").with("delayMs", delay)), 400,
                         "delayMs");
        b.ackAll(popped);
    }

    void aBadSettingIsRefused_data()
    {
        addColumns();
        row("paused", R"({"paused":"yes"})");
        row("maxLeases", R"({"maxLeases":0})");
        row("maxLeases", R"({"maxLeases":10001})");
        row("maxLeases", R"({"maxLeases":"2"})");
        row("resumeAtDepth", R"({"paused":true,"resumeAtDepth":0})");
        row("resumeAtDepth", R"({"resumeAtDepth":5})");
        row("resumeAt", R"({"paused":true,"resumeAt":"dawn"})");
        row("resumeAt", R"({"paused":true,"resumeAt":""})");
        row("resumeAt", R"({"paused":false,"resumeAt":"2999-01-01"})");
        row("filter", R"({"filter":"eu"})");
        row("filter", R"({"filter":{"partition":7}})");
        row("filter", R"({"filter":{"partition":"a\u0000b"}})");
        row("filter", R"({"filter":{"headers":{"region":7}}})");
        row("filter", R"({"filter":{"headers":{"region":{"suffix":"u"}}}})");
        row("filter", R"({"filter":{"headers":{"region":{"oneOf":"eu"}}}})");
    }

    void aBadSettingIsRefused()
    {
        QFETCH(QString, field);
        a.push(queue, "p", "x");
        const Json body = withRow(object({{"maxLeases", 3}}));
        VERIFY_ERROR(a.post(groupPath("g") + "/settings", body), 400, field);
        if (field == "filter")
            VERIFY_ERROR(a.get(popPath(as("g", "filter=" + encoded(body["filter"].dump())))), 400,
                         field);
        VERIFY_ERROR(b.get(groupPath("g") + "/settings"), 404, "Group not found");
    }

    void whatIsMissingIsNamed()
    {
        const auto post = [&](const QString &path) { return a.call("POST", path); };
        VERIFY_ERROR(post(queuePath() + "/pause"), 404, "Queue not found");
        VERIFY_ERROR(post(groupPath("g") + "/pause"), 404, "Queue not found");
        VERIFY_ERROR(post(cursorPath("g", "p") + "/release"), 404, "Queue not found");

        a.push(queue, "p", "x");
        VERIFY_ERROR(post(queuePath() + "/partitions/q/pause"), 404, "Partition not found");
        VERIFY_ERROR(post(cursorPath("g", "q") + "/resume"), 404, "Partition not found");
        VERIFY_ERROR(post(cursorPath("g", "p") + "/pause"), 404, "Group not found");
        VERIFY_ERROR(post(groupPath("g") + "/resume"), 404, "Group not found");
        change("g", object({{"maxLeases", 1}}));
        VERIFY_ERROR(post(cursorPath("g", "p") + "/pause"), 404, "Cursor not found");

        VERIFY_ERROR(post(queuePath() + "%00/pause"), 400, "queue");
        VERIFY_ERROR(a.post(cursorPath("g", "p") + "/release", object({{"action", "drop"}})), 400,
                     "action");
        VERIFY_ERROR(a.call("POST", groupPath("g") + "/pause", "[]"), 400, "object");
    }
};

LANEWAY_SUITE(InputTest)
#include "tst_input.moc"
