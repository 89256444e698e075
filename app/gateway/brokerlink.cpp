#include "gateway/brokerlink.h"

#include <QSslSocket>

#include <poll.h>

namespace laneway::gateway {
namespace {

/// Beyond this much unread input, the broker is made to wait.
constexpr qint64 readAheadBytes = 256 << 10;

} // namespace

BrokerLink::BrokerLink(const Endpoint &endpoint, Alarms &alarms, QObject *parent)
    : QObject(parent),
      m_endpoint(endpoint),
      m_alarms(alarms),
      m_socket(endpoint.usesTls ? new QSslSocket(this) : new QTcpSocket(this))
{
    m_socket->setReadBufferSize(readAheadBytes);
    connect(m_socket, &QTcpSocket::readyRead, this, &BrokerLink::read);
    connect(m_socket, &QTcpSocket::errorOccurred, this, [this](QAbstractSocket::SocketError error) {
        // What came before a hang-up can still be read.
        m_hasPeerClosed = error == QAbstractSocket::RemoteHostClosedError && !m_isConnecting;
        m_hasPeerClosed ? read() : fail(m_socket->errorString().toStdString());
    });
}

QCoro::Task<Result<>> BrokerLink::open(std::chrono::milliseconds timeout)
{
    m_isConnecting = true;
    const auto onOpen = [this] {
        m_isConnecting = false;
        m_socket->setSocketOption(QAbstractSocket::LowDelayOption, 1);
        wake();
    };
    const QString host = QString::fromStdString(m_endpoint.host);
    if (auto *secure = qobject_cast<QSslSocket *>(m_socket)) {
        connect(secure, &QSslSocket::encrypted, this, onOpen);
        secure->connectToHostEncrypted(host, m_endpoint.port);
    } else {
        connect(m_socket, &QTcpSocket::connected, this, onOpen);
        m_socket->connectToHost(host, m_endpoint.port);
    }
    if (!m_isConnecting)
        co_return Done{};
    co_return co_await wait(timeout);
}

QCoro::Task<Result<HttpReply>> BrokerLink::exchange(std::string_view head, std::string_view body,
                                                    std::chrono::milliseconds timeout)
{
    if (m_failure)
        co_return Error(*m_failure);
    m_parser.keepHeaders();
    m_isMidReply = true;
    m_isComplete = false;
    // One buffer makes one system call.
    QByteArray bytes;
    bytes.reserve(std::ssize(head) + std::ssize(body));
    m_socket->write(bytes.append(head).append(body));
    m_socket->flush();

    const Result<> arrived = co_await waitForInput(timeout);
    if (!arrived)
        co_return arrived.error();
    if (!m_isComplete) {
        HttpReply *start = m_parser.streamed();
        co_return HttpReply{start->status, std::exchange(start->body, {}), true,
                            std::move(start->headers)};
    }
    m_isMidReply = false;
    HttpReply reply = m_parser.take();
    if (!reply.keepsAlive)
        fail("the broker closed the connection");
    co_return reply;
}

QCoro::Task<Result<BodyStream::Piece>> BrokerLink::nextPiece(std::chrono::milliseconds timeout)
{
    const Result<> arrived = co_await waitForInput(timeout);
    if (!arrived)
        co_return arrived.error();
    BodyStream::Piece piece{std::exchange(m_parser.streamed()->body, {}), m_isComplete};
    if (m_isComplete) {
        m_isMidReply = false;
        if (!m_parser.take().keepsAlive)
            fail("the broker closed the connection");
    }
    co_return piece;
}

QCoro::Task<Result<>> BrokerLink::wait(std::chrono::milliseconds timeout)
{
    if (!m_failure) {
        Completion<Done> woken;
        m_waiter = &woken;
        const Alarms::Id alarm = m_alarms.at(now() + timeout, [this, timeout] {
            m_hasTimedOut = true;
            fail("no answer within " + std::to_string(timeout.count()) + " ms");
        });
        co_await woken.wait();
        m_alarms.cancel(alarm);
    }
    co_return m_failure ? Result<>(*m_failure) : Result<>(Done{});
}

QCoro::Task<Result<>> BrokerLink::waitForInput(std::chrono::milliseconds timeout)
{
    QCoro::Task<Result<>> waiting = wait(timeout);
    // These were signalled while nobody waited.
    if (m_socket->bytesAvailable() > 0 || m_hasPeerClosed)
        read();
    return waiting;
}

void BrokerLink::read()
{
    if (!m_isMidReply)
        return fail("the broker closed the connection");
    if (m_waiter == nullptr)
        return;
    while (!m_isComplete && m_socket->bytesAvailable() > 0) {
        // Asking for exactly what is there lets Qt hand over its buffer without a copy.
        const QByteArray bytes = m_socket->read(m_socket->bytesAvailable());
        const Result<bool> fed = m_parser.feed({bytes.constData(), std::size_t(bytes.size())});
        if (!fed)
            return fail(fed.error().message);
        m_isComplete = *fed;
        if (const HttpReply *start = m_parser.streamed();
            start && !m_isComplete && !start->body.empty())
            return wake();
    }
    if (m_isComplete)
        wake();
    else if (m_hasPeerClosed)
        fail("the broker closed the connection");
}

void BrokerLink::fail(const std::string &cause)
{
    if (m_failure)
        return;
    m_failure = Error::unavailable(cause);
    m_socket->disconnect(this);
    m_socket->abort();
    wake();
}

void BrokerLink::wake()
{
    if (Completion<Done> *waiter = std::exchange(m_waiter, nullptr))
        waiter->finish({});
}

bool BrokerLink::isReady() const
{
    if (m_failure || m_hasPeerClosed || m_isMidReply || m_socket->bytesAvailable() > 0
        || m_socket->bytesToWrite() > 0)
        return false;
    pollfd descriptor{.fd = int(m_socket->socketDescriptor()), .events = POLLIN};
    return poll(&descriptor, 1, 0) == 0;
}

} // namespace laneway::gateway
