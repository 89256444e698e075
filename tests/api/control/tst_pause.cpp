#include "controlfixture.h"

using namespace laneway::test;

class PauseTest : public ControlFixture
{
    Q_OBJECT

    [[nodiscard]] QString pathOf(const QString &scope) const
    {
        if (scope == "queue")
            return queuePath();
        if (scope == "partition")
            return queuePath() + "/partitions/p";
        return scope == "group" ? groupPath("g") : cursorPath("g", "p");
    }

    /// Everything that a group is given, sorted.
    [[nodiscard]] QString drained(const QString &group) const
    {
        QStringList ids = b.drain(queue, as(group)).split(' ');
        ids.sort();
        return ids.join(' ');
    }

    static void addScopes()
    {
        QTest::addColumn<QString>("scope");
        QTest::addColumn<QString>("forThatGroup");
        QTest::addColumn<QString>("forAnother");
        QTest::newRow("a queue") << "queue"
                                 << ""
                                 << "";
        QTest::newRow("a partition") << "partition"
                                     << "z"
                                     << "z";
        QTest::newRow("a group") << "group"
                                 << ""
                                 << "x y z";
        QTest::newRow("one group's partition") << "cursor"
                                               << "z"
                                               << "x y z";
    }

private slots:
    void aPauseStopsItsScopeOnlyAndLastsUntilResumed_data() { addScopes(); }

    void aPauseStopsItsScopeOnlyAndLastsUntilResumed()
    {
        QFETCH(QString, scope);
        QVERIFY(isQuiet(as("g")) && isQuiet(as("h")));
        a.push(queue, "p", "x");
        VERIFY_FIELDS(order(pathOf(scope) + "/pause"), {"paused", true}, {"queue", queue});
        QCOMPARE(b.push(queue, "p", "y").each("status"), "queued");
        a.push(queue, "other", "z");
        QTEST(drained("g"), "forThatGroup");
        QTEST(drained("h"), "forAnother");

        QVERIFY(restartBoth());
        order(pathOf(scope) + "/pause");
        QVERIFY(isQuiet(as("g")));
        QVERIFY(b.popPartition(queue, "p", as("g")).isEmpty());
        QVERIFY(b.discover(as("g", "namespace=" + queue)).isEmpty());

        HttpConnection waiting = b.park("pop/queue/" + queue + "/partition/p?" + as("g"));
        VERIFY_FIELDS(order(pathOf(scope) + "/resume"), {"paused", false});
        QCOMPARE(toPopped(waiting.receive()).ids(), "x y");
    }

    void aLeaseOutlastsAPause_data() { addScopes(); }

    void aLeaseOutlastsAPause()
    {
        QFETCH(QString, scope);
        a.push(queue, "p", "x y");
        const Popped popped = b.pop(queue, as("g", "batch=1"));
        order(pathOf(scope) + "/pause");
        HttpConnection waiting = b.park(popPath(as("g")));
        VERIFY_FIELDS(b.extend(popped.leaseId(), 90), {"renewed", 1});
        VERIFY_FIELDS(b.ack(popped.ackItem("x")), {"success", true}, {"noop", false});
        QVERIFY(!waiting.answersWithin(200ms));

        order(pathOf(scope) + "/resume");
        QCOMPARE(toPopped(waiting.receive()).ids(), "y");
    }

    void pausesAreIndependentAndOutlastAConfigureAndASeek()
    {
        const QStringList scopes{"queue", "partition", "group", "cursor"};
        QVERIFY(isQuiet(as("g")));
        a.push(queue, "p", "x");
        for (const QString &scope : scopes)
            order(pathOf(scope) + "/pause");
        a.configure(queue, object({{"retryLimit", 1}}));
        a.postJson(groupPath("g") + "/seek", object({{"timestamp", "1970-01-01"}}));

        const Json detail = b.getJson(queuePath());
        VERIFY_FIELDS(detail, {"paused", true}, {"options", object({{"retryLimit", 1}})});
        QCOMPARE(detail["partitions"].each("paused"), "true");
        QCOMPARE(b.getJson("resources/queues")["queues"].find("name", queue)["paused"], true);
        QCOMPARE(b.getJson("consumer-groups").find("queue", queue)["paused"], true);
        const Json group = b.getJson("consumer-groups/g")[queue];
        QCOMPARE(group["paused"], true);
        QCOMPARE(group["partitions"].each("paused"), "true");
        VERIFY_FIELDS(settings("g"), {"paused", true}, {"queuePaused", true},
                      {"pausedPartitions", array({"p"})}, {"pausedPartitionCount", 1});

        for (const QString &scope : scopes) {
            QVERIFY2(isQuiet(as("g")), qPrintable(scope));
            order(pathOf(scope) + "/resume");
        }
        QCOMPARE(b.pop(queue, as("g")).ids(), "x");
    }

    void pausingBeforeTheFirstPopLeavesTheStartToIt()
    {
        a.push(queue, "p", "old");
        for (const char *group : {"all", "new"})
            VERIFY_FIELDS(order(groupPath(group) + "/pause"), {"subscribed", false});
        order(cursorPath(queueModeGroup, "p") + "/pause");
        QVERIFY(isQuiet(as("all")) && isQuiet("consumerGroup=new") && isQuiet({}));

        a.push(queue, "p", "x");
        order(groupPath("all") + "/resume");
        order(groupPath("new") + "/resume");
        order(cursorPath(queueModeGroup, "p") + "/resume");
        QCOMPARE(b.drain(queue, "consumerGroup=all"), "old x");
        QCOMPARE(b.drain(queue, as("new")), "x");
        QCOMPARE(b.drain(queue), "old x");
    }

    void aGroupResumesAtADepth()
    {
        a.push(queue, "p", "done");
        QCOMPARE(a.drain(queue, as("g")), "done");
        a.postJson(groupPath("g") + "/pause", object({{"resumeAtDepth", 3}}));
        a.push(queue, "p", "x");
        a.push(queue, "other", "y");
        QVERIFY(restartBoth());
        HttpConnection waiting = b.park(popPath(as("g", "partitions=0")));
        QVERIFY(!waiting.answersWithin(1500ms));

        a.push(queue, "p", "z");
        QCOMPARE(toPopped(waiting.receive()).messages().size(), 3);
        VERIFY_FIELDS(settings("g"), {"paused", false}, {"resumeAtDepth", nullptr});
    }

    void aDepthIsCountedOverMorePartitionsThanOneStepReads()
    {
        constexpr int partitions = 2500;
        QVERIFY(isQuiet(as("g")) && isQuiet(as("h")));
        a.postJson(groupPath("g") + "/pause", object({{"resumeAtDepth", partitions + 1}}));
        a.postJson(groupPath("h") + "/pause", object({{"resumeAtDepth", partitions}}));
        std::vector<Json> items;
        items.reserve(partitions);
        for (int i = 0; i < partitions; ++i)
            items.push_back(pushItem(queue, "p " + QString::number(i), "x"));
        a.push(items);
        QVERIFY(eventually([&] { return settings("h")["paused"] == false; }));
        QCOMPARE(settings("g")["paused"], true);
        order(groupPath("g") + "/resume");
    }

    void aGroupResumesAtATime()
    {
        a.push(queue, "p", "x");
        const QString time = timeIn(1500ms);
        const Json triggers = object({{"resumeAt", time}, {"resumeAtDepth", 50}});
        QCOMPARE(a.postJson(groupPath("g") + "/pause", triggers).mismatch(triggers), "");
        QCOMPARE(await(as("g")).ids(), "x");
        QVERIFY(secondsUntil(time) <= 0);
        VERIFY_FIELDS(settings("g"), {"paused", false}, {"resumeAt", nullptr},
                      {"resumeAtDepth", nullptr});
    }

    void onlyNamedSettingsChange()
    {
        a.push(queue, "p", "x");
        const Json all = object({{"paused", true},
                                 {"resumeAt", "2999-01-01T00:00:00.000Z"},
                                 {"resumeAtDepth", 50},
                                 {"maxLeases", 2},
                                 {"filter", object({{"partition", "p*"}})}});
        change("g", all);
        QCOMPARE(change("g", object()).mismatch(all), "");
        QCOMPARE(
            change("g", object({{"resumeAt", nullptr}})).mismatch(all.with("resumeAt", nullptr)),
            "");
        VERIFY_FIELDS(order(groupPath("g") + "/pause"), {"resumeAtDepth", nullptr});

        change("g", all);
        VERIFY_FIELDS(change("g", object({{"paused", nullptr}, {"filter", nullptr}})),
                      {"paused", false}, {"resumeAt", nullptr}, {"resumeAtDepth", nullptr},
                      {"maxLeases", 2}, {"filter", nullptr});
    }

    void settingsGoWithTheGroupsMetadata()
    {
        const Json chosen =
            object({{"paused", true}, {"maxLeases", 2}, {"filter", object({{"partition", "p*"}})}});
        QVERIFY(isQuiet(as("g")));
        change("g", chosen);
        VERIFY_STATUS(a.remove(groupPath("g") + "?deleteMetadata=false"), 200);
        QCOMPARE(settings("g").mismatch(chosen), "");
        VERIFY_STATUS(a.remove(groupPath("g")), 200);
        a.push(queue, "other", "x");
        QCOMPARE(b.drain(queue, as("g")), "x");
    }
};

LANEWAY_SUITE(PauseTest)
#include "tst_pause.moc"
