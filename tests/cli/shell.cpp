#include "shell.h"

#include <QFileInfo>
#include <QProcess>

namespace laneway::test {

Shell::Shell()
{
    set("HOME", m_home.path());
    set("XDG_RUNTIME_DIR", m_home.path());
    set("PATH", QFileInfo(LANECTL_PATH).path() + ":/usr/bin:/bin");
    set("DBUS_SESSION_BUS_ADDRESS", "unix:path=" + m_home.filePath("no-bus"));
}

void Shell::write(const QString &name, const QByteArray &bytes) const
{
    QFile file(m_home.filePath(name));
    QVERIFY(file.open(QIODevice::WriteOnly) && file.write(bytes) == bytes.size());
}

Ran Shell::operator()(const QString &script) const
{
    QProcess process;
    process.setProcessEnvironment(m_variables);
    process.setWorkingDirectory(m_home.path());
    process.setStandardInputFile(QProcess::nullDevice());
    process.start("bash", {"--norc", "-e", "-o", "pipefail", "-c", script});
    const bool hasEnded =
        QTest::qWaitFor([&] { return process.state() == QProcess::NotRunning; }, 60'000);
    return {hasEnded && process.error() == QProcess::UnknownError ? process.exitCode() : -1,
            process.readAllStandardOutput(), process.readAllStandardError()};
}

Ran Shell::atTerminal(const QString &script, const QByteArray &typed) const
{
    write("script", script.toUtf8());
    write("typed", typed);
    return (*this)("script --quiet --return --command 'bash -e script' /dev/null < typed");
}

} // namespace laneway::test
