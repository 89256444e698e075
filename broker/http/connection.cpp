#include "http/connection.h"

#include "http/admission.h"
#include "http/descriptor.h"
#include "http/target.h"
#include "model/jsonwriter.h"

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

/// What a handler is reckoned to allocate for a body: some copies of it, and an index and records
/// for its items, which weigh most when they are tiny but are limited in number.
std::size_t workBytesFor(std::size_t bodyBytes)
{
    return 3 * bodyBytes + std::min(16 * bodyBytes, std::size_t(96) << 20);
}

struct Parked : std::suspend_always {
    std::coroutine_handle<> &slot;

    void await_suspend(std::coroutine_handle<> coroutine) const { slot = coroutine; }
};

Reply replyTo(const Refusal &refusal)
{
    JsonWriter json;
    json.beginObject().field("error", refusal.message);
    if (refusal.status == 413)
        json.field("code", "payload_too_large");
    return Reply::json(json.endObject().take(), refusal.status);
}

Reply internalError(const char *what)
{
    qCWarning(httpLog, "A request handler threw: %s", what);
    return Reply::failure(500, "internal error");
}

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
      m_share(service.budget, [this] { postWake(); }),
      m_workShare(service.workBudget, [this] { postWake(); })
{
    if (service.options.usesTls())
        m_tls = std::make_unique<TlsSession>(service.certificate.context().get(), socket);
    socket->setParent(this);
    socket->setReadBufferSize(readAheadBytes);
    socket->setSocketOption(QAbstractSocket::LowDelayOption, 1);
    connect(socket, &QIODevice::readyRead, this, &ClientConnection::readRequests);
    connect(socket, &QIODevice::bytesWritten, this, &ClientConnection::onWritten);
    connect(socket, &QAbstractSocket::disconnected, this, &ClientConnection::onDisconnected);
    expireIn(m_tls ? service.options.handshakeTimeout : service.options.idleTimeout);
}

void ClientConnection::sweep(Clock::time_point now)
{
    if (m_state == State::Handling || m_state == State::WaitingForRoom) {
        // Qt no longer watches a socket whose read buffer is full.
        if (m_socket->bytesAvailable() >= m_socket->readBufferSize()
            && descriptor::peerHasLeft(m_socket->socketDescriptor()))
            cut();
    } else if (now >= m_deadline) {
        if (m_state == State::Reading && m_framer.isMidRequest()) {
            const std::string ms = std::to_string(m_service.options.transferTimeout.count());
            refuse(Reply::failure(408, "the request did not arrive within the timeout of " + ms
                                           + " ms"));
        } else if (m_state == State::Reading) {
            close();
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
        close();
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
    // A client can hang up by a TLS alert, and leave its socket open.
    if (m_tls && m_state == State::Handling && m_unread.empty())
        takeInput();
    if (m_tls && m_tls->stage() == TlsSession::Stage::Ended && m_state != State::Closed) {
        if (m_tls->fault() != nullptr)
            qCDebug(httpLog, "TLS with %s failed: %s", m_peerAddress.c_str(), m_tls->fault());
        close();
    }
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
        takeInput();
        return !m_unread.empty();
    case Framer::Status::NeedsRoom:
        if (m_framer.roomWanted() > BufferBudget::smallBytes && !std::exchange(m_wasScreened, true))
            screen();
        else
            askForRoom();
        break;
    case Framer::Status::Complete:
        dispatch();
        break;
    case Framer::Status::Refused:
        refuse(replyTo(m_framer.refusal()));
        break;
    }
    return true;
}

void ClientConnection::takeInput()
{
    const bool wasGreeting = m_tls && m_tls->stage() == TlsSession::Stage::Greeting;
    // Asking for exactly what is there lets Qt hand over its buffer without a copy.
    m_input = m_tls ? m_tls->read() : m_socket->read(m_socket->bytesAvailable());
    m_unread = {m_input.constData(), std::size_t(m_input.size())};
    if (wasGreeting && m_tls->stage() == TlsSession::Stage::Open) {
        expireIn(m_service.options.idleTimeout);
    } else if (wasGreeting && m_tls->stage() == TlsSession::Stage::Plain) {
        m_tls.reset();
        refuse(Reply::failure(400, "this port serves only TLS: use an https:// URL"));
    }
}

Request ClientConnection::requestOfHead() const
{
    Request request{.method = m_framer.head().method,
                    .peerAddress = m_peerAddress,
                    .hangUp = m_hangUp.get_token()};
    decodeTarget(m_framer.head().target, request);
    return request;
}

QCoro::Task<> ClientConnection::screen()
{
    m_state = State::Handling;
    const QPointer<ClientConnection> self(this);
    Request request = requestOfHead();
    request.headers = m_framer.head().headers();
    std::optional<Reply> answer = admission::ownAnswer(request, m_service.options);
    try {
        if (!answer && m_service.options.screen)
            answer = co_await m_service.options.screen(std::move(request));
    } catch (const std::exception &error) {
        answer = internalError(error.what());
    }

    if (self && m_state == State::Closed) {
        deleteLater();
    } else if (self && answer) {
        refuse(std::move(*answer));
    } else if (self) {
        askForRoom();
        readRequests();
    }
}

void ClientConnection::askForRoom()
{
    m_state = State::WaitingForRoom;
    if (m_share.request(m_framer.roomWanted()))
        useRoom();
    else
        m_socket->setReadBufferSize(1);
}

void ClientConnection::useRoom()
{
    m_socket->setReadBufferSize(readAheadBytes);
    m_state = State::Reading;
    m_framer.grantRoom();
    expireIn(m_service.options.transferTimeout);
    if (m_framer.head().expectsContinue && !std::exchange(m_sentContinue, true))
        put("HTTP/1.1 100 Continue\r\n\r\n");
}

void ClientConnection::dispatch()
{
    const RequestHead &head = m_framer.head();
    Request request = requestOfHead();
    request.body = m_framer.takeBody();
    request.awaitRoom = [this](std::size_t bytes) {
        m_hasReplyRoom = true;
        // It exists twice for a while: as its source, and as text.
        return awaitShare(m_share, 2 * bytes);
    };
    if (head.chunked)
        m_share.shrink(request.body.size());
    m_closesAfterReply |= !head.keepAlive;

    const bool taken = m_channel.submit(head, [this, &request](NamedValues headers) {
        request.headers = std::move(headers);
        if (std::optional<Reply> answer = admission::ownAnswer(request, m_service.options))
            send(std::move(*answer));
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
    const std::size_t workBytes = workBytesFor(request.body.size());
    const bool isHeavy = workBytes > BufferBudget::smallBytes;
    if (isHeavy)
        co_await awaitShare(m_workShare, workBytes);
    Reply reply;
    try {
        if (m_state != State::Closed)
            reply = co_await m_service.handler(std::move(request));
    } catch (const std::exception &error) {
        reply = internalError(error.what());
    } catch (...) {
        reply = internalError("not an exception");
    }

    if (self && isHeavy)
        m_workShare.release();
    if (self && m_state == State::Closed)
        deleteLater();
    else if (self)
        send(std::move(reply));
}

/// Only while Handling. It also ends when the client hangs up.
QCoro::Task<> ClientConnection::awaitShare(BufferBudget::Share &share, std::size_t bytes)
{
    const Parked parked{{}, m_waiter};
    if (m_state != State::Closed && !share.request(bytes))
        co_await parked;
}

/// Any thread may call it.
void ClientConnection::postWake()
{
    const auto wake = [this] {
        if (m_waiter) {
            std::exchange(m_waiter, nullptr).resume();
        } else if (m_state == State::WaitingForRoom) {
            useRoom();
            readRequests();
        }
    };
    QMetaObject::invokeMethod(this, wake, Qt::QueuedConnection);
}

void ClientConnection::onDisconnected()
{
    const State was = std::exchange(m_state, State::Closed);
    if (m_waiter)
        postWake();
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
