#include "lanectl.h"

#include <QTest>

#include <csignal>

namespace laneway::test {

Lanectl::Lanectl(const QString &arguments, const QStringList &environment)
{
    QProcessEnvironment variables;
    variables.insert("LANG", "C.UTF-8");
    for (const QString &setting : environment)
        variables.insert(setting.section('=', 0, 0), setting.section('=', 1));
    m_process.setProcessEnvironment(variables);
    m_process.start(LANECTL_PATH, arguments.split(' ', Qt::SkipEmptyParts));
    m_process.waitForStarted();
}

int Lanectl::finish()
{
    const bool hasEnded =
        QTest::qWaitFor([this] { return m_process.state() == QProcess::NotRunning; }, 60'000);
    output = m_process.readAllStandardOutput();
    errors = m_process.readAllStandardError();
    return hasEnded && m_process.error() == QProcess::UnknownError ? m_process.exitCode() : -1;
}

void Lanectl::interrupt()
{
    if (m_process.processId() > 0)
        ::kill(pid_t(m_process.processId()), SIGINT);
}

} // namespace laneway::test
