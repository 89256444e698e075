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
    /// Host names accepted beside the loopback ones, for a proxy in front. "*" accepts any.
    std::vector<std::string> allowedHosts;
};

/// Serves HTTP/1.1 on several threads through QHttpServer, which nothing else touches.
class HttpServer
{
public:
    /// Called on the connection's thread, and must finish on it. Several threads call it at once.
    using Handler = std::function<QCoro::Task<Reply>(Request)>;

    HttpServer(HttpOptions options, Handler handler);
    ~HttpServer();

    /// Binds the address and returns the port. Connections wait in the backlog until start().
    Result<std::uint16_t> listen();
    void start();

    /// Stops accepting and closes idle connections. Finishes when every request in flight has been
    /// answered and every handler has returned; connections still open after `patience` are cut.
    QCoro::Task<> drain(std::chrono::milliseconds patience);

private:
    struct Private;
    std::unique_ptr<Private> d;
};

} // namespace laneway
