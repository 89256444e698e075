// The half of ClientConnection that writes replies and ends the connection.

#include "http/admission.h"
#include "http/connection.h"
#include "http/descriptor.h"

#include <QLoggingCategory>
#include <QPointer>
#include <QTcpSocket>

namespace laneway {

namespace {

Q_LOGGING_CATEGORY(httpLog, "laneway.http")

/// A larger reply that exists already, and may be refused, must find room at once.
constexpr std::size_t refusableBytes = 1 << 20;

Reply refusalInPlaceOf(const Reply &reply)
{
    Reply refusal =
        Reply::failure(Error::unavailable("the server has no memory to spare for this reply"));
    std::ranges::copy_if(reply.headers, std::back_inserter(refusal.headers),
                         [](const auto &header) { return !header.first.starts_with("Content-"); });
    return refusal;
}

} // namespace

void ClientConnection::refuse(Reply reply)
{
    m_wasRefused = true;
    m_closesAfterReply = true;
    // QHttpServer answers only requests, so a harmless one stands in for the refused bytes.
    const bool taken = m_channel.submit(
        {.method = "GET"}, [this, &reply](const NamedValues &) { send(std::move(reply)); });
    if (!taken)
        cut();
}

void ClientConnection::send(Reply reply)
{
    if (reply.isRepeatable && reply.body.size() > refusableBytes && !m_hasReplyRoom) {
        m_hasReplyRoom = m_share.tryRequest(reply.body.size());
        if (!m_hasReplyRoom)
            reply = refusalInPlaceOf(reply);
    }
    const RequestHead &head = m_framer.head();
    admission::addCorsHeaders(reply, head, m_service.options);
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

    std::string().swap(reply.body);
    m_framer.next();
    m_wasScreened = false;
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
    if (std::exchange(m_hasReplyRoom, false))
        m_share.shrink(std::size_t(bytes.size()));
    else
        m_share.holdReply(std::size_t(bytes.size()));
    expireIn(m_service.options.transferTimeout);
    put(bytes);
    if (m_tls && m_closesAfterReply && !m_rest)
        m_tls->sayGoodbye();
    m_socket->flush();
    // bytesWritten is not emitted from within its own handler.
    onWritten(0);
}

void ClientConnection::put(const QByteArray &bytes)
{
    if (m_tls)
        m_tls->write(bytes);
    else
        m_socket->write(bytes);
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
        close();
    }
}

/// Unlike cut(), it lets a TLS client know that nothing is missing.
void ClientConnection::close()
{
    if (m_tls && m_state != State::Lingering) {
        if (!m_rest)
            m_tls->sayGoodbye();
        m_socket->flush();
    }
    cut();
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

} // namespace laneway
