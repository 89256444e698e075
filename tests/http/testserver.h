#pragma once

#include "http/httpserver.h"

#include <QObject>

#include <atomic>

namespace laneway::test {

/// A started HttpServer on a free loopback port, with these routes:
///
///     /wait        answers when release() is called or its client hangs up
///     /stubborn    answers only when release() is called
///     /bytes?n=N   N bytes, after waiting for `room=N` if given; `repeatable` lets it be refused
///     /status?n=N  that status
///     /header      sends its query back as headers
///     /throw       throws at once, and /throw/later after waiting
///     /thread      names the thread and its event dispatcher
///     /request/..  the method, the peer, and each path part, parameter and header, one a line
///     any other    the request's body, or else its last path part
class TestServer : public QObject
{
    Q_OBJECT

public:
    explicit TestServer(HttpOptions options = {});

    [[nodiscard]] std::uint16_t port() const { return m_port; }
    [[nodiscard]] HttpServer &http() { return m_http; }
    /// Handlers that are waiting now.
    [[nodiscard]] int waiting() const { return m_waiting; }
    /// Hang-ups that waiting handlers were told of on their own thread.
    [[nodiscard]] int hangUps() const { return m_hangUps; }
    [[nodiscard]] int calls() const { return m_calls; }

Q_SIGNALS:
    void release();

private:
    QCoro::Task<Reply> handle(Request request);
    QCoro::Task<> wait(std::stop_token hangUp, bool endsOnHangUp);

    std::atomic<int> m_waiting = 0;
    std::atomic<int> m_hangUps = 0;
    std::atomic<int> m_calls = 0;
    std::uint16_t m_port = 0;
    HttpServer m_http;
};

} // namespace laneway::test
