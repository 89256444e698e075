#pragma once

#include "http/bodystream.h"
#include "http/bufferbudget.h"
#include "http/certificate.h"
#include "http/channel.h"
#include "http/framer.h"
#include "http/httpserver.h"
#include "http/tlssession.h"

#include <QObject>

#include <chrono>
#include <stop_token>

class QTcpSocket;

namespace laneway {

/// What the connections of all threads share.
struct Service {
    const HttpOptions options;
    const HttpServer::Handler handler;
    BufferBudget budget{options.bufferBudgetBytes};
    /// Apart from that, so that a client which is slow to send holds only what it has announced.
    BufferBudget workBudget{options.workBudgetBytes};
    ServerCertificate certificate;
};

/// One client, served one request at a time. It deletes itself once its socket is closed and its
/// handler has returned.
class ClientConnection : public QObject
{
public:
    using Clock = std::chrono::steady_clock;

    /// Takes ownership of `socket`, which must be connected.
    ClientConnection(QTcpSocket *socket, Service &service, ChannelHub &hub, QObject *parent);

    /// Enforces the timeouts, as promptly as it is called.
    void sweep(Clock::time_point now);
    /// Closes now if idle, and otherwise after the reply in hand.
    void drain();
    /// Closes now. A handler at work is told that its client has gone.
    void cut();

private:
    enum class State {
        Reading,
        WaitingForRoom,
        Handling,
        Writing,
        BetweenPieces,
        Lingering,
        Closed
    };

    void readRequests();
    bool readStep();
    void takeInput();
    [[nodiscard]] Request requestOfHead() const;
    QCoro::Task<> screen();
    void askForRoom();
    void useRoom();
    void dispatch();
    QCoro::Task<> handle(Request request);
    QCoro::Task<> awaitShare(BufferBudget::Share &share, std::size_t bytes);
    void postWake();
    void refuse(Reply reply);
    void send(Reply reply);
    QCoro::Task<> sendNextPiece();
    [[nodiscard]] QByteArray framed(const BodyStream::Piece &piece) const;
    void write(const QByteArray &bytes);
    void put(const QByteArray &bytes);
    void onWritten(qint64 bytes);
    void finishReply();
    void close();
    void linger();
    void onDisconnected();

    void expireIn(std::chrono::milliseconds timeout);
    void noteProgress(std::size_t bytes);
    [[nodiscard]] bool hasUnreadInput() const;

    Service &m_service;
    QTcpSocket *m_socket;
    /// Null for plain HTTP.
    std::unique_ptr<TlsSession> m_tls;
    std::string m_peerAddress;
    Channel m_channel;
    Framer m_framer;
    BufferBudget::Share m_share;
    BufferBudget::Share m_workShare;
    /// The coroutine that waits for one of them.
    std::coroutine_handle<> m_waiter;
    std::stop_source m_hangUp;

    State m_state = State::Reading;
    Clock::time_point m_deadline;
    std::size_t m_bytesSinceDeadlineMoved = 0;
    /// Read from the socket, and the end of it that the framer has not yet taken.
    QByteArray m_input;
    std::string_view m_unread;
    /// What is still to come of the reply being written.
    std::shared_ptr<BodyStream> m_rest;
    bool m_isChunked = false;
    bool m_isReading = false;
    bool m_wasScreened = false;
    bool m_sentContinue = false;
    bool m_hasReplyRoom = false;
    bool m_closesAfterReply = false;
    bool m_wasRefused = false;
};

} // namespace laneway
