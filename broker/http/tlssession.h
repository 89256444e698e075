#pragma once

#include <QByteArray>

#include <memory>

class QTcpSocket;
struct ssl_ctx_st;
struct ssl_st;

namespace laneway {

/// The server's side of TLS on one socket. It passes on whatever it is given at once, so the
/// socket's own buffers still say how much is unread and unsent.
///
/// QSslSocket would add two more buffers each way, and build a context for every connection.
class TlsSession
{
public:
    enum class Stage {
        Greeting,
        Open,
        /// The client has said goodbye, or broken the protocol.
        Ended,
        /// The client's first byte was not TLS, and nothing has been sent.
        Plain,
    };

    TlsSession(ssl_ctx_st *context, QTcpSocket *socket);

    [[nodiscard]] Stage stage() const { return m_stage; }
    /// Why the session ended, if it was by a fault.
    [[nodiscard]] const char *fault() const { return m_fault; }

    /// Takes all of the socket's input, answers the handshake, and returns what data it held.
    [[nodiscard]] QByteArray read();
    void write(const QByteArray &data);
    /// Tells the client that it has had everything. Nothing can be written after it.
    void sayGoodbye();

private:
    void decrypt(QByteArray &data);
    void takeOutput(QByteArray &records);
    void fail(const char *reason);

    QTcpSocket *m_socket;
    std::unique_ptr<ssl_st, void (*)(ssl_st *)> m_ssl;
    Stage m_stage = Stage::Greeting;
    const char *m_fault = nullptr;
    bool m_hasInput = false;
    /// What the client has made this side send unasked since the handshake.
    qsizetype m_provokedBytes = 0;
};

} // namespace laneway
