#include "peerserver.h"

#include <QDeadlineTimer>
#include <QFile>
#include <QTcpServer>
#include <QTcpSocket>

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

namespace laneway::bench {

PeerServer::PeerServer() : m_port(freePort()) {}

PeerServer::~PeerServer()
{
    // Its data goes with the directory, so there is nothing to shut down for.
    m_process.kill();
    m_process.waitForFinished();
}

Result<> PeerServer::start(const QString &program, const QStringList &arguments,
                           const QMap<QString, QString> &environment)
{
    QProcessEnvironment settings;
    settings.insert("PATH", qEnvironmentVariable("PATH"));
    settings.insert("HOME", path("."));
    settings.insert("LANG", "C.UTF-8");
    for (auto setting = environment.begin(); setting != environment.end(); ++setting)
        settings.insert(setting.key(), setting.value());
    m_process.setProcessEnvironment(settings);
    m_process.setWorkingDirectory(path("."));
    m_process.setProcessChannelMode(QProcess::MergedChannels);
    m_process.setStandardOutputFile(path("output"));
    m_process.setChildProcessModifier([] {
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    });
    m_process.start(program, arguments);
    if (!m_process.waitForStarted())
        return Error::invalid(
            ("cannot run " + program + ": " + m_process.errorString()).toStdString());

    const QDeadlineTimer deadline(std::chrono::minutes(3));
    while (!m_process.waitForFinished(50) && !deadline.hasExpired()) {
        QTcpSocket probe;
        probe.connectToHost(QHostAddress::LocalHost, m_port);
        if (probe.waitForConnected())
            return Done{};
    }
    QFile output(path("output"));
    const QByteArray said = output.open(QIODevice::ReadOnly) ? output.readAll().right(2000) : "";
    return Error::internal(program.toStdString() + " did not start:\n" + said.toStdString());
}

std::uint16_t PeerServer::freePort()
{
    QTcpServer server;
    return server.listen(QHostAddress::LocalHost) ? server.serverPort() : 0;
}

} // namespace laneway::bench
