#pragma once

#include <QProcess>

namespace laneway::test {

struct Download {
    /// curl's: 0 for a whole transfer, 18 for one that was cut short.
    int exitCode = -1;
    QByteArray output;
};

/// Fetches from a loopback port with curl, which shares no code with the broker.
inline Download curl(int port, const QString &target, const QStringList &options = {})
{
    QProcess process;
    process.start("curl", QStringList{"--silent", "--globoff", "--noproxy", "*", "--max-time", "20",
                                      QString("http://127.0.0.1:%1%2").arg(port).arg(target)}
                              + options);
    if (!process.waitForFinished())
        return {};
    return {process.exitCode(), process.readAllStandardOutput()};
}

} // namespace laneway::test
