#include "support/brokerprocess.h"

#include <QCoreApplication>
#include <QFile>
#include <QProcess>
#include <QRegularExpression>
#include <QTest>

#include <sys/prctl.h>

#include <csignal>
#include <cstdio>

namespace laneway::test {
namespace {

QProcessEnvironment neutralEnvironment()
{
    static const QRegularExpression kept("^(PATH|HOME|TMPDIR|LANG|LC_.*|LD_.*|.*SAN_.*)$");
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const QString &name : environment.keys()) {
        if (!kept.match(name).hasMatch())
            environment.remove(name);
    }
    return environment;
}

} // namespace

BrokerProcess::BrokerProcess() = default;

BrokerProcess::~BrokerProcess()
{
    stop();
    if (QTest::currentTestFailed())
        showLog();
}

bool BrokerProcess::start(const Environment &environment)
{
    launch(environment);
    return awaitReady();
}

void BrokerProcess::launch(const Environment &environment)
{
    stop();
    m_environment = environment;
    m_shownLogSize = 0;

    QProcessEnvironment variables = neutralEnvironment();
    variables.insert("PORT", "0");
    variables.insert("LANEWAY_DATA_DIR", m_directory.path("data"));
    for (const auto &[name, value] : m_environment.asKeyValueRange())
        variables.insert(name, value);

    m_process = std::make_unique<QProcess>();
    m_process->setProcessEnvironment(variables);
    // A file, because a pipe that nobody reads would fill and stall the broker.
    m_process->setProcessChannelMode(QProcess::MergedChannels);
    m_process->setStandardOutputFile(m_directory.path("log"));
    m_process->setChildProcessModifier([] { ::prctl(PR_SET_PDEATHSIG, SIGKILL); });
    const QString program = qEnvironmentVariable(
        "LANEWAY_TEST_BROKER", QCoreApplication::applicationDirPath() + "/../../bin/lanewayd");
    m_process->start(program, {});
    if (!m_process->waitForStarted())
        fail("Cannot run " + program + ": " + m_process->errorString());
}

bool BrokerProcess::awaitReady()
{
    if (!eventually([this] { return isReady() || !isRunning(); }, 3 * patience) || !isReady()) {
        showLog();
        return fail("The broker did not start");
    }
    setPort(announcedPort());
    return true;
}

bool BrokerProcess::restart()
{
    return start(Environment(m_environment));
}

bool BrokerProcess::stop()
{
    if (!m_process)
        return true;
    terminate();
    const int code = awaitExit();
    if (code == 0)
        return true;
    showLog();
    return fail(QString("The broker ended with %1, not 0").arg(code));
}

void BrokerProcess::terminate()
{
    if (isRunning())
        m_process->terminate();
}

void BrokerProcess::kill()
{
    if (isRunning())
        m_process->kill();
    else
        fail("The broker had already ended");
    awaitExit();
}

int BrokerProcess::awaitExit()
{
    if (!m_process)
        return -1;
    if (!eventually([this] { return !isRunning(); })) {
        m_process->kill();
        m_process->waitForFinished();
    }
    const int code = m_process->exitStatus() == QProcess::NormalExit ? m_process->exitCode() : -1;
    m_process.reset();
    // The port is free for any other program now.
    setPort(0);

    if (log().contains(QRegularExpression("Sanitizer|runtime error:"))) {
        showLog();
        fail("A sanitizer reported on the broker");
    }
    return code;
}

bool BrokerProcess::isRunning() const
{
    return m_process && m_process->state() != QProcess::NotRunning
           && !m_process->waitForFinished(0);
}

QString BrokerProcess::log() const
{
    QFile file(m_directory.path("log"));
    return file.open(QFile::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

void BrokerProcess::showLog()
{
    const QString unseen = log().mid(m_shownLogSize);
    m_shownLogSize += unseen.size();
    if (!unseen.isEmpty())
        std::printf("--- broker log ---\n%s---\n", qUtf8Printable(unseen.right(20'000)));
}

int BrokerProcess::announcedPort() const
{
    static const QRegularExpression announcement(
        R"(Laneway is listening on https?://127\.0\.0\.1:(\d+)\D)");
    return announcement.match(log()).captured(1).toInt();
}

} // namespace laneway::test
