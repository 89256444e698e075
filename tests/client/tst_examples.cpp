#include "clientfixture.h"

#include <QProcess>
#include <QTemporaryDir>

using namespace laneway::test;

namespace {

/// Its output. Fails the test unless it exits with 0.
QString run(const QString &program, const QStringList &arguments)
{
    QProcess process;
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.start(program, arguments);
    const bool succeeded = process.waitForFinished(200'000)
                           && process.exitStatus() == QProcess::NormalExit
                           && process.exitCode() == 0;
    QString output = process.readAll();
    if (!succeeded)
        fail(program + ' ' + arguments.join(' ') + " failed:\n" + output);
    return output;
}

} // namespace

class ExamplesTest : public ClientFixture
{
    Q_OBJECT

    const QString programs = QCoreApplication::applicationDirPath();

private slots:
    void theInstalledPackageBuildsAnExample()
    {
        const QTemporaryDir scratch;
        const QString prefix = scratch.filePath("prefix");
        const QString build = scratch.filePath("build");
        run(CMAKE_PATH,
            {"--install", programs + "/../..", "--component", "client-dev", "--prefix", prefix});
        run(CMAKE_PATH, {"-S", QString(EXAMPLES_PATH) + "/cpp", "-B", build, "-G", "Ninja",
                         "-DCMAKE_PREFIX_PATH=" + prefix,
                         QString("-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror ") + EXAMPLE_FLAGS});
        run(CMAKE_PATH, {"--build", build, "--target", "produce_consume"});

        const QStringList lines = run(build + "/produce_consume", {urlOf(a).c_str()}).split('\n');
        QCOMPARE(lines.size(), 7);
        QCOMPARE(lines.filter("customer-1").join(' ').remove("customer-1: "),
                 "{\"order\":1} {\"order\":3} {\"order\":5}");
    }

    void theStreamAddsUpAnHour()
    {
        // With a name to look up, so that any warning of Qt's about that shows in the output.
        QCOMPARE(
            run(programs + "/revenue_stream", {"http://localhost:" + QString::number(a.port())}),
            "{\"sales\":2,\"revenue\":42,\"city\":\"Oslo\"}\n");
    }

    void aPlainConsumerHandlesFailsAndStops_data()
    {
        QTest::addColumn<QString>("interpreter");
        QTest::addColumn<QString>("script");
        QTest::newRow("JavaScript") << NODE_PATH << EXAMPLES_PATH "/javascript/consume.mjs";
        QTest::newRow("Python") << PYTHON_PATH << EXAMPLES_PATH "/python/consume.py";
    }

    void aPlainConsumerHandlesFailsAndStops()
    {
        QFETCH(QString, interpreter);
        QFETCH(QString, script);
        queue += "/ü &";
        pushAll("{\"order\":1} {} {\"order\":2}");
        QProcess consumer;
        consumer.setProcessChannelMode(QProcess::MergedChannels);
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("no_proxy", "*");
        consumer.setProcessEnvironment(environment);
        consumer.start(interpreter, {script, urlOf(a).c_str(), queue, "g"});
        QVERIFY(eventually([&] {
            return database.sql("SELECT lag FROM laneway.lag_view WHERE queue = $1", {queue})
                   == "0";
        }));
        consumer.terminate();
        QVERIFY(consumer.waitForFinished());
        QCOMPARE(consumer.readAll(), "p: order 1\np: order 2\n");
        QVERIFY(consumer.exitStatus() == QProcess::NormalExit && consumer.exitCode() == 0);
        QCOMPARE(database.sql("SELECT count(*) FROM laneway.dead_letters_view WHERE queue = $1",
                              {queue}),
                 "1");
    }
};

LANEWAY_SUITE(ExamplesTest)
#include "tst_examples.moc"
