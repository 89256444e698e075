#include "http/connection.h"

#include "http/browserguard.h"
#include "http/descriptor.h"
#include "http/target.h"

#include <QLoggingCategory>
#include <QPointer>
#include <QScopedValueRollback>
#include <QTcpSocket>

namespace laneway {

namespace {

Q_LOGGING_CATEGORY(httpLog, "laneway.http")

/// How far input is read ahead of the request in hand. Reading on is how a hang-up is seen.
constexpr qint64 readAheadBytes = 128 << 10;
/// A transfer that moves this much earns another HttpOptions::transferTimeout.
constexpr std::size_t progressBytes = 64 << 10;

/// IPv4 clients of a dual-stack listener are named as IPv4.
std::string nameOf(const QHostAddress &peer)
{
    bool isIpv4 = false;
    const quint32 ipv4 = peer.toIPv4Address(&isIpv4);
    return (isIpv4 ? QHostAddress(ipv4) : peer).toString().toStdString();
}

} // namespace

ClientConnection::ClientConnection(QTcpSocket *socket, Service &service, ChannelHub &hub,
                                   QObject *parent)
    : QObject(parent),
      m_service(service),
      m_socket(socket),
      m_peerAddress(nameOf(socket->peerAddress())),
      m_channel(hub),
      m_framer({.headBytes = service.options.maxHeadBytes,
                .bodyBytes = service.options.maxBodyBytes,
                .firstChunkedBytes = BufferBudget::smallBytes}),
      m_share(service.budget, [this] {
          const auto resume = [this] {
              if (m_state != State::WaitingForRoom)
                  return;
              useRoom();
              readRequests();
          };
          QMetaObject::invokeMethod(this, resume, Qt::QueuedConnection);
      })
{
    socket->setParent(this);
    socket->setReadBufferSize(readAheadBytes);
    socket->setSocketOption(QAbstractSocket::LowDelayOption, 1);
    connect(socket, &QIODevice::readyRead, this, &ClientConnection::readRequests);
    connect(socket, &QIODevice::bytesWritten, this, &ClientConnection::onWritten);
    connect(socket, &QAbstractSocket::disconnected, this, &ClientConnection::onDisconnected);
    expireIn(service.options.idleTimeout);
}

void ClientConnection::sweep(Clock::time_point now)
{
    if (m_state == State::Handling || m_state == State::WaitingForRoom) {
        // Qt no longer watches a socket whose read buffer is full.
        if (m_socket->bytesAvailable() >= readAheadBytes
            && descriptor::peerHasLeft(m_socket->socketDescriptor()))
            cut();
    } else if (now >= m_deadline) {
        if (m_state == State::Reading && m_framer.isMidRequest()) {
            refuse({408, "the request did not arrive within the timeout of "
                             + std::to_string(m_service.options.transferTimeout.count()) + " ms"});
        } else {
            cut();
        }
    }
}

void ClientConnection::drain()
{
    m_closesAfterReply = true;
    // A request that has reached the kernel is in flight too.
    if (m_state == State::Reading)
        m_socket->waitForReadyRead(0);
    if (m_state == State::Reading && !m_framer.isMidRequest())
        cut();
}

void ClientConnection::cut()
{
    m_socket->abort();
    onDisconnected();
}

void ClientConnection::readRequests()
{
    // A handler that answers at once leads back here, and a pipeline must not deepen the stack.
    if (m_isReading)
        return;
    const QScopedValueRollback reading(m_isReading, true);
    while (m_state == State::Reading && readStep()) {
    }
    if (m_state == State::Lingering)
        m_socket->skip(m_socket->bytesAvailable());
    if (m_unread.empty())
        m_input.clear();
}

/// False when there is nothing left to read.
bool ClientConnection::readStep()
{
    const bool wasMidRequest = m_framer.isMidRequest();
    const std::size_t before = m_unread.size();
    const Framer::Status status = m_framer.consume(m_unread);
    if (wasMidRequest)
        noteProgress(before - m_unread.size());
    else if (m_framer.isMidRequest())
        expireIn(m_service.options.transferTimeout);

    switch (status) {
    case Framer::Status::NeedsInput:
        if (!hasUnreadInput())
            return false;
        // Asking for exactly what is there lets Qt hand over its buffer without a copy.
        m_input = m_socket->read(m_socket->bytesAvailable());
        m_unread = {m_input.constData(), std::size_t(m_input.size())};
        return !m_unread.empty();
    case Framer::Status::NeedsRoom:
        m_state = State::WaitingForRoom;
        if (m_share.request(m_framer.roomWanted()))
            useRoom();
        break;
    case Framer::Status::Complete:
        dispatch();
        break;
    case Framer::Status::Refused:
        refuse(m_framer.refusal());
        break;
    }
    return true;
}

void ClientConnection::useRoom()
{
    m_state = State::Reading;
    m_framer.grantRoom();
    expireIn(m_service.options.transferTimeout);
    if (m_framer.head().expectsContinue && !std::exchange(m_sentContinue, true))
        m_socket->write("HTTP/1.1 100 Continue\r\n\r\n");
}

void ClientConnection::dispatch()
{
    const RequestHead &head = m_framer.head();
    Request request{.method = head.method,
                    .body = m_framer.takeBody(),
                    .peerAddress = m_peerAddress,
                    .hangUp = m_hangUp.get_token()};
    decodeTarget(head.target, request);
    if (head.chunked)
        m_share.shrink(request.body.size());
    m_closesAfterReply |= !head.keepAlive;

    const bool taken = m_channel.submit(head, [this, &request](NamedValues headers) {
        request.headers = std::move(headers);
        const HttpOptions &options = m_service.options;
        const bool isLocal = options.address.isLoopback() || options.isLocalPeer;
        if (options.isLocalPeer && !options.isLocalPeer(m_peerAddress))
            send(Reply::failure(403, "this broker serves only its own machine and its containers"));
        else if (const auto objection = browserObjection(request, isLocal, options.allowedHosts))
            send(Reply::failure(403, *objection));
        else
            handle(std::move(request));
    });
    if (!taken) {
        qCWarning(httpLog, "QHttpServer did not take a request from %s", m_peerAddress.c_str());
        cut();
    }
}

QCoro::Task<> ClientConnection::handle(Request request)
{
    m_state = State::Handling;
    // Null if the server is destroyed before the handler returns.
    const QPointer<ClientConnection> self(this);
    Reply reply;
    try {
        reply = co_await m_service.handler(std::move(request));
    } catch (const std::exception &error) {
        qCWarning(httpLog, "A request handler threw: %s", error.what());
        reply = Reply::failure(500, "internal error");
    } catch (...) {
        qCWarning(httpLog, "A request handler threw");
        reply = Reply::failure(500, "internal error");
    }

    if (self && m_state == State::Closed)
        deleteLater();
    else if (self)
        send(reply);
}

void ClientConnection::refuse(const Refusal &refusal)
{
    m_wasRefused = true;
    m_closesAfterReply = true;
    // QHttpServer answers only requests, so a harmless one stands in for the refused bytes.
    const bool taken = m_channel.submit({.method = "GET"}, [this, &refusal](const NamedValues &) {
        send(Reply::failure(refusal.status, refusal.message));
    });
    if (!taken)
        cut();
}

void ClientConnection::send(const Reply &reply)
{
    const RequestHead &head = m_framer.head();
    m_isChunked = !head.isHttp10;
    m_closesAfterReply |= reply.rest && !m_isChunked;
    Channel::Framing framing{.omitsBody = head.method == "HEAD", .isChunked = m_isChunked};
    if (m_closesAfterReply)
        framing.connection = "close";
    else if (head.isHttp10)
        framing.connection = "keep-alive";
    QByteArray bytes = m_channel.respond(reply, framing);
    if (reply.rest && !framing.omitsBody) {
        m_rest = reply.rest;
        bytes += framed({.bytes = reply.body});
    }

    m_framer.next();
    m_sentContinue = false;
    write(bytes);
}

QCoro::Task<> ClientConnection::sendNextPiece()
{
    m_state = State::Handling;
    m_share.release();
    const QPointer<ClientConnection> self(this);
    const std::shared_ptr<BodyStream> rest = m_rest;
    const Result<BodyStream::Piece> piece = co_await rest->next();
    if (!self)
        co_return;
    if (m_state == State::Closed) {
        deleteLater();
    } else if (!piece) {
        qCWarning(httpLog, "A streamed reply was cut short: %s", piece.error().message.c_str());
        m_state = State::Writing;
        cut();
    } else {
        if (piece->isLast)
            m_rest.reset();
        write(framed(*piece));
    }
}

QByteArray ClientConnection::framed(const BodyStream::Piece &piece) const
{
    QByteArray bytes = QByteArray::fromStdString(piece.bytes);
    if (!m_isChunked)
        return bytes;
    QByteArray chunks;
    if (!bytes.isEmpty())
        chunks = QByteArray::number(bytes.size(), 16) + "\r\n" + bytes + "\r\n";
    return piece.isLast ? chunks + "0\r\n\r\n" : chunks;
}

void ClientConnection::write(const QByteArray &bytes)
{
    m_state = State::Writing;
    m_share.holdReply(std::size_t(bytes.size()));
    expireIn(m_service.options.transferTimeout);
    m_socket->write(bytes);
    m_socket->flush();
    // bytesWritten is not emitted from within its own handler.
    onWritten(0);
}

void ClientConnection::onWritten(qint64 bytes)
{
    if (m_state != State::Writing)
        return;
    if (m_socket->bytesToWrite() > 0) {
        noteProgress(std::size_t(bytes));
    } else if (m_rest) {
        // Through the event loop, so that pieces made at once do not deepen the stack.
        m_state = State::BetweenPieces;
        const auto resume = [this] {
            if (m_state == State::BetweenPieces)
                sendNextPiece();
        };
        QMetaObject::invokeMethod(this, resume, Qt::QueuedConnection);
    } else {
        finishReply();
    }
}

void ClientConnection::finishReply()
{
    m_share.release();
    if (!m_closesAfterReply) {
        m_state = State::Reading;
        expireIn(m_service.options.idleTimeout);
        readRequests();
    } else if (m_wasRefused || hasUnreadInput()) {
        linger();
    } else {
        cut();
    }
}

/// Closing a socket that has unread input resets it, and the client may then lose the reply.
void ClientConnection::linger()
{
    m_state = State::Lingering;
    m_unread = {};
    descriptor::endOutput(m_socket->socketDescriptor());
    expireIn(m_service.options.lingerTimeout);
    readRequests();
}

void ClientConnection::onDisconnected()
{
    const State was = std::exchange(m_state, State::Closed);
    if (was == State::Handling)
        m_hangUp.request_stop();
    else if (was != State::Closed)
        deleteLater();
}

void ClientConnection::expireIn(std::chrono::milliseconds timeout)
{
    m_deadline = Clock::now() + timeout;
    m_bytesSinceDeadlineMoved = 0;
}

void ClientConnection::noteProgress(std::size_t bytes)
{
    m_bytesSinceDeadlineMoved += bytes;
    if (m_bytesSinceDeadlineMoved >= progressBytes)
        expireIn(m_service.options.transferTimeout);
}

bool ClientConnection::hasUnreadInput() const
{
    return !m_unread.empty() || m_socket->bytesAvailable() > 0;
}

} // namespace laneway
