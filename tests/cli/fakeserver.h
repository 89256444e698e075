#pragma once

#include <QList>
#include <QTcpServer>

#include <functional>
#include <memory>

namespace laneway::test {

/// An HTTP server on a free loopback port that answers as a test tells it to, so as to give replies
/// that no broker would. It needs the event loop to run.
class FakeServer
{
public:
    struct Answer {
        /// Sent as they stand.
        QByteArray bytes;
        bool hangsUp = false;
    };
    using Handler = std::function<Answer(const QByteArray &request)>;

    explicit FakeServer(Handler handler,
                        std::unique_ptr<QTcpServer> server = std::make_unique<QTcpServer>());

    static Answer reply(int status, const QByteArray &body);

    [[nodiscard]] QString url(const QString &scheme = "http") const;

    /// Each request whole, in order of arrival.
    QList<QByteArray> requests;
    int connectionCount = 0;

private:
    void serve(QTcpSocket *socket);

    Handler m_handler;
    std::unique_ptr<QTcpServer> m_server;
};

/// Holds a loopback port at which nothing listens.
class ClosedPort
{
public:
    ClosedPort();
    ~ClosedPort();

    [[nodiscard]] QString url() const;

private:
    std::unique_ptr<QTcpSocket> m_socket;
};

} // namespace laneway::test
