#include "client/httpconnection.h"

#include <QSslSocket>

#include <array>

namespace laneway {

/// Waits for finish(), which a socket that fails at once has already called.
struct HttpConnection::Outcome {
    HttpConnection &connection;

    [[nodiscard]] bool await_ready() const { return connection.m_outcome.has_value(); }
    void await_suspend(std::coroutine_handle<> waiter) { connection.m_waiter = waiter; }
    void await_resume() const {}
};

HttpConnection::HttpConnection(Endpoint endpoint)
    : m_endpoint(std::move(endpoint)),
      m_commonHead(" HTTP/1.1\r\nHost: " + m_endpoint.authority + "\r\n")
{
    if (!m_endpoint.token.empty())
        m_commonHead += "Authorization: Bearer " + m_endpoint.token + "\r\n";

    m_deadline.setSingleShot(true);
    m_deadline.callOnTimeout(
        [this] { fail("no reply within " + std::to_string(m_deadline.interval()) + " ms"); });
}

HttpConnection::~HttpConnection()
{
    Q_ASSERT(!m_isBusy);
    close();
}

QCoro::Task<Result<HttpReply>> HttpConnection::send(std::string_view method,
                                                    std::string_view target, std::string_view body,
                                                    std::chrono::milliseconds timeout)
{
    Q_ASSERT(!m_isBusy);
    m_isBusy = true;
    m_outcome.reset();
    m_deadline.start(timeout);
    if (!m_socket)
        open();
    if (m_socket)
        write(method, target, body);

    Outcome outcome{*this};
    co_await outcome;
    co_return std::move(*m_outcome);
}

bool HttpConnection::isLocal() const
{
    return m_socket && m_socket->state() == QAbstractSocket::ConnectedState
           && (m_socket->peerAddress().isLoopback()
               || m_socket->peerAddress() == m_socket->localAddress());
}

void HttpConnection::open()
{
    QSslSocket *secure = m_endpoint.usesTls ? new QSslSocket : nullptr;
    m_socket = secure ? secure : new QTcpSocket;
    m_parser = {};

    // The timer is the context of these connections because it lives exactly as long as this.
    QObject::connect(m_socket, &QTcpSocket::connected, &m_deadline,
                     [this] { m_socket->setSocketOption(QAbstractSocket::LowDelayOption, 1); });
    QObject::connect(m_socket, &QTcpSocket::readyRead, &m_deadline, [this] { read(); });
    QObject::connect(m_socket, &QTcpSocket::errorOccurred, &m_deadline,
                     [this] { handleSocketError(); });

    const QString host = QString::fromStdString(m_endpoint.host);
    if (secure)
        secure->connectToHostEncrypted(host, m_endpoint.port);
    else
        m_socket->connectToHost(host, m_endpoint.port);
}

void HttpConnection::close()
{
    QTcpSocket *socket = std::exchange(m_socket, nullptr);
    if (!socket)
        return;
    socket->disconnect(&m_deadline);
    socket->abort();
    // This may be running inside one of the socket's signals.
    socket->deleteLater();
}

void HttpConnection::write(std::string_view method, std::string_view target, std::string_view body)
{
    m_request.assign(method).append(" ").append(m_endpoint.pathPrefix).append(target);
    m_request += m_commonHead;
    if (!body.empty() || method == "POST" || method == "PUT") {
        m_request += "Content-Type: application/json\r\nContent-Length: ";
        m_request.append(std::to_string(body.size())).append("\r\n");
    }
    m_request.append("\r\n").append(body);

    // One write makes one packet, and flushing saves a turn of the event loop.
    m_socket->write(m_request.data(), qint64(m_request.size()));
    if (m_socket && m_socket->state() == QAbstractSocket::ConnectedState)
        m_socket->flush();
}

void HttpConnection::read()
{
    if (!m_isBusy) {
        close();
        return;
    }

    std::array<char, std::size_t(32) << 10> buffer;
    for (qint64 size = 0; (size = m_socket->read(buffer.data(), buffer.size())) > 0;) {
        const Result<bool> isComplete = m_parser.feed({buffer.data(), std::size_t(size)});
        if (!isComplete) {
            fail(isComplete.error().message);
            return;
        }
        if (*isComplete) {
            HttpReply reply = m_parser.take();
            if (!reply.keepsAlive || m_socket->bytesAvailable() > 0 || m_socket->bytesToWrite() > 0)
                close();
            finish(std::move(reply));
            return;
        }
    }
}

void HttpConnection::handleSocketError()
{
    if (m_isBusy && m_socket->error() == QAbstractSocket::RemoteHostClosedError) {
        // A TLS socket can report the hang-up ahead of the last bytes it decrypted.
        const QByteArray rest = m_socket->isReadable() ? m_socket->readAll() : QByteArray();
        if (m_parser.feed({rest.constData(), std::size_t(rest.size())}) && m_parser.endOfStream()) {
            close();
            finish(m_parser.take());
            return;
        }
    }
    fail(m_socket->errorString().toStdString());
}

void HttpConnection::fail(const std::string &cause)
{
    close();
    if (m_isBusy)
        finish(Error::unavailable("cannot talk to " + m_endpoint.url() + ": " + cause));
}

void HttpConnection::finish(Result<HttpReply> outcome)
{
    m_deadline.stop();
    m_isBusy = false;
    m_outcome = std::move(outcome);
    // The waiter may send again or destroy this, so nothing may follow.
    if (const std::coroutine_handle<> waiter = std::exchange(m_waiter, nullptr))
        waiter.resume();
}

} // namespace laneway
