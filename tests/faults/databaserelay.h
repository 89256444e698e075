#pragma once

#include "support/testdatabase.h"

#include <QByteArray>

#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace laneway::test {

/// Carries connections from a loopback port to a test database, and can cut one in mid-commit.
class DatabaseRelay
{
public:
    enum class Cut {
        /// The database never gets the request.
        LoseRequest,
        /// The database commits, and its reply is lost.
        LoseReply,
        /// The broker is cut off at once, and the database gets the request half a second later.
        DelayRequest,
    };

    explicit DatabaseRelay(const TestDatabase &database);
    ~DatabaseRelay();

    [[nodiscard]] QString connectionString() const { return m_connectionString; }

    /// Cuts the next connection on which the broker sends `marker`.
    void arm(Cut cut, const QByteArray &marker);
    /// The cuts that have run their whole course.
    [[nodiscard]] int cutsMade() const { return m_cutsMade; }

private:
    void acceptConnections(const std::stop_token &stopped);
    void carry(int broker, int database, const std::stop_token &stopped);
    std::optional<Cut> triggeredBy(const QByteArray &bytes);

    QByteArray m_databaseSocket;
    QString m_connectionString;
    int m_listener;
    std::mutex m_mutex;
    std::optional<Cut> m_armed;
    QByteArray m_marker;
    std::atomic<int> m_cutsMade = 0;
    std::jthread m_acceptor;
};

} // namespace laneway::test
