#pragma once

#include "model/result.h"
#include "support/scratchdirectory.h"

#include <QMap>
#include <QProcess>

namespace laneway::bench {

/// Another broker's server program, with a directory and a loopback port of its own, for one run.
class PeerServer
{
public:
    PeerServer();
    ~PeerServer();

    /// Blocks until the program accepts connections on port(). It inherits no setting.
    Result<> start(const QString &program, const QStringList &arguments,
                   const QMap<QString, QString> &environment = {});

    [[nodiscard]] std::uint16_t port() const { return m_port; }
    [[nodiscard]] QString path(const QString &name) const { return m_directory.path(name); }
    [[nodiscard]] int processId() const { return int(m_process.processId()); }

    /// A loopback port on which nothing listened a moment ago.
    [[nodiscard]] static std::uint16_t freePort();

private:
    test::ScratchDirectory m_directory;
    const std::uint16_t m_port;
    QProcess m_process;
};

} // namespace laneway::bench
