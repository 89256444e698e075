#pragma once

#include "http/reply.h"
#include "http/request.h"
#include "model/result.h"

#include <QCoroTask>
#include <QHostAddress>

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace laneway {

struct HttpOptions {
    QHostAddress address = QHostAddress::LocalHost;
    /// 0 picks a free port.
    std::uint16_t port = 6632;
    int threads = 2;
    std::size_t maxBodyBytes = std::size_t(64) << 20;
    /// Host names accepted beside the loopback ones, for a proxy in front, in Host and in Origin.
    /// "*" accepts any Host, but no further Origin.
    std::vector<std::string> allowedHosts;
    /// If set, only the peer addresses that it accepts are served, and Host is checked as it is on
    /// loopback. Several threads call it at once.
    std::function<bool(const std::string &)> isLocalPeer;
    /// Origins, such as "https://app.example.com", whose pages may call the API; "*" for any.
    std::vector<std::string> corsOrigins;
    /// If set, sees a request without its body before a large one is read, and may answer it
    /// instead. It is called as the handler is, which must not rely on it.
    std::function<QCoro::Task<std::optional<Reply>>(Request)> screen;

    /// PEM files. With both, the listener speaks only TLS, and follows changes to them.
    std::string certificateFile;
    std::string keyFile;
    std::chrono::milliseconds certificateCheckInterval = std::chrono::seconds(2);

    /// The request line and the headers together.
    std::size_t maxHeadBytes = std::size_t(64) << 10;
    /// Request bodies and unsent replies, over all connections: see BufferBudget.
    std::size_t bufferBudgetBytes = std::size_t(128) << 20;
    /// What running handlers are reckoned to allocate beside their bodies.
    std::size_t workBudgetBytes = std::size_t(128) << 20;
    std::chrono::milliseconds handshakeTimeout = std::chrono::seconds(10);
    /// Between requests. Longer than clients' pools keep a connection, so that they close first.
    std::chrono::milliseconds idleTimeout = std::chrono::seconds(120);
    /// For a request or a reply to finish, or else to move by another 64 KiB.
    std::chrono::milliseconds transferTimeout = std::chrono::seconds(30);
    /// How long input is discarded after a refusal, so that a client still sending can read it.
    std::chrono::milliseconds lingerTimeout = std::chrono::seconds(10);

    [[nodiscard]] bool usesTls() const { return !certificateFile.empty() || !keyFile.empty(); }
};

/// Serves HTTP/1.1 on several threads through QHttpServer, which nothing else touches.
class HttpServer
{
public:
    /// Called on the connection's thread, and must finish on it. Several threads call it at once.
    using Handler = std::function<QCoro::Task<Reply>(Request)>;

    HttpServer(HttpOptions options, Handler handler);
    /// Cuts every connection, and does not wait for handlers: drain() first.
    ~HttpServer();

    /// Reads the certificate, binds the address and returns the port. Connections wait in the
    /// backlog until start().
    Result<std::uint16_t> listen();
    /// Needs a successful listen(), on the same thread.
    void start();

    /// Stops accepting and closes idle connections. Finishes when every request in flight has been
    /// answered and every handler has returned; connections still open after `patience` are cut.
    QCoro::Task<> drain(std::chrono::milliseconds patience);

    /// Makes every server of the process read its certificate again. Any thread may call it.
    static void reloadCertificates();

private:
    struct Private;
    std::unique_ptr<Private> d;
};

} // namespace laneway
