#pragma once

#include <QProcess>

namespace laneway::test {

/// One run of the real lanectl. It inherits no setting, and waiting for it runs the event loop.
class Lanectl
{
public:
    /// `arguments` are split at spaces. Each of `environment` is NAME=VALUE.
    Lanectl(const QString &arguments, const QStringList &environment);

    /// The exit code; -1 after a signal or if it does not exit.
    int finish();
    void interrupt();

    /// Standard output and error, once it has finished.
    QByteArray output;
    QByteArray errors;

private:
    QProcess m_process;
};

} // namespace laneway::test
