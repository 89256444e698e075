#pragma once

#include <QByteArray>
#include <QMap>

#include <chrono>
#include <cstdint>
#include <memory>

struct ssl_st;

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
    void giveUpSendingAfter(std::chrono::milliseconds time);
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

    /// Shakes hands, trusting that file. `version` is the only one offered, if it is not 0.
    bool startTls(const QString &authorityFile, int version = 0);
    [[nodiscard]] QByteArray tlsFault() const { return m_tlsFault; }
    /// The common name of the server's certificate.
    [[nodiscard]] QByteArray serverName() const;
    bool sendBesideTls(const QByteArray &bytes);
    /// Sends TLS's close_notify, and leaves the socket open.
    void sayGoodbye();
    [[nodiscard]] bool sawGoodbye() const;

private:
    bool receive();

    int m_socket;
    std::shared_ptr<ssl_st> m_tls;
    QByteArray m_tlsFault;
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
