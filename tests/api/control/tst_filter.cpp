#include "controlfixture.h"

using namespace laneway::test;

class FilterTest : public ControlFixture
{
    Q_OBJECT

    static Json onRegion(const Json &test)
    {
        return object({{"headers", object({{"region", test}})}});
    }

    static QString filtered(const QString &group, const Json &filter)
    {
        return as(group, "filter=" + encoded(filter.dump()));
    }

    /// Pushes a message for each region, which is also its id.
    void pushRegions(const QString &regions) const
    {
        std::vector<Json> items;
        for (const QString &region : regions.split(' '))
            items.push_back(
                pushItem(queue, "p", region).with("headers", object({{"region", region}})));
        a.push(items);
    }

    [[nodiscard]] Json lag(const QString &group) const
    {
        return b.getJson(queuePath() + "/depth?group=" + group)["pending"];
    }

private slots:
    void headers_data()
    {
        QTest::addColumn<QByteArray>("tests");
        QTest::addColumn<QString>("expected");
        const auto row = [](const char *name, const QByteArray &tests, const QString &expected) {
            QTest::newRow(name) << tests << expected;
        };
        row("a string is equality", R"({"region":"eu"})", "eu gold");
        row("equals", R"({"region":{"equals":"us"}})", "us");
        row("prefix", R"({"region":{"prefix":"eu"}})", "eu eu-west gold");
        row("an empty prefix needs the header", R"({"region":{"prefix":""}})",
            "eu us eu-west EU gold");
        row("oneOf", R"({"region":{"oneOf":["us","EU"]}})", "us EU");
        row("all tests must pass", R"({"region":"eu","tier":"gold"})", "gold");
        row("none matches", R"({"region":"mars"})", "");
    }

    void headers()
    {
        QFETCH(QByteArray, tests);
        a.push(queue, "p", "bare");
        pushRegions("eu us eu-west EU");
        pushWith("p", "gold", object({{"headers", object({{"tier", "gold"}, {"region", "eu"}})}}));
        change("g", object({{"filter", object({{"headers", Json::parse(tests)}})}}));
        QTEST(b.drain(queue, as("g")), "expected");
        QCOMPARE(b.drain(queue, as("h")), "bare eu us eu-west EU gold");

        // What the settings show is a filter that can be sent back.
        QTEST(a.drain(queue, filtered("copy", settings("g")["filter"])), "expected");
    }

    void partitions_data()
    {
        QTest::addColumn<QString>("pattern");
        QTest::addColumn<QString>("expected");
        QTest::newRow("a star is any run") << "eu-*"
                                           << "eu- eu-1 eu-22";
        QTest::newRow("a question mark is one character") << "eu-?"
                                                          << "eu-1";
        QTest::newRow("the whole name must match") << "eu"
                                                   << "";
        QTest::newRow("an underscore is itself") << "eu_1"
                                                 << "eu_1";
        QTest::newRow("a percent sign is itself") << "eu%"
                                                  << "eu%";
        QTest::newRow("a backslash escapes") << "*\\\\"
                                             << "eu\\";
    }

    void partitions()
    {
        QFETCH(QString, pattern);
        for (const char *name : {"eu-", "eu-1", "eu-22", "eu_1", "eu%", "eu\\", "us-1"})
            a.push(queue, name, name);
        QStringList ids =
            b.drain(queue, filtered("g", object({{"partition", pattern}}))).split(' ');
        ids.sort();
        QTEST(ids.join(' '), "expected");
        QVERIFY(a.popPartition(queue, "us-1", as("g")).isEmpty());
    }

    void onlyThePopThatSubscribesSetsIt()
    {
        QVERIFY(isQuiet(filtered("g", onRegion("eu"))) && isQuiet(as("h")));
        QVERIFY(restartBoth());
        pushRegions("us eu");
        QCOMPARE(b.drain(queue, filtered("g", onRegion("us"))), "eu");
        QCOMPARE(b.drain(queue, filtered("h", onRegion("us"))), "us eu");
    }

    void acksAndRetriesWorkBetweenMisses()
    {
        pushRegions("us1 eu1 us2 eu2 us3");
        change("g", object({{"filter", onRegion(object({{"prefix", "eu"}}))}}));
        QStringList seen;
        for (Popped popped = b.pop(queue, as("g", "batch=1")); !popped.isEmpty();
             popped = b.pop(queue, as("g", "batch=1"))) {
            seen << popped.ids();
            const bool isFirst = popped.messages()[0]["deliveryAttempt"] == 1;
            VERIFY_FIELDS(reject(popped, isFirst ? "failed" : "completed"), {"success", true});
        }
        QCOMPARE(seen.join(' '), "eu1 eu1 eu2 eu2");
        QCOMPARE(lag("g"), 0);
    }

    void passingAMissRefundsNoRetry()
    {
        a.configure(queue, object({{"retryLimit", 1}}));
        pushRegions("eu1 us eu2");
        change("g", object({{"filter", onRegion(object({{"prefix", "eu"}}))}}));
        const Popped popped = b.pop(queue, as("g"));
        QCOMPARE(popped.ids(), "eu1 eu2");
        a.ackBatch(array({popped.ackItem("eu1"), popped.ackItem("eu2", "failed")}));
        VERIFY_FIELDS(reject(b.pop(queue, as("g")), "failed"), {"transactionId", "eu2"},
                      {"dlq", true});
    }

    void aHoldStandsAtTheFailedMessageAndNotAtAMiss()
    {
        a.configure(queue, object({{"onExhausted", "hold"}, {"retryLimit", 0}}));
        pushRegions("eu1 us eu2");
        change("g", object({{"filter", onRegion(object({{"prefix", "eu"}}))}}));
        const Popped popped = b.pop(queue, as("g"));
        a.ackBatch(array({popped.ackItem("eu1"), popped.ackItem("eu2", "failed")}));
        VERIFY_FIELDS(settings("g")["held"][0], {"offset", 2}, {"attempts", 1});
    }

    void aWaitingPopSleepsThroughMisses()
    {
        HttpConnection waiting = b.park(popPath(filtered("g", onRegion("eu"))));
        pushRegions(numberedIds("us", 2500));
        QVERIFY(!waiting.answersWithin(200ms));
        pushRegions("eu");
        QCOMPARE(toPopped(waiting.receive()).ids(), "eu");
    }

    void missesArePassedOverWithNoConsumer()
    {
        QVERIFY(isQuiet(filtered("g", onRegion("eu"))));
        QVERIFY(isQuiet(filtered("h", object({{"partition", "eu-*"}}))));
        pushRegions("us1 us2 eu");
        QVERIFY(eventually([&] { return lag("g") == 1 && lag("h") == 0; }));
        QCOMPARE(settings("g")["expired"], 0);
        QCOMPARE(b.deadLetters(queue).size(), 0);
    }

    void aChangeAppliesToWhatIsStillAhead()
    {
        pushRegions("eu1 eu2 us1 eu3 us2");
        change("g", object({{"filter", onRegion(object({{"prefix", "eu"}}))}}));
        QCOMPARE(b.pop(queue, as("g", "batch=1&autoAck=true")).ids(), "eu1");
        change("g", object({{"filter", onRegion(object({{"oneOf", array({"us1", "eu3"})}}))}}));
        QCOMPARE(b.pop(queue, as("g", "batch=1&autoAck=true")).ids(), "us1");
        change("g", object({{"filter", nullptr}}));
        QCOMPARE(b.drain(queue, as("g")), "eu3 us2");
    }
};

LANEWAY_SUITE(FilterTest)
#include "tst_filter.moc"
