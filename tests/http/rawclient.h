#pragma once

#include <QByteArray>
#include <QMap>

#include <chrono>
#include <cstdint>

namespace laneway::test {

struct RawReply {
    /// 0 if no whole reply came.
    int status = 0;
    /// Names are in lower case.
    QMap<QByteArray, QByteArray> headers;
    QByteArray body;
};

/// A blocking loopback client that sends exactly the bytes it is given. Each call gives up after
/// ten seconds.
class RawClient
{
public:
    /// Opens a socket without connecting it.
    RawClient();
    explicit RawClient(std::uint16_t port);
    ~RawClient();
    RawClient(const RawClient &) = delete;
    RawClient &operator=(const RawClient &) = delete;

    bool connectTo(std::uint16_t port);
    bool send(const QByteArray &bytes);
    RawReply readReply(bool hasBody = true);
    RawReply exchange(const QByteArray &request);

    /// Whether neither a byte nor a close comes for that long.
    [[nodiscard]] bool isQuietFor(std::chrono::milliseconds time);
    /// Whether the server closes with no further byte.
    [[nodiscard]] bool seesClose();
    void close();
    /// Closes with a TCP reset.
    void reset();

private:
    bool receive();

    int m_socket;
    bool m_timedOut = false;
    QByteArray m_input;
};

/// `headers` are whole lines.
QByteArray get(const QByteArray &target, const QByteArray &headers = {});
QByteArray postHead(const QByteArray &target, qsizetype length, const QByteArray &headers = {});
QByteArray post(const QByteArray &target, const QByteArray &body);
QByteArray chunkedHead(const QByteArray &headers = {});
QByteArray chunk(const QByteArray &data);

} // namespace laneway::test
