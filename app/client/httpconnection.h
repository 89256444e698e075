#pragma once

#include "client/endpoint.h"
#include "client/replyparser.h"

#include <QCoro/QCoroTask>
#include <QTimer>

#include <chrono>
#include <optional>

class QTcpSocket;

namespace laneway {

/// One keep-alive HTTP/1.1 connection to a broker, carrying one request at a time.
///
/// It connects when first used, and again after a failure or a hang-up. It never sends a request
/// twice, because a push that is repeated may be stored twice. It must outlive its request.
class HttpConnection
{
public:
    static constexpr std::chrono::milliseconds defaultTimeout{30'000};

    explicit HttpConnection(Endpoint endpoint);
    ~HttpConnection();

    /// `target` is an encoded path and query, without the endpoint's prefix. `body` is JSON or
    /// empty. The texts are copied before this returns. Any status counts as a reply.
    QCoro::Task<Result<HttpReply>> send(std::string_view method, std::string_view target,
                                        std::string_view body = {},
                                        std::chrono::milliseconds timeout = defaultTimeout);

    /// Whether the connection is open and its other end is on this machine.
    [[nodiscard]] bool isLocal() const;

private:
    struct Outcome;

    void open();
    void close();
    void write(std::string_view method, std::string_view target, std::string_view body);
    void read();
    void handleSocketError();
    void fail(const std::string &cause);
    void finish(Result<HttpReply> outcome);

    Endpoint m_endpoint;
    /// From the request line's version to the last header that every request has.
    std::string m_commonHead;
    std::string m_request;
    QTcpSocket *m_socket = nullptr;
    QTimer m_deadline;
    ReplyParser m_parser;
    bool m_isBusy = false;
    std::optional<Result<HttpReply>> m_outcome;
    std::coroutine_handle<> m_waiter;
};

} // namespace laneway
