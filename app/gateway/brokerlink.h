#pragma once

#include "client/endpoint.h"
#include "client/replyparser.h"
#include "engine/support/alarms.h"
#include "http/bodystream.h"
#include "store/async.h"

class QTcpSocket;

namespace laneway::gateway {

/// One keep-alive connection to a broker, for one thread and one exchange at a time. Unlike
/// HttpConnection it sends nothing before it is connected, so its user knows whether a request may
/// have arrived, and it reads a chunked reply no faster than that is taken. It closes on failure.
class BrokerLink : public QObject
{
public:
    BrokerLink(const Endpoint &endpoint, Alarms &alarms, QObject *parent);

    QCoro::Task<Result<>> open(std::chrono::milliseconds timeout);

    /// Finishes with the whole reply, or with the start of a chunked one: see isMidReply().
    QCoro::Task<Result<HttpReply>> exchange(std::string_view head, std::string_view body,
                                            std::chrono::milliseconds timeout);
    QCoro::Task<Result<BodyStream::Piece>> nextPiece(std::chrono::milliseconds timeout);

    /// Closes it, and fails what waits on it, which continues before this returns.
    void fail(const std::string &cause);

    [[nodiscard]] bool isMidReply() const { return m_isMidReply; }
    [[nodiscard]] bool hasTimedOut() const { return m_hasTimedOut; }
    /// Whether it can take a request. It asks the kernel, which may know of a close before Qt does.
    [[nodiscard]] bool isReady() const;

    Instant idleSince;

private:
    QCoro::Task<Result<>> wait(std::chrono::milliseconds timeout);
    QCoro::Task<Result<>> waitForInput(std::chrono::milliseconds timeout);
    void read();
    void wake();

    const Endpoint &m_endpoint;
    Alarms &m_alarms;
    QTcpSocket *m_socket;
    ReplyParser m_parser;
    std::optional<Error> m_failure;
    Completion<Done> *m_waiter = nullptr;
    bool m_isConnecting = false;
    bool m_isMidReply = false;
    bool m_isComplete = false;
    bool m_hasPeerClosed = false;
    bool m_hasTimedOut = false;
};

} // namespace laneway::gateway
