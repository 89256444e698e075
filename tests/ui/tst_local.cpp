// The broker inside the console.

#include "desktop/cells/cells.h"
#include "desktop/cells/localbroker.h"
#include "localcell/localcell.h"
#include "server/containers.h"
#include "support/curl.h"
#include "ui/consolefixture.h"

#include <QNetworkInterface>
#include <QQuickWindow>
#include <QScopeGuard>
#include <QSettings>
#include <QTcpServer>

using namespace laneway;
using namespace laneway::test;

namespace {

struct LocalClient : ApiClient {
    explicit LocalClient(int port) { setPort(port); }
};

int freePort()
{
    QTcpServer server;
    server.listen(QHostAddress::LocalHost);
    return server.serverPort();
}

} // namespace

class LocalTest : public ConsoleFixture
{
    Q_OBJECT

    LocalBroker &local() { return ui->console().localBroker(); }
    int port() { return QUrl(local().url()).port(); }
    LocalClient client() { return LocalClient(port()); }

    /// Does what the program does without --connect.
    bool launch(std::vector<std::string> arguments = {"--port=0"}, const QString &place = "/local")
    {
        arguments.push_back("--data-dir=" + m_directory.path("data").toStdString());
        if (!local().configure(arguments))
            return false;
        ui->console().cells().resume();
        return ui->show(place);
    }

    bool serves(Caller caller = Caller::current())
    {
        return ui->until([&] { return local().state() == LocalBroker::State::Running; }, caller)
               && ui->sees("cellCard > Connected", caller);
    }

    /// The real program, with settings of its own.
    void run(QProcess &program, const QStringList &arguments)
    {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.remove("DATABASE_URL");
        environment.insert("XDG_CONFIG_HOME", m_directory.path(queue));
        program.setProcessEnvironment(environment);
        program.setProcessChannelMode(QProcess::MergedChannels);
        program.start(LANEWAY_PATH, arguments);
    }

    ScratchDirectory m_directory;

private slots:
    void theFirstStartAsksNothingAndItsCurlLineWorks()
    {
        QVERIFY(launch());
        QVERIFY(ui->sees("progress"));
        QVERIFY(serves());
        QCOMPARE(ui->read("address", "text").toString(), local().url());
        QCOMPARE(ui->clicks, 0);

        QVERIFY(ui->click("curl > Copy"));
        QCOMPARE(QProcess::execute("sh", {"-c", ui->clipboard() + " --noproxy '*' -o /dev/null"}),
                 0);
        QCOMPARE(client().pop("hello").messages().size(), 1);
        QVERIFY(ui->sees("log > ~Listening on " + local().url()));
        QVERIFY(ui->click("log > PostgreSQL"));
        QVERIFY(ui->sees("log > ~ready to accept connections"));
    }

    void stoppingKeepsTheDataAndResettingDeletesIt()
    {
        QVERIFY(launch() && serves());
        client().push(queue, "p", "a b");
        QVERIFY(!LocalCell::erase(m_directory.path("data")));
        QVERIFY(ui->click("Stop") && ui->sees("verdict > Stopped."));
        QCOMPARE(client().get("/health").status, 0);
        ui->go("/queues");
        QVERIFY(ui->sees("The local broker is stopped") && ui->click("Start it") && serves());
        QCOMPARE(client().pop(queue, "batch=1&autoAck=true").ids(), "a");

        ui->go("/local");
        QVERIFY(ui->click("Reset data…"));
        QVERIFY(!ui->read("Delete the data", "enabled").toBool());
        QVERIFY(ui->fill("confirmName", "local") && ui->click("Delete the data") && serves());
        QCOMPARE(client().get("ops/queue?queue=" + queue).status, 404);
    }

    void theDemoStartsByButtonAndIsNoClient()
    {
        QVERIFY(launch() && serves() && ui->click("Start demo traffic"));
        QVERIFY(
            ui->until([&] { return client().get("ops/queue?queue=demo.orders").status == 200; }));
        QVERIFY(ui->sees("Stop demo traffic"));
        QVERIFY(ui->until([&] { return local().clients() == 0; }));
        QVERIFY(ui->console().window()->close());
    }

    void aNewPortIsUsedAndRemembered()
    {
        QVERIFY(launch() && serves() && ui->click("Settings…"));
        QVERIFY(ui->fill("port", "70000") && ui->click("applySettings"));
        QVERIFY(ui->sees("~The port must be from 1 to 65535"));
        const int wanted = freePort();
        QVERIFY(ui->fill("port", QString::number(wanted)) && ui->click("applySettings")
                && serves());
        QCOMPARE(port(), wanted);

        restartConsole();
        QVERIFY(launch({}) && serves());
        QCOMPARE(port(), wanted);
        VERIFY_STATUS(client().get("/health"), 200);
    }

    void aTakenPortOffersItsBrokerOrAnotherPort()
    {
        broker.push(queue, "p", "a");
        QVERIFY(launch({"--port=" + std::to_string(broker.port())}, "/overview"));
        QVERIFY(ui->sees(QString("Port %1 is taken").arg(broker.port())));
        QVERIFY(ui->click("Connect to it") && ui->sees("figure:Lag"));
        ui->go("/queues");
        QVERIFY(ui->sees("page > " + queue));

        ui->go("/local");
        QVERIFY(ui->click("Use another port") && ui->click("Switch to this broker") && serves());
        QVERIFY(port() != broker.port());
        QCOMPARE(local().options()["port"].toInt(), port());
    }

    void aStartThatFailsRemembersNoPort()
    {
        const auto held = LocalCell::start(m_directory.path("data"));
        QVERIFY(held && launch({"--port=" + std::to_string(broker.port())}));
        QVERIFY(ui->click("Use another port") && ui->sees("~Another broker is using the data"));
        QVERIFY(!QSettings().contains("console/local/port"));
    }

    void usesTheDevelopersPostgresAndKeepsItsPasswordOutOfFiles()
    {
        broker.push(queue, "p", "theirs");
        QVERIFY(launch() && serves() && ui->click("Settings…") && ui->click("My own PostgreSQL"));
        QVERIFY(ui->fill("databaseUrl", "host=x password=hunter2") && ui->click("applySettings"));
        QVERIFY(ui->sees("Put the password in its own field."));

        const QString socket = database.sql("SHOW unix_socket_directories").remove('"');
        const QString url = QString("postgres://laneway:hunter2@/postgres?port=%1&host=%2")
                                .arg(database.sql("SHOW port"), encoded(socket));
        QVERIFY(ui->fill("databaseUrl", url) && ui->click("applySettings") && serves());
        QCOMPARE(client().pop(queue).ids(), "theirs");
        QVERIFY(!ui->read("Reset data…", "enabled").toBool());
        QVERIFY(ui->sees("~the password is kept only until you quit"));
        const QSettings settings;
        QVERIFY(settings.value("console/local/database").toString().contains("laneway@"));
        for (const QString &key : settings.allKeys())
            QVERIFY(!settings.value(key).toString().contains("hunter2"));
        QVERIFY(!local().log().join('\n').contains("hunter2"));
    }

    void aDatabaseThatRefusesIsReported()
    {
        const QString missing = database.connectionString() + " dbname=missing";
        QVERIFY(launch({"--port=0", "--database-url=" + missing.toStdString()}));
        QVERIFY(ui->sees("The local broker could not start"));
        QVERIFY(ui->sees("localProblem > ~missing"));
    }

    void containersAreLetInOnlyWhenAskedFor()
    {
        const auto statusFor = [this](const QString &host) {
            return curl(port(), "/health", {"-H", "Host: " + host, "-o/dev/null", "-w%{http_code}"})
                .output;
        };
        QVERIFY(launch() && serves());
        QCOMPARE(statusFor("host.docker.internal"), "403");
        QVERIFY(ui->click("Settings…") && ui->click("Also containers on this machine"));
        QVERIFY(ui->click("applySettings") && serves());
        QVERIFY(ui->sees(QString("http://host.docker.internal:%1").arg(port())));
        QCOMPARE(statusFor("host.docker.internal"), "200");
        QCOMPARE(statusFor("rebound.example"), "403");
    }

    void onlyContainerNetworksCountAsLocal()
    {
        for (const char *name : {"docker0", "br-0123456789ab", "podman1", "lxdbr0"})
            QVERIFY2(isContainerBridge(name), name);
        for (const char *name : {"eth0", "br0", "br-lan", "wlan0", "docker0.lan"})
            QVERIFY2(!isContainerBridge(name), name);

        HttpOptions options;
        admitLocalContainers(options);
        for (const QHostAddress &own : QNetworkInterface::allAddresses()) {
            if (own.protocol() == QAbstractSocket::IPv4Protocol)
                QVERIFY(options.isLocalPeer(own.toString().toStdString()));
        }
        QVERIFY(!options.isLocalPeer("203.0.113.77"));
    }

    void closingOnAClientAsksFirst()
    {
        QVERIFY(launch() && serves());
        QProcess worker;
        const auto end = qScopeGuard([&worker] {
            worker.kill();
            worker.waitForFinished();
        });
        // After its first reply it waits for another on the same connection.
        const QString pop = local().url() + "/api/v1/pop/queue/" + queue + "?wait=true";
        worker.start("curl", {"--silent", "--no-buffer", "--noproxy", "*", pop, pop});
        QVERIFY(ui->sees("verdict > ~1 client is connected"));
        QQuickWindow &window = *ui->console().window();
        QVERIFY(!window.close());
        QVERIFY(ui->sees("1 client is connected to the local broker") && ui->click("Cancel"));
        QVERIFY(ui->loses("Keep serving") && window.isVisible());

        QVERIFY(!window.close() && ui->click("Keep serving"));
        QVERIFY(ui->until(
            [&] { return !window.isVisible() || window.visibility() == QWindow::Minimized; }));
        client().push(queue, "p", "a");
        QVERIFY(worker.waitForReadyRead() && worker.readAll().contains("transactionId"));

        window.showNormal();
        QVERIFY(!window.close() && ui->click("Stop and quit"));
        QVERIFY(!window.isVisible());
    }

    void theProgramRunsTheDemoAndStopsOnASignal()
    {
        const LocalClient api(freePort());
        QProcess program;
        run(program, {"--demo", "--port", QString::number(api.port()), "--data-dir",
                      m_directory.path("data")});
        QVERIFY(eventually([&] { return api.get("ops/queue?queue=demo.orders").status == 200; }));
        const HttpConnection worker = api.begin("GET", "pop/queue/" + queue + "?wait=true");
        program.terminate();
        QVERIFY(program.waitForFinished());
        QVERIFY2(program.exitStatus() == QProcess::NormalExit && program.exitCode() == 0,
                 program.readAll().constData());
        QVERIFY(!QFile::exists(m_directory.path("data/postgres/postmaster.pid")));
    }

    void connectStartsNoBroker()
    {
        QTcpServer remote;
        QVERIFY(remote.listen(QHostAddress::LocalHost));
        QProcess program;
        run(program, {"--connect", QString("http://127.0.0.1:%1").arg(remote.serverPort()),
                      "--port=0", "--data-dir", m_directory.path("unused")});
        QVERIFY(remote.waitForNewConnection(20'000));
        program.terminate();
        QVERIFY(program.waitForFinished());
        QCOMPARE(program.exitCode(), 0);
        QVERIFY(!QFile::exists(m_directory.path("unused")));

        run(program, {"--port", "many"});
        QVERIFY(program.waitForFinished());
        QCOMPARE(program.exitCode(), 1);
        QVERIFY(program.readAll().contains("--port must be"));
    }
};

LANEWAY_SUITE(LocalTest)
#include "tst_local.moc"
