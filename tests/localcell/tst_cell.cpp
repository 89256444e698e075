#include "localcell/cellfixture.h"
#include "localcell/datadirectory.h"
#include "support/testmain.h"

#include <QProcess>
#include <QScopeGuard>
#include <QTest>

#include <csignal>

#include <grp.h>
#include <unistd.h>

using namespace laneway;
using namespace laneway::test;

namespace {

constexpr int patienceMs = 60'000;
constexpr const char *storeAnswer = "CREATE TABLE kept AS SELECT 42 AS answer";
constexpr const char *readAnswer = "SELECT answer FROM kept";

QString besideThisProgram(const QString &name)
{
    return QCoreApplication::applicationDirPath() + '/' + name;
}

/// A cell held by another process.
class Holder : public QProcess
{
public:
    explicit Holder(const QString &directory)
    {
        start(besideThisProgram("cellholder"), {directory});
    }
    ~Holder() override
    {
        closeWriteChannel();
        waitForFinished(patienceMs);
    }

    std::string nextLine()
    {
        while (!canReadLine() && waitForReadyRead(patienceMs)) {
        }
        return readLine().trimmed().toStdString();
    }

    void crash()
    {
        kill();
        waitForFinished();
    }
};

int postmasterOf(const QString &directory)
{
    return readFile(directory + "/postgres/postmaster.pid").split('\n').first().toInt();
}

bool killPostmaster(int processId)
{
    return processId > 0 && ::kill(processId, SIGKILL) == 0;
}

} // namespace

class CellTest : public QObject
{
    Q_OBJECT

private slots:
    void isPrivateDurableAndUnprivileged()
    {
        const Scratch scratch;
        START_CELL(cell, scratch.path("new/folders"));
        const std::string database = cell->connectionString();
        QCOMPARE(query(database, "SHOW fsync"), "on");
        QCOMPARE(query(database, "SHOW synchronous_commit"), "on");
        QCOMPARE(query(database, "SHOW listen_addresses"), "");
        QCOMPARE(query(database, "SHOW server_encoding"), "UTF8");
        QCOMPARE(query(database, "SELECT max(datcollate) FROM pg_database"), "C");
        QCOMPARE(query(database, "SHOW jit"), "off");
        QCOMPARE(query(database, "SHOW max_connections"), "100");
        QVERIFY(QFileInfo(scratch.path("new/folders/postgres")).ownerId() != 0);
    }

    void keepsDataAcrossRestarts_data()
    {
        QTest::addColumn<QString>("name");
        QTest::newRow("spaces and quotes") << R"(it's a "cell" \ $HOME é)";
        QTest::newRow("a comma") << "one,two";
        QTest::newRow("too long for a socket") << QString(150, 'x');
    }

    void keepsDataAcrossRestarts()
    {
        QFETCH(QString, name);
        const Scratch scratch;
        START_CELL(first, scratch.path(name));
        const std::string database = first->connectionString();
        QCOMPARE(query(database, storeAnswer), "");
        const QString sockets =
            readFile(scratch.path(name) + "/postgres/postmaster.pid").split('\n').value(4);
        QVERIFY(QFileInfo(sockets).isDir());
        QCOMPARE(QFile::permissions(sockets).toInt() & 0x77, 0);

        first.reset();
        QCOMPARE(postmasterOf(scratch.path(name)), 0);
        QVERIFY(sockets.startsWith(scratch.path(name)) || !QFileInfo::exists(sockets));

        START_CELL(second, scratch.path(name));
        QCOMPARE(query(second->connectionString(), readAnswer), "42");
    }

    void ignoresPostgresVariables()
    {
        const auto cleanUp = qScopeGuard(LocalCell::clearLibpqEnvironment);
        const Scratch scratch;
        qputenv("PGDATA", scratch.path("elsewhere").toLocal8Bit());
        qputenv("PGPORT", "1");
        qputenv("PGHOSTADDR", "not an address");
        qputenv("PGUSER", "stranger");
        qputenv("PGDATABASE", "absent");
        qputenv("PGOPTIONS", "-c default_transaction_read_only=on");
        qputenv("PGTARGETSESSIONATTRS", "standby");
        qputenv("PGCHANNELBINDING", "require");
        START_CELL(cell, scratch.path());
        QCOMPARE(query(cell->connectionString(), storeAnswer), "");

        qputenv("PGSERVICE", "absent");
        LocalCell::clearLibpqEnvironment();
        QCOMPARE(query(cell->connectionString(), readAnswer), "42");
    }

    void refusesSecondBroker()
    {
        const Scratch scratch;
        Holder holder(scratch.path());
        const std::string database = holder.nextLine();
        QVERIFY(refusal(scratch.path()).contains("another broker is using"));
        QCOMPARE(query(database, "SELECT 1"), "1");
    }

    void outlivesCtrlC()
    {
        const Scratch scratch;
        Holder holder(scratch.path());
        const std::string database = holder.nextLine();
        QVERIFY(holder.processId() > 0);
        QCOMPARE(killpg(pid_t(holder.processId()), SIGINT), 0);
        holder.nextLine();
        QCOMPARE(query(database, "SELECT 1"), "1");
    }

    void recoversFromKill_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<bool>("databaseKilled");
        QTest::addColumn<bool>("idReused");
        QTest::newRow("a surviving database is adopted") << "cell" << false << false;
        QTest::newRow("so is one with a socket elsewhere") << "a,b" << false << false;
        QTest::newRow("a killed database is restarted") << "a,b" << true << false;
        QTest::newRow("a reused process id misleads nobody") << "cell" << true << true;
    }

    void recoversFromKill()
    {
        QFETCH(QString, name);
        QFETCH(bool, databaseKilled);
        QFETCH(bool, idReused);
        const Scratch scratch;
        const QString directory = scratch.path(name);
        Holder holder(directory);
        QCOMPARE(query(holder.nextLine(), storeAnswer), "");
        const int original = postmasterOf(directory);
        holder.crash();
        if (databaseKilled)
            QVERIFY(killPostmaster(original));
        if (idReused) {
            const QString pidFile = directory + "/postgres/postmaster.pid";
            QByteArrayList lines = readFile(pidFile).split('\n');
            lines.first() = QByteArray::number(getpid());
            writeFile(pidFile, lines.join('\n'));
        }

        START_CELL(cell, directory);
        QCOMPARE(query(cell->connectionString(), readAnswer), "42");
        QCOMPARE(cell->databaseProcessId() != original, databaseKilled);
        cell.reset();
        QCOMPARE(postmasterOf(directory), 0);
    }

    void restartsDatabaseThatLostItsSocket()
    {
        const Scratch scratch;
        Holder holder(scratch.path());
        QCOMPARE(query(holder.nextLine(), storeAnswer), "");
        holder.crash();
        QVERIFY(QDir(scratch.path("cell/postgres.socket")).removeRecursively());
        START_CELL(cell, scratch.path());
        QCOMPARE(query(cell->connectionString(), readAnswer), "42");
    }

    void restartsDatabaseKilledUnderIt()
    {
        const Scratch scratch;
        START_CELL(cell, scratch.path(), {.restartsDatabase = true});
        const std::string database = cell->connectionString();
        QCOMPARE(query(database, storeAnswer), "");
        const int original = cell->databaseProcessId();
        QVERIFY(killPostmaster(original));
        QTRY_COMPARE_WITH_TIMEOUT(query(database, readAnswer), "42", patienceMs);
        QVERIFY(cell->databaseProcessId() != original);
    }

    void recoversFromKillDuringCreation()
    {
        const Scratch scratch;
        Holder holder(scratch.path());
        QTRY_VERIFY_WITH_TIMEOUT(QFileInfo::exists(scratch.path("cell/postgres.new/PG_VERSION"))
                                     || QFileInfo::exists(scratch.path("cell/postgres")),
                                 patienceMs);
        holder.crash();
        START_CELL(cell, scratch.path());
        QCOMPARE(query(cell->connectionString(), storeAnswer), "");
        QVERIFY(!QFileInfo::exists(scratch.path("cell/postgres.new")));
    }

    void quotesTheLogWhenDatabaseFails()
    {
        const Scratch scratch;
        QCOMPARE(refusal(scratch.path()), "");
        writeFile(scratch.path("cell/postgres/postgresql.auto.conf"), "work_mem = 'plenty'\n");
        QVERIFY(refusal(scratch.path()).contains("plenty"));
    }

    void givesUpWhenCancelled()
    {
        const Scratch scratch;
        std::stop_source source;
        source.request_stop();
        QVERIFY(refusal(scratch.path(), {.cancellation = source.get_token()}).contains("cancel"));
    }

    void saysWhatToDo_data()
    {
        QTest::addColumn<QString>("format");
        QTest::addColumn<QString>("dataVersion");
        QTest::addColumn<QString>("binaries");
        QTest::addColumn<QString>("advice");
        const QString none;
        QTest::newRow("no binaries") << none << none << "/absent"
                                     << "apt install postgresql)";
        QTest::newRow("another major version") << "1"
                                               << "99" << none << "install postgresql-99";
        QTest::newRow("damaged data") << "1"
                                      << "?" << none << "damaged";
        QTest::newRow("a later format") << "2" << none << none << "Install a newer Laneway";
        QTest::newRow("someone else's database") << none << "15" << none << "did not make";
    }

    void saysWhatToDo()
    {
        QFETCH(QString, format);
        QFETCH(QString, dataVersion);
        QFETCH(QString, binaries);
        QFETCH(QString, advice);
        const Scratch scratch;
        if (!format.isEmpty())
            writeFile(scratch.path("laneway.format"), format.toUtf8());
        if (!dataVersion.isEmpty())
            writeFile(scratch.path("postgres/PG_VERSION"), dataVersion.toUtf8());
        const QString message = refusal(scratch.path("."), {.binaryDirectory = binaries});
        QVERIFY2(message.contains(advice), qPrintable(message));
    }

    void refusesFileAsDirectory()
    {
        const Scratch scratch;
        writeFile(scratch.path(), "text");
        QVERIFY(refusal(scratch.path()).contains("cannot create the data directory"));
    }

    void defaultsToXdgExceptForRoot()
    {
        const bool root = geteuid() == 0;
        qputenv("XDG_DATA_HOME", "/data");
        QCOMPARE(LocalCell::defaultDataDirectory(), root ? "/var/lib/laneway" : "/data/laneway");
        qputenv("XDG_DATA_HOME", "relative");
        QCOMPARE(LocalCell::defaultDataDirectory(),
                 root ? "/var/lib/laneway" : QDir::homePath() + "/.local/share/laneway");
    }

    void rootNeedsReachableDirectory()
    {
        if (geteuid() != 0)
            QSKIP("Only root runs the database as another user");
        const QTemporaryDir closed("/tmp/laneway-test-XXXXXX");
        QVERIFY(refusal(closed.filePath("cell")).contains("cannot reach"));
        QVERIFY(QDir(closed.filePath("cell")).removeRecursively());
        QCOMPARE(refusal(closed.path()), "");
    }

    void allHoldsForOrdinaryUser()
    {
        if (geteuid() != 0)
            QSKIP("This run is an ordinary user's already");
        const std::optional<platform::Account> nobody = platform::accountNamed("nobody");
        QVERIFY(nobody);
        // The build folder may be closed to that user.
        const Scratch scratch;
        for (const char *program : {"test_localcell", "cellholder"}) {
            QVERIFY(QFile::copy(besideThisProgram(program), scratch.path(program)));
            QVERIFY(QFile::setPermissions(scratch.path(program),
                                          QFile::ReadOther | QFile::ExeOther | QFile::ExeOwner));
        }
        QProcess suite;
        suite.setWorkingDirectory("/");
        suite.setProcessChannelMode(QProcess::MergedChannels);
        suite.setChildProcessModifier([&nobody] {
            if (setgroups(0, nullptr) != 0 || setgid(nobody->groupId) != 0
                || setuid(nobody->userId) != 0)
                _exit(1);
        });
        suite.start(scratch.path("test_localcell"), {"cell"});
        QVERIFY(suite.waitForFinished(4 * patienceMs));
        const QByteArray output = suite.readAll();
        QVERIFY2(suite.exitCode() == 0 && output.contains(" 0 failed"), output.right(900));
    }
};

LANEWAY_SUITE(CellTest)
#include "tst_cell.moc"
