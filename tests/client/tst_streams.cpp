#include "clientfixture.h"

#include <QProcess>

#include <random>

using namespace laneway::test;

namespace {

lw::Json asString(const lw::Json &soFar, const lw::Record &record)
{
    return lw::Json(soFar.asString() + record.value.text() + ';');
}

lw::Json itself(const lw::Record &record)
{
    return record.value;
}

/// What stream_worker must emit for these messages, sorted.
QStringList recomputed(const std::vector<lw::Message> &messages)
{
    using Place = std::tuple<QString, QString, QString, qint64>;
    std::map<Place, QString> windows;
    std::map<std::pair<QString, QString>, std::pair<qint64, qint64>> sessions;
    for (const lw::Message &message : messages) {
        const QString partition = message.partition.c_str();
        const QString key = message.payload["key"].asString().c_str();
        const qint64 at = message.payload["at"].asInteger();
        const auto join = [&](const char *kind, qint64 start) {
            windows[{kind, partition, key, start}] += (message.payload["n"].text() + ';').c_str();
        };
        join("sliding", at / 50 * 50);
        join("sliding", (at / 50 * 50) - 50);
        join("tumbling", message.createdAt.time_since_epoch().count() / 10 * 10);
        auto &[start, last] = sessions[{partition, key}];
        start = at > last + 25 ? at : start;
        last = std::max(last, at);
        join("session", start);
    }
    QStringList results;
    for (const auto &[place, numbers] : windows) {
        const auto &[kind, partition, key, start] = place;
        results.append(array({kind, partition, key, start, numbers}).dump());
    }
    results.sort();
    return results;
}

} // namespace

class ClientStreamsTest : public ClientFixture
{
    Q_OBJECT

    [[nodiscard]] lw::Stream source() const { return lw::Stream::from(name()); }
    [[nodiscard]] std::string sink() const { return name() + ".out"; }
    [[nodiscard]] lw::StreamOptions options(Notes &errors) const
    {
        return {.name = name(), .wait = 100ms, .onError = errors.handler()};
    }

    /// Takes from the sink until that many have come.
    [[nodiscard]] QString output(int count) const
    {
        QStringList all;
        (void)eventually([&] { return (all += takeAll(sink())).size() >= count; });
        return all.join(' ');
    }

    /// Their number, once that many queries have finished the source; until then, empty.
    [[nodiscard]] QString openWindows(int queries) const
    {
        return database.sql(
            "SELECT (SELECT count(window_end) FROM laneway.stream_state"
            "        JOIN laneway.stream_queries q ON q.id = query_id WHERE source_queue = $1)"
            " FROM laneway.lag_view WHERE queue = $1 AND consumer_group LIKE 'streams.%'"
            " HAVING sum(lag) = 0 AND count(DISTINCT consumer_group) = $2",
            {queue, QString::number(queries)});
    }

    [[nodiscard]] bool isDrained(int queries) const { return openWindows(queries) == "0"; }

private slots:
    void stepsWithoutState()
    {
        pushAll("[1,2] [] [3,4.0,{\"a\":1.10}]");
        Notes errors;
        const lw::Pipeline pipeline =
            source()
                .flatMap([](const lw::Record &record) { return record.value.elements(); })
                .filter([](const lw::Record &record) { return record.value != 2; })
                .map(itself)
                .to(sink(), [](const lw::Record &record) { return record.partition + "-out"; });
        const lw::StreamRunner runner(connect(), pipeline, options(errors));
        QCOMPARE(output(4), "{\"value\":1} {\"value\":3} {\"value\":4.0} {\"a\":1.10}");
        QCOMPARE(a.popPartition(queue + ".out", "p-out", "consumerGroup=x&subscriptionMode=all")
                     .messages()
                     .size(),
                 4);
    }

    void aMessageThatBreaksAStepBecomesADeadLetter()
    {
        connect().configure(name(), lw::Json::object({{"retryLimit", 1}}));
        pushAll("1 \"x\" 2 3.5 4");
        Notes errors;
        const auto add = [](const lw::Json &sum, const lw::Record &record) {
            return sum.asInteger() + record.value.asInteger();
        };
        const lw::Pipeline pipeline =
            source()
                .map([](const lw::Record &record) { return record.value.asNumber(); })
                .sliding(20ms, 10ms, {.idleFlush = 20ms})
                .reduce(0, add)
                .to(sink());
        const lw::StreamRunner runner(connect(), pipeline, options(errors));
        QCOMPARE(output(2), "{\"value\":7} {\"value\":7}");
        QCOMPARE(a.deadLetters(queue).size(), 2);
        QVERIFY2(errors.lines().size() == 4 && errors.joined().contains("not 3.5"),
                 qPrintable(errors.joined()));
    }

    void weeksStartOnMondayAndLateRecordsAreCounted()
    {
        const auto sale = [](const char *day, const lw::Json &total) {
            return QString(lw::Json::object({{"at", day}, {"total", total}}).text().c_str());
        };
        pushAll(QStringList{sale("2027-01-04", 1), sale("2027-01-10T23:59:59Z", 4),
                            sale("2027-01-05", {}), sale("soon", 8), sale("2027-01-11", 16)}
                    .join(' '));
        Notes errors;
        Notes results;
        using lw::Measure;
        const lw::Pipeline pipeline =
            source()
                .cron(lw::Every::Week, {.eventTime = "at"})
                .aggregate({Measure::count("n"), Measure::sum("sum", "total"),
                            Measure::min("min", "total"), Measure::max("max", "none"),
                            Measure::average("avg", "total")})
                .forEach([&](const lw::Record &week) {
                    results.add(std::to_string(week.windowStart.time_since_epoch() / 1s)
                                + week.value.text());
                });
        const lw::StreamRunner runner(connect(), pipeline, options(errors));
        QVERIFY(results.await(1) && errors.await(1));
        QCOMPARE(results.joined(),
                 "1799020800{\"n\":3,\"sum\":5,\"min\":1,\"max\":null,\"avg\":2.5}");
        QVERIFY(errors.joined().contains("soon"));

        pushAll(sale("2027-01-06", 32));
        QVERIFY(eventually([&] { return runner.droppedLate() == 1; }));
    }

    void anotherRunClosesTheWindowsOfAQuietPartition()
    {
        pushAll("100 150");
        Notes errors;
        const lw::Pipeline same =
            source()
                .tumbling(200ms, {.eventTime = itself, .idleAfter = 50ms, .idleFlush = 20ms})
                .reduce(lw::Json(""), asString)
                .to(sink());
        {
            // This one's flushes never reach the broker.
            const FakeServer relay([&](const QByteArray &request) {
                return request.contains("/due") ? FakeServer::reply(503, "") : relayed(a, request);
            });
            whileServing([&] {
                const lw::StreamRunner first(lw::Client(relay.url().toStdString()), same,
                                             options(errors));
                QVERIFY(eventually([&] { return openWindows(1) == "1"; }));
            });
        }
        const lw::StreamRunner second(lw::Client(urlOf(b)), same, options(errors));
        QCOMPARE(output(1), "{\"value\":\"100;150;\"}");
        QVERIFY(isDrained(1));
    }

    void aGatePassesEachRecordOnceAndInOrder()
    {
        pushAll("[] [1,2,3] [] [4] [5,6]");
        Notes errors;
        const lw::Pipeline pipeline =
            source()
                .flatMap([](const lw::Record &record) { return record.value.elements(); })
                .keyBy([](const lw::Record &) { return "__wm__"; })
                .gate(lw::tokenBucket(2, 20))
                .map([](const lw::Record &record) { return lw::Json::array({record.value}); })
                .to(sink());
        const Stopwatch watch;
        lw::StreamOptions longLease = options(errors);
        longLease.leaseTime = 1h;
        const lw::StreamRunner runner(connect(), pipeline, longLease);
        QCOMPARE(output(6), "[1] [2] [3] [4] [5] [6]");
        QVERIFY(watch.elapsed() >= 190ms);
        QVERIFY(isDrained(1));
        QCOMPARE(errors.joined(), "");
    }

    void aCycleWhoseReplyIsLostCommitsOnce()
    {
        pushAll("[1] [2] [3] [4]");
        int cycles = 0;
        const FakeServer lossy([&](const QByteArray &request) {
            const FakeServer::Answer answer = relayed(a, request);
            const bool isLost = request.contains("/cycle") && ++cycles == 1;
            return isLost ? FakeServer::Answer{.hangsUp = true} : answer;
        });
        Notes errors;
        lw::StreamOptions brief = options(errors);
        brief.leaseTime = 1s;
        whileServing([&] {
            const lw::StreamRunner runner(lw::Client(lossy.url().toStdString()),
                                          source().gate(lw::tokenBucket(2, 20)).to(sink()), brief);
            QVERIFY(eventually([&] { return isDrained(1); }));
        });
        QCOMPARE(takeAll(sink()).join(' '), "[1] [2] [3] [4]");
    }

    void stateBelongsToOneShape()
    {
        const auto totals = [&](Milliseconds size) {
            return source()
                .filter([](const lw::Record &) { return true; })
                .tumbling(size)
                .aggregate({lw::Measure::count("count"), lw::Measure::sum("sum", "n")})
                .to("meter.totals");
        };
        const auto run = [&](const lw::Pipeline &pipeline, const std::string &version, bool reset) {
            const lw::StreamRunner runner(
                connect(), pipeline,
                {.name = name(), .version = version, .reset = reset, .workers = 0});
        };
        run(totals(30s), "", false);
        QCOMPARE(
            database.sql("SELECT config_hash FROM laneway.stream_queries WHERE name = $1", {queue}),
            "ad285d74b0b10537ff08877b71ab9bdc853ee6137f4625b860b896d3471550f4");
        thrown(Kind::Conflict, [&] { run(totals(60s), "", false); });
        thrown(Kind::Conflict, [&] { run(totals(30s), "2", false); });
        run(totals(30s), "2", true);

        thrown(Kind::Invalid, [&] { (void)source().sliding(10s, 3s); });
        thrown(Kind::Invalid, [&] { (void)source().tumbling(0s); });
        thrown(Kind::Invalid, [&] { (void)source().session(1s, {.allowedLateness = 1s}); });
    }

    void killsLeaveEachWindowEmittedOnce()
    {
        std::mt19937 random(qEnvironmentVariableIntValue("LANEWAY_TEST_SEED"));
        const lw::Client client = connect();
        for (int round = 0, number = 0; round < 6; ++round) {
            lw::Transaction sales;
            for (int index = 0; index < 36; ++index, ++number) {
                sales.push({name(), "p" + std::to_string(index % 12),
                            lw::Json::object({{"n", number},
                                              {"key", random() % 2 == 0 ? "x" : "y"},
                                              {"at", 1000 + number + (random() % 30)}})});
            }
            QCOMPARE(client.commit(sales), lw::Commit::Done);
        }
        const QStringList expected = recomputed(
            client.pop({.queue = name(), .group = "all", .batch = 999, .partitions = 99}));

        // The relay counts requests, and kills the worker just before or after passing one on.
        QProcess worker;
        unsigned countdown = 0;
        int killsAtCycles = 0;
        const FakeServer relay([&](const QByteArray &request) {
            const bool isCycle = request.contains("/cycle");
            const bool counts = countdown > 0 && (isCycle || random() % 8 == 0);
            countdown -= counts ? 1 : 0;
            const bool kills = counts && countdown == 0;
            const FakeServer::Answer answer =
                kills && random() % 2 == 0 ? FakeServer::Answer() : relayed(a, request);
            if (!kills)
                return answer;
            killsAtCycles += isCycle ? 1 : 0;
            worker.kill();
            return FakeServer::Answer();
        });
        worker.setProcessChannelMode(QProcess::ForwardedChannels);
        const auto isFinished = [&] {
            if (worker.state() == QProcess::NotRunning) {
                countdown = 1 + (random() % 24);
                worker.start(QCoreApplication::applicationDirPath() + "/stream_worker",
                             {relay.url(), queue});
            }
            QTest::qWait(100);
            return isDrained(3);
        };
        QVERIFY(eventually(isFinished, 200s));
        worker.kill();
        worker.waitForFinished();

        QStringList emitted = takeAll(sink());
        emitted.sort();
        QCOMPARE(emitted, expected);
        QVERIFY2(killsAtCycles >= 3 && expected.size() > 100, QByteArray::number(killsAtCycles));
    }
};

LANEWAY_SUITE(ClientStreamsTest)
#include "tst_streams.moc"
