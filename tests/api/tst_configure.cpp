#include "support/cellfixture.h"

using namespace laneway::test;

namespace {

Json defaults()
{
    return object({{"leaseTime", 300},
                   {"retryLimit", 3},
                   {"deadLetterQueue", true},
                   {"dlqAfterMaxRetries", true},
                   {"delayedProcessing", 0},
                   {"windowBuffer", 0},
                   {"minPopWaitTime", 0},
                   {"retentionEnabled", false},
                   {"retentionSeconds", 0},
                   {"completedRetentionSeconds", 0},
                   {"maxWaitTimeSeconds", 0},
                   {"dedupWindowSeconds", 3600},
                   {"encryptionEnabled", false},
                   {"priority", 0},
                   {"retryDelay", 1000},
                   {"maxSize", 0},
                   {"ttl", 3600}});
}

/// Every option, at a value other than its default.
Json allChanged()
{
    Json options = defaults();
    int step = 0;
    for (const QString &name : options.keys()) {
        const Json value = options[name];
        options = options.with(name, value.isNumber() ? Json(value.integer() + ++step)
                                                      : Json(value == false));
    }
    return options;
}

} // namespace

class ConfigureTest : public CellFixture
{
    Q_OBJECT

private slots:
    void createsAQueueWithTheDefaults()
    {
        const Json reply = a.configure(queue + ".t", object());
        VERIFY_FIELDS(reply, {"configured", true}, {"partitionId", nullptr},
                      {"queue", queue + ".t"}, {"namespace", ""}, {"task", ""},
                      {"storage", "segments"}, {"options", defaults()});
        QVERIFY(reply["error"].isMissing());
        QVERIFY(isUuid(reply["queueId"]));
        QCOMPARE(b.getJson("resources/queues/" + queue + ".t")["id"], reply["queueId"]);
    }

    void replacesTheWholeConfiguration()
    {
        const Json first =
            a.configure(queue, allChanged().with("namespace", "n").with("task", "t"));
        VERIFY_FIELDS(first, {"options", allChanged()}, {"namespace", "n"}, {"task", "t"});
        QVERIFY(first["options"]["namespace"].isMissing());
        VERIFY_FIELDS(b.configure(queue, object({{"retryLimit", 9}, {"leaseTime", nullptr}})),
                      {"queueId", first["queueId"]}, {"options", defaults().with("retryLimit", 9)},
                      {"namespace", ""}, {"task", ""});
    }

    void mergeKeepsWhatIsOmitted()
    {
        a.configure(queue, allChanged().with("namespace", "n"));
        const Json body = object(
            {{"queue", queue}, {"mode", "merge"}, {"options", object({{"retryLimit", 99}})}});
        VERIFY_FIELDS(b.postJson("configure", body),
                      {"options", allChanged().with("retryLimit", 99)}, {"namespace", "n"});
    }

    void mergeKeepsWhatAPushImplied()
    {
        a.push(queue + ".t", "p", "x");
        VERIFY_FIELDS(b.postJson("configure", object({{"queue", queue + ".t"}, {"mode", "merge"}})),
                      {"options", defaults().with("leaseTime", 60)}, {"namespace", queue},
                      {"task", "t"});
        QCOMPARE(a.drain(queue + ".t"), "x");
    }

    void concurrentMergesAllLand()
    {
        a.configure(queue, object());
        const Json changed = allChanged();
        inParallel(changed.size(), [&](int i) {
            const QString name = changed.keys()[i];
            (i % 2 ? a : b)
                .postJson("configure", object({{"queue", queue},
                                               {"mode", "merge"},
                                               {"options", object({{name, changed[name]}})}}));
        });
        VERIFY_FIELDS(a.postJson("configure", object({{"queue", queue}, {"mode", "merge"}})),
                      {"options", changed});
    }

    void topLevelKeysStandInForOptions()
    {
        const Json body =
            object({{"queue", queue}, {"leaseTime", 7}, {"namespace", "n"}, {"task", "t"}});
        VERIFY_FIELDS(a.postJson("configure", body), {"options", defaults().with("leaseTime", 7)},
                      {"namespace", "n"}, {"task", "t"});
        VERIFY_FIELDS(a.postJson("configure", body.with("options", object({{"task", "inner"}}))),
                      {"options", defaults()}, {"namespace", "n"}, {"task", "inner"});
    }

    void newLabelsReachDiscoveryOnEveryBroker()
    {
        const QString label = uniqueName("label");
        a.push(queue, "p", "x y");
        QCOMPARE(b.discover("batch=1&autoAck=true&namespace=" + queue).ids(), "x");
        a.configure(queue, object({{"namespace", label}}));
        QCOMPARE(a.discover("namespace=" + queue).ids(), "");
        QCOMPARE(b.discover("namespace=" + label).ids(), "y");
    }

    void convertsAndClamps_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<Json>("sent");
        QTest::addColumn<Json>("stored");
        QTest::newRow("a number as a string") << "leaseTime" << Json("45") << Json(45);
        QTest::newRow("a boolean as a string") << "deadLetterQueue" << Json("false") << Json(false);
        QTest::newRow("minPopWaitTime above") << "minPopWaitTime" << Json(70000) << Json(60000);
        QTest::newRow("minPopWaitTime below") << "minPopWaitTime" << Json(-1) << Json(0);
        QTest::newRow("a negative dedup window") << "dedupWindowSeconds" << Json(-5) << Json(0);
        QTest::newRow("no other range check") << "priority" << Json(-5) << Json(-5);
    }

    void convertsAndClamps()
    {
        QFETCH(QString, name);
        QFETCH(Json, sent);
        QTEST(a.configure(queue, object({{name, sent}}))["options"][name], "stored");
    }

    void anUnconvertibleValueChangesNothing_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<Json>("value");
        QTest::newRow("a word for a number") << "leaseTime" << Json("soon");
        QTest::newRow("an array for a number") << "retentionSeconds" << array({1});
        QTest::newRow("a number too large") << "ttl" << Json(1e30);
        QTest::newRow("a word for a boolean") << "retentionEnabled" << Json("perhaps");
    }

    void anUnconvertibleValueChangesNothing()
    {
        QFETCH(QString, name);
        QFETCH(Json, value);
        const Json options = object({{"retryLimit", 9}, {name, value}});
        VERIFY_ERROR(a.post("configure", object({{"queue", queue}, {"options", options}})), 400,
                     name);
        VERIFY_STATUS(a.get("resources/queues/" + queue), 404);
    }

    void theQueueMustBeAString()
    {
        for (const Json &name : {Json(), Json(nullptr), Json(5)})
            VERIFY_ERROR(a.post("configure", object({{"queue", name}})), 400, "queue is required");
        VERIFY_FIELDS(a.configure("", object()), {"configured", true}, {"queue", ""});
    }

    void warns_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<Json>("value");
        QTest::newRow("misspelt") << "leaseTiem" << Json(5);
        QTest::newRow("inert retryDelay") << "retryDelay" << Json(5);
        QTest::newRow("inert maxSize") << "maxSize" << Json(5);
        QTest::newRow("inert ttl") << "ttl" << Json(5);
        QTest::newRow("retention without its switch") << "retentionSeconds" << Json(5);
        QTest::newRow("completed retention without its switch")
            << "completedRetentionSeconds" << Json(5);
        QTest::newRow("one DLQ flag") << "deadLetterQueue" << Json(false);
        QTest::newRow("the other DLQ flag") << "dlqAfterMaxRetries" << Json(false);
        QTest::newRow("encryption without a key") << "encryptionEnabled" << Json(true);
    }

    void warns()
    {
        QFETCH(QString, name);
        QFETCH(Json, value);
        const Json reply = a.configure(queue, object({{name, value}}));
        QVERIFY2(reply["warnings"].size() == 1, reply.dump());
        VERIFY_CONTAINS(reply["warnings"][0], name);
    }

    void soundOptionsGetNoWarning()
    {
        const Json options = object({{"leaseTime", 5},
                                     {"retentionEnabled", true},
                                     {"retentionSeconds", 500},
                                     {"deadLetterQueue", false},
                                     {"dlqAfterMaxRetries", false},
                                     {"namespace", "n"}});
        QCOMPARE(a.configure(queue, options)["warnings"], array());
        QCOMPARE(
            a.postJson("configure", options.with("queue", queue).with("mode", "merge"))["warnings"],
            array());
    }

    void inertOptionsChangeNothing()
    {
        a.configure(queue, object({{"maxSize", 1}, {"retryDelay", 600000}}));
        QCOMPARE(a.push(queue, "p", "x y").each("status"), "queued queued");
        a.ack(a.pop(queue).ackItem("x", "failed"));
        QCOMPARE(a.pop(queue).ids(), "x y");
    }
};

LANEWAY_SUITE(ConfigureTest)
#include "tst_configure.moc"
