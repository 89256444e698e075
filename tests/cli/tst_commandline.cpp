#include "fakeserver.h"
#include "lanectl.h"
#include "support/json.h"
#include "support/testmain.h"

#include <QTest>

using namespace laneway::test;

namespace {

/// Accepts every message and delivers none.
FakeServer::Answer forgetfulBroker(const QByteArray &request)
{
    if (request.startsWith("POST /api/v1/push"))
        return FakeServer::reply(201, R"([{"status":"queued"}])");
    return request.startsWith("GET") ? FakeServer::reply(204, "") : FakeServer::reply(200, "{}");
}

bool endsByDeletingItsQueue(const FakeServer &server)
{
    const QByteArray configure = server.requests.first();
    const QString queue = Json::parse(configure.mid(configure.indexOf('{')))["queue"].text();
    return server.requests.last().startsWith("DELETE /api/v1/resources/queues/" + queue.toUtf8()
                                             + " HTTP");
}

} // namespace

class CommandLineTest : public QObject
{
    Q_OBJECT

private slots:
    void printsVersionAndHelp()
    {
        Lanectl piped("version", {});
        QCOMPARE(piped.finish(), 0);
        QCOMPARE(Json::parse(piped.output)["version"], LANEWAY_VERSION);

        Lanectl table("version -o table", {});
        QCOMPARE(table.finish(), 0);
        QCOMPARE(table.output, "lanectl " LANEWAY_VERSION "\n");

        for (const char *arguments : {"--help", "bench --help"}) {
            Lanectl help(arguments, {});
            QCOMPARE(help.finish(), 0);
            QVERIFY(help.output.contains("Examples:\n  lanectl "));
        }
    }

    void refusesBadUsage_data()
    {
        QTest::addColumn<QString>("arguments");
        QTest::addColumn<QString>("cause");

        QTest::newRow("no command") << ""
                                    << "Subcommands";
        QTest::newRow("unknown command") << "benhc"
                                         << "benhc";
        QTest::newRow("unknown option") << "bench --fast"
                                        << "--fast";
        QTest::newRow("unknown shape") << "bench wide"
                                       << "dense, sparse or paced";
        QTest::newRow("unknown format") << "bench -o xml"
                                        << "xml";
        QTest::newRow("not a number") << "bench --consumers many"
                                      << "--consumers";
        QTest::newRow("no consumers") << "bench --consumers 0"
                                      << "--consumers must be from 1";
        QTest::newRow("no time") << "bench --seconds 0"
                                 << "--seconds must be";
        QTest::newRow("time is not a number") << "bench --warm-up nan"
                                              << "--warm-up must be";
        QTest::newRow("shared partitions") << "bench --partitions 2"
                                           << "--producers (8)";
        QTest::newRow("push cannot fit") << "bench --backlog 99"
                                         << "--push-batch (100)";
        QTest::newRow("no such process") << "bench --broker-pid 99999999"
                                         << "no process 99999999";
        QTest::newRow("address without a scheme") << "--server broker bench"
                                                  << "http[s]://host";
    }

    void refusesBadUsage()
    {
        QFETCH(QString, arguments);
        QFETCH(QString, cause);
        const ClosedPort port;
        Lanectl run(arguments, {"LANEWAY_SERVER=" + port.url()});
        QCOMPARE(run.finish(), 1);
        QVERIFY2(run.errors.contains(cause.toUtf8()), run.errors);
        QCOMPARE(run.output, "");
    }

    void namesAnUnreachableServer_data()
    {
        QTest::addColumn<QString>("arguments");
        QTest::addColumn<QString>("environment");

        QTest::newRow("flag first") << "bench --server %1/chosen"
                                    << "LANEWAY_SERVER=%1/other";
        QTest::newRow("then LANEWAY_") << "bench"
                                       << "LANEWAY_SERVER=%1/chosen QUEEN_SERVER=%1/other";
        QTest::newRow("then QUEEN_") << "bench"
                                     << "QUEEN_SERVER=%1/chosen";
    }

    void namesAnUnreachableServer()
    {
        QFETCH(QString, arguments);
        QFETCH(QString, environment);
        const ClosedPort port;
        Lanectl run(arguments.replace("%1", port.url()), environment.arg(port.url()).split(' '));
        QCOMPARE(run.finish(), 2);
        QCOMPARE(run.errors,
                 "lanectl: cannot talk to " + port.url() + "/chosen: Connection refused\n");
    }

    void refusedTokenExitsWith3()
    {
        FakeServer server(
            [](auto) { return FakeServer::reply(401, R"({"error":"Token has expired"})"); });
        Lanectl run("bench", {"LANEWAY_SERVER=" + server.url(), "QUEEN_TOKEN=secret"});
        QCOMPARE(run.finish(), 3);
        QCOMPARE(run.errors,
                 "lanectl: creating the queue failed with status 401: Token has expired\n");
        QVERIFY(server.requests.first().contains("Bearer secret\r\n"));
    }

    void lossFailsTheRun()
    {
        FakeServer server(forgetfulBroker);
        Lanectl run("bench sparse --producers 1 --consumers 1 --backlog 1 --warm-up 0 "
                    "--seconds 0.1 --drain-timeout 0.1",
                    {"LANEWAY_SERVER=" + server.url()});
        QCOMPARE(run.finish(), 2);
        QVERIFY2(run.errors.contains("verification failed: 1 lost"), run.errors);
        const Json report = Json::parse(run.output);
        VERIFY_FIELDS(report["verification"], {"passed", false}, {"lost", 1});
        VERIFY_FIELDS(report["cpuMicrosecondsPerMessage"], {"database", nullptr});
        QVERIFY(endsByDeletingItsQueue(server));
    }

    void reportsEvenIfTheQueueCannotBeDeleted()
    {
        FakeServer server([](const QByteArray &request) {
            return request.startsWith("DELETE") ? FakeServer::reply(403, "Admins only")
                                                : forgetfulBroker(request);
        });
        Lanectl run("bench paced --consumers 1 --warm-up 0 --seconds 0.1 --drain-timeout 0.1",
                    {"LANEWAY_SERVER=" + server.url()});
        QCOMPARE(run.finish(), 2);
        QVERIFY2(run.errors.contains("is left: deleting it failed with status 403"), run.errors);
        QCOMPARE(Json::parse(run.output)["shape"]["name"], "paced");
    }

    void interruptionDeletesTheQueue()
    {
        FakeServer server(forgetfulBroker);
        Lanectl run("bench paced --consumers 1 --seconds 50", {"LANEWAY_SERVER=" + server.url()});
        QTRY_VERIFY_WITH_TIMEOUT(server.requests.size() > 1, 20'000);
        run.interrupt();
        QCOMPARE(run.finish(), 130);
        QVERIFY(endsByDeletingItsQueue(server));
    }
};

LANEWAY_SUITE(CommandLineTest)
#include "tst_commandline.moc"
