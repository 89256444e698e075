#pragma once

#include "client/endpoint.h"
#include "client/replyparser.h"

#include <chrono>
#include <memory>
#include <mutex>
#include <vector>

class QSslConfiguration;
class QTcpSocket;

namespace laneway::client::detail {

/// How one request to one broker ended.
struct Exchange {
    enum class End { Replied, NeverSent, Untrusted, Unanswered };

    End end = End::Replied;
    /// Why there is no reply.
    std::string cause;
    HttpReply reply;
    std::chrono::seconds retryAfter{};
};

/// Keep-alive connections to one broker, for any number of threads. They block, because the
/// library's users need have no Qt application and no event loop.
class Connections
{
public:
    /// Throws if `caFile` is given and holds no certificate.
    Connections(Endpoint endpoint, const std::string &caFile);
    ~Connections();

    /// Never sends the request twice.
    Exchange send(std::string_view method, std::string_view target, std::string_view token,
                  std::string_view body, std::chrono::milliseconds timeout);

    [[nodiscard]] std::string url() const { return m_endpoint.url(); }

private:
    std::unique_ptr<QTcpSocket> takeIdle();
    void keep(std::unique_ptr<QTcpSocket> socket);
    /// Null if it fails, as `exchange` then says.
    std::unique_ptr<QTcpSocket> open(std::chrono::milliseconds timeout, Exchange &exchange) const;

    Endpoint m_endpoint;
    std::unique_ptr<QSslConfiguration> m_tls;
    std::mutex m_mutex;
    /// These belong to no thread.
    std::vector<std::unique_ptr<QTcpSocket>> m_idle;
};

} // namespace laneway::client::detail
