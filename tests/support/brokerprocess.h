#pragma once

#include "support/apiclient.h"
#include "support/scratchdirectory.h"

#include <QMap>

#include <memory>

class QProcess;

namespace laneway::test {

using Environment = QMap<QString, QString>;

/// A lanewayd on a free loopback port, and a client of it. It dies with this process.
///
/// It inherits none of the caller's broker settings, and has a data directory of its own that
/// lasts across restarts. Control it from the main thread.
class BrokerProcess : public ApiClient
{
public:
    BrokerProcess();
    /// Calls stop(), and shows the log if the test has failed.
    ~BrokerProcess();

    /// launch() and awaitReady().
    bool start(const Environment &environment);
    void launch(const Environment &environment);
    /// Fails the test and returns false if the broker exits or stays silent.
    bool awaitReady();
    /// Starts again with the same environment, on a new port, after stop() if it is running.
    bool restart();

    /// Ends a running broker with SIGTERM. Unless it exits with 0, fails the test and returns
    /// false.
    bool stop();
    /// Sends SIGTERM and does not wait.
    void terminate();
    /// SIGKILL.
    void kill();
    /// The exit code; -1 after a signal or if it does not exit. A sanitizer report fails the test.
    int awaitExit();

    [[nodiscard]] bool isRunning() const;
    [[nodiscard]] bool isReady() const { return announcedPort() != 0; }
    /// Standard output and error since the last launch.
    [[nodiscard]] QString log() const;
    /// Prints the part of the log not printed before.
    void showLog();

private:
    [[nodiscard]] int announcedPort() const;

    ScratchDirectory m_directory;
    Environment m_environment;
    /// Null once its exit has been seen.
    std::unique_ptr<QProcess> m_process;
    qsizetype m_shownLogSize = 0;
};

} // namespace laneway::test
