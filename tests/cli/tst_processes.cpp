#include "cli/bench/processes.h"
#include "localcell/localcell.h"
#include "support/scratchdirectory.h"
#include "support/testmain.h"

#include <QTcpServer>
#include <QTest>

#include <libpq-fe.h>
#include <unistd.h>

using namespace laneway;
using namespace laneway::bench;

class ProcessesTest : public QObject
{
    Q_OBJECT

private slots:
    void findsTheOwnerOfAPort()
    {
        QTcpServer server;
        QVERIFY(server.listen(QHostAddress::LocalHost));
        const quint16 port = server.serverPort();
        QCOMPARE(findListener(port), getpid());
        server.close();
        QVERIFY(findListener(port) != getpid());
    }

    void knowsNothingOfAMissingProcess()
    {
        constexpr int missing = 99'999'999;
        QVERIFY(!cpuSeconds(missing));
        QVERIFY(!treeCpuSeconds(missing));
        QVERIFY(!residentBytes(missing));
        QVERIFY(!findDatabaseOf(missing));
    }

    void chargesADatabaseWithItsBackends()
    {
        const test::ScratchDirectory directory;
        const auto cell = LocalCell::start(directory.path("cell"));
        QVERIFY(cell);
        const int postmaster = (*cell)->databaseProcessId();
        std::unique_ptr<PGconn, void (*)(PGconn *)> connection(
            PQconnectdb((*cell)->connectionString().c_str()), PQfinish);
        QCOMPARE(findDatabaseOf(getpid()), postmaster);

        PQclear(PQexec(connection.get(), "SELECT count(*) FROM generate_series(1, 2000000)"));
        const int backend = PQbackendPID(connection.get());
        const double backendSeconds = cpuSeconds(backend).value();
        const double total = treeCpuSeconds(postmaster).value();
        QVERIFY(total > backendSeconds);

        // The kernel counts an ended child's time in hundredths of a second.
        connection.reset();
        QTRY_VERIFY(!cpuSeconds(backend));
        QVERIFY(treeCpuSeconds(postmaster).value() > total - 0.021);
    }
};

LANEWAY_SUITE(ProcessesTest)
#include "tst_processes.moc"
