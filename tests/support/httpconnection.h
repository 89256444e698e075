#pragma once

#include "support/json.h"
#include "support/waiting.h"

#include <QByteArray>
#include <QMap>

namespace laneway::test {

struct Response {
    /// 0 if no whole reply came; `body` then says why.
    int status = 0;
    /// By lower-case name.
    QMap<QByteArray, QByteArray> headers;
    QByteArray body;

    [[nodiscard]] Json json() const { return Json::parse(body); }
    [[nodiscard]] QString error() const { return json()["error"].text(); }
    /// The status and the start of the body, for a failure message.
    [[nodiscard]] QString summary() const;
};

/// A blocking HTTP/1.1 connection to a loopback port. It needs no event loop.
class HttpConnection
{
public:
    explicit HttpConnection(int port);
    HttpConnection(HttpConnection &&other) noexcept;
    ~HttpConnection() { hangUp(); }

    /// `headers` are whole lines, each ending in CRLF.
    void sendRequest(const QByteArray &method, const QByteArray &target,
                     const QByteArray &body = {}, const QByteArray &headers = {});
    void sendBytes(const QByteArray &bytes);

    /// Whether a reply begins, or the connection ends, within `time`.
    [[nodiscard]] bool answersWithin(Milliseconds time) const;
    Response receive(Milliseconds timeout = patience);
    void hangUp();

private:
    /// False at the end of the stream or of the time.
    bool readMore(Milliseconds timeout);

    int m_port;
    int m_socket;
    QByteArray m_unread;
};

} // namespace laneway::test

/// Verifies a Response's status, showing its body otherwise.
#define VERIFY_STATUS(response, expected)                                                          \
    do {                                                                                           \
        const laneway::test::Response response_ = (response);                                      \
        QVERIFY2(response_.status == (expected), qUtf8Printable(response_.summary()));             \
    } while (false)

/// Verifies a Response's status, and that its `error` contains `part`.
#define VERIFY_ERROR(response, expected, part)                                                     \
    do {                                                                                           \
        const laneway::test::Response response_ = (response);                                      \
        QVERIFY2(response_.status == (expected) && response_.error().contains(part),               \
                 qUtf8Printable(response_.summary()));                                             \
    } while (false)
