#include "faults/pushload.h"
#include "support/cellfixture.h"

#include <QDir>
#include <QProcess>

#include <csignal>
#include <sys/prctl.h>
#include <unistd.h>

using namespace laneway::test;

namespace {

QString socketFolder(const TestDatabase &database)
{
    return database.connectionString().section('\'', 1, 1);
}

bool run(const QString &program, const QStringList &arguments)
{
    QProcess process;
    process.start(program, arguments);
    return (process.waitForFinished(60'000) && process.exitCode() == 0)
           || fail(program + ": " + process.errorString() + ' ' + process.readAllStandardError());
}

/// PgBouncer in front of a test database, on a second socket in that database's folder.
class Pooler
{
public:
    Pooler(const TestDatabase &database, const QString &mode)
    {
        const QString folder = socketFolder(database);
        QFile settings(folder + "/pgbouncer.ini");
        if (settings.open(QIODevice::WriteOnly)) {
            settings.write(QString("[databases]\n* = host=%1 port=5432 user=laneway\n[pgbouncer]\n"
                                   "listen_port = 6432\nunix_socket_dir = %1\nauth_type = any\n"
                                   "default_pool_size = 40\npool_mode = %2\n")
                               .arg(folder, mode)
                               .toUtf8());
            settings.close();
        }
        settings.setPermissions(QFile::ReadOwner | QFile::WriteOwner | QFile::ReadOther);
        // It refuses to run as root, and changing its user itself would undo the death signal.
        const QFileInfo owner(folder);
        m_process.setChildProcessModifier([user = owner.ownerId(), group = owner.groupId()] {
            if (::geteuid() == 0 && (::setgid(group) != 0 || ::setuid(user) != 0))
                ::_exit(1);
            ::prctl(PR_SET_PDEATHSIG, SIGKILL);
        });
        m_process.start("/usr/sbin/pgbouncer", {"--quiet", settings.fileName()});
        if (!eventually([&] { return QFile::exists(folder + "/.s.PGSQL.6432"); }))
            fail("PgBouncer did not start: " + m_process.readAllStandardError());
    }

    ~Pooler()
    {
        m_process.terminate();
        m_process.waitForFinished();
    }

private:
    QProcess m_process;
};

} // namespace

class DeploymentsTest : public CellFixture
{
    Q_OBJECT

    [[nodiscard]] QString tool(const QString &name) const
    {
        return database.sql("SELECT setting FROM pg_config WHERE name = 'BINDIR'") + '/' + name;
    }

    /// The message path, a timer, and the reports that read PostgreSQL's own statistics.
    void exercise(const BrokerProcess &broker) const
    {
        HttpConnection waiting = broker.park("pop/queue/" + queue + "?timeout=20000");
        broker.push(array({pushItem(queue, "p", "x").with("delayMs", 20)}));
        VERIFY_FIELDS(broker.ack(toPopped(waiting.receive()).ackItem("x").without("delayMs")),
                      {"success", true});
        QCOMPARE(broker.getJson("ops/cell")["database"]["up"], true);
        QVERIFY(eventually([&] { return broker.getJson("ops/summary")["messages"] == Json(1); }));
        VERIFY_STATUS(broker.get("/metrics/prometheus"), 200);
        QVERIFY2(!broker.log().contains(" warn "), qPrintable(broker.log()));
    }

private slots:
    void aRoleThatMayOnlyCreateIsEnough()
    {
        database.sql("CREATE ROLE modest LOGIN");
        database.sql("CREATE DATABASE managed");
        database.sql("REVOKE ALL ON DATABASE managed FROM PUBLIC");
        database.sql("GRANT CONNECT, CREATE ON DATABASE managed TO modest");
        BrokerProcess broker;
        QVERIFY(broker.start(
            {{"DATABASE_URL", database.connectionString() + " user=modest dbname=managed"}}));
        exercise(broker);
    }

    void logsJsonLines()
    {
        BrokerProcess broker;
        QVERIFY(broker.start(
            {{"DATABASE_URL", database.createDatabase()}, {"QUEEN_LOG_JSON", "true"}}));
        VERIFY_FIELDS(Json::parse(broker.log().section('\n', 0, 0).toUtf8()), {"level", "info"},
                      {"category", "laneway.schema"}, {"message", "Created the schema"});
    }

    void worksThroughPgBouncerInSessionMode()
    {
        const Pooler pooler(database, "session");
        BrokerProcess broker;
        QVERIFY(broker.start({{"DATABASE_URL", database.createDatabase() + " port=6432"}}));
        exercise(broker);
    }

    void transactionPoolingIsRefusedByName()
    {
        const Pooler pooler(database, "transaction");
        BrokerProcess broker;
        broker.launch({{"DATABASE_URL", database.createDatabase() + " port=6432"}});
        QVERIFY(broker.awaitExit() > 0);
        QVERIFY2(broker.log().contains("session mode"), qPrintable(broker.log()));
    }

    void aDumpRestoresWithItsCursorsAndDedup()
    {
        a.push(queue, "p", "done dead waiting");
        a.ackAll(a.pop(queue, "batch=1"));
        a.ack(a.pop(queue, "batch=1").ackItem("dead", "dlq"));
        const ScratchDirectory scratch;
        const QString copy = database.createDatabase();
        QVERIFY(run(tool("pg_dump"), {"--format=custom", "--schema=laneway", "--file",
                                      scratch.path("dump"), database.connectionString()}));
        QVERIFY(run(tool("pg_restore"),
                    {"--exit-on-error", "--no-owner", "--dbname", copy, scratch.path("dump")}));

        BrokerProcess broker;
        QVERIFY(broker.start({{"DATABASE_URL", copy}}));
        QCOMPARE(broker.push(queue, "p", "done new").each("status"), "duplicate queued");
        QCOMPARE(broker.drain(queue), "waiting new");
        QCOMPARE(broker.getJson("ops/causes?queue=" + queue)["deadLetters"], 1);
    }

    void aListOfHostsFollowsAPromotedStandby()
    {
        TestDatabase primary;
        TestDatabase standby;
        QVERIFY(primary.start() && standby.start());
        const QString data = standby.sql("SHOW data_directory");
        standby.stop();
        const QString owner = QFileInfo(data).owner();
        QVERIFY(QDir(data).removeRecursively());
        QVERIFY(
            run(tool("pg_basebackup"), {"--write-recovery-conf", "--checkpoint=fast", "--no-sync",
                                        "--pgdata", data, "--dbname", primary.connectionString()}));
        QVERIFY(run("chown", {"--recursive", owner, data}));
        QVERIFY(standby.start());
        primary.sql("ALTER SYSTEM SET synchronous_standby_names = '*'");
        primary.sql("SELECT pg_reload_conf()");
        QVERIFY(eventually(
            [&] { return primary.sql("SELECT sync_state FROM pg_stat_replication") == "sync"; }));

        BrokerProcess broker;
        QVERIFY(broker.start(
            {{"DATABASE_URL", QString("host='%1,%2' user=laneway dbname=postgres")
                                  .arg(socketFolder(standby), socketFolder(primary))}}));
        PushLoad load(queue, {&broker});
        QVERIFY(load.makesProgress());
        primary.crash();
        QCOMPARE(standby.sql("SELECT pg_promote()"), "t");
        QVERIFY(load.makesProgress());
        load.stop();
        QCOMPARE(load.brokenPromise(broker), "");
    }
};

LANEWAY_SUITE(DeploymentsTest)
#include "tst_deployments.moc"
