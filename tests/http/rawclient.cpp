#include "rawclient.h"

#include <QDeadlineTimer>
#include <QList>

#include <array>
#include <csignal>

#include <netinet/in.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace laneway::test {

RawClient::RawClient() : m_socket(::socket(AF_INET, SOCK_STREAM, 0))
{
    const timeval patience{.tv_sec = 10};
    for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
        ::setsockopt(m_socket, SOL_SOCKET, option, &patience, sizeof patience);
}

RawClient::RawClient(std::uint16_t port) : RawClient()
{
    if (!connectTo(port))
        qFatal("cannot connect to the test server: %s", qPrintable(qt_error_string()));
}

RawClient::~RawClient()
{
    close();
}

bool RawClient::connectTo(std::uint16_t port)
{
    const sockaddr_in address{
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    return ::connect(m_socket, reinterpret_cast<const sockaddr *>(&address), sizeof address) == 0;
}

void RawClient::giveUpSendingAfter(std::chrono::milliseconds time)
{
    const timeval patience{.tv_sec = time.count() / 1000, .tv_usec = time.count() % 1000 * 1000};
    ::setsockopt(m_socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
}

bool RawClient::send(const QByteArray &bytes)
{
    return m_tls ? SSL_write(m_tls.get(), bytes.data(), int(bytes.size())) == bytes.size()
                 : sendBesideTls(bytes);
}

bool RawClient::sendBesideTls(const QByteArray &bytes)
{
    return ::send(m_socket, bytes.data(), std::size_t(bytes.size()), MSG_NOSIGNAL) == bytes.size();
}

RawReply RawClient::readReply(bool hasBody)
{
    while (!m_input.contains("\r\n\r\n")) {
        if (!receive())
            return {};
    }
    if (!m_input.startsWith("HTTP/1.1 "))
        return {};

    const qsizetype headSize = m_input.indexOf("\r\n\r\n") + 4;
    RawReply reply{.status = m_input.mid(9, 3).toInt()};
    for (const QByteArray &line : m_input.first(headSize - 4).split('\n').mid(1)) {
        const qsizetype colon = line.indexOf(':');
        reply.headers.insert(line.left(colon).toLower(), line.mid(colon + 1).trimmed());
    }

    const qsizetype bodySize = hasBody ? reply.headers.value("content-length").toLongLong() : 0;
    while (m_input.size() < headSize + bodySize) {
        if (!receive())
            return {};
    }
    reply.body = m_input.mid(headSize, bodySize);
    m_input.remove(0, headSize + bodySize);
    return reply;
}

RawReply RawClient::exchange(const QByteArray &request)
{
    return send(request) ? readReply() : RawReply();
}

bool RawClient::isQuietFor(std::chrono::milliseconds time)
{
    pollfd entry{.fd = m_socket, .events = POLLIN};
    const QDeadlineTimer deadline(time);
    while (m_input.isEmpty() && ::poll(&entry, 1, int(deadline.remainingTime())) != 0) {
        // Session tickets are no answer.
        char byte = 0;
        if (m_tls)
            SSL_clear_mode(m_tls.get(), SSL_MODE_AUTO_RETRY);
        if (!m_tls
            || SSL_get_error(m_tls.get(), SSL_peek(m_tls.get(), &byte, 1)) != SSL_ERROR_WANT_READ)
            return false;
    }
    return m_input.isEmpty();
}

bool RawClient::seesClose()
{
    return m_input.isEmpty() && !receive() && !m_timedOut;
}

void RawClient::close()
{
    if (m_socket != -1)
        ::close(std::exchange(m_socket, -1));
}

void RawClient::reset()
{
    const linger never{.l_onoff = 1, .l_linger = 0};
    ::setsockopt(m_socket, SOL_SOCKET, SO_LINGER, &never, sizeof never);
    close();
}

bool RawClient::startTls(const QString &authorityFile, int version)
{
    // OpenSSL writes without MSG_NOSIGNAL.
    std::signal(SIGPIPE, SIG_IGN);
    ERR_clear_error();
    const std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
    SSL_CTX_load_verify_file(context.get(), qPrintable(authorityFile));
    SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
    SSL_CTX_set_security_level(context.get(), 0);
    SSL_CTX_set_min_proto_version(context.get(), version);
    SSL_CTX_set_max_proto_version(context.get(), version);
    m_tls.reset(SSL_new(context.get()), SSL_free);
    SSL_set_fd(m_tls.get(), m_socket);
    const bool isOpen = SSL_connect(m_tls.get()) == 1;
    m_tlsFault = ERR_reason_error_string(ERR_get_error());
    return isOpen;
}

QByteArray RawClient::serverName() const
{
    std::array<char, 64> name{};
    X509_NAME_get_text_by_NID(X509_get_subject_name(SSL_get0_peer_certificate(m_tls.get())),
                              NID_commonName, name.data(), int(name.size()));
    return name.data();
}

void RawClient::sayGoodbye()
{
    SSL_shutdown(m_tls.get());
}

bool RawClient::sawGoodbye() const
{
    return (SSL_get_shutdown(m_tls.get()) & SSL_RECEIVED_SHUTDOWN) != 0;
}

bool RawClient::receive()
{
    char buffer[65536];
    errno = 0;
    if (m_tls)
        SSL_set_mode(m_tls.get(), SSL_MODE_AUTO_RETRY);
    const ssize_t count = m_tls ? SSL_read(m_tls.get(), buffer, sizeof buffer)
                                : ::recv(m_socket, buffer, sizeof buffer, 0);
    m_timedOut = count < 0 && errno == EAGAIN;
    if (count > 0)
        m_input.append(buffer, count);
    return count > 0;
}

QByteArray get(const QByteArray &target, const QByteArray &headers)
{
    return "GET " + target + " HTTP/1.1\r\nHost: localhost\r\n" + headers + "\r\n";
}

QByteArray postHead(const QByteArray &target, qsizetype length, const QByteArray &headers)
{
    return "POST " + target + " HTTP/1.1\r\nHost: localhost\r\nContent-Length: "
           + QByteArray::number(length) + "\r\n" + headers + "\r\n";
}

QByteArray post(const QByteArray &target, const QByteArray &body)
{
    return postHead(target, body.size()) + body;
}

QByteArray chunkedHead(const QByteArray &headers)
{
    return "POST /echo HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n" + headers
           + "\r\n";
}

QByteArray chunk(const QByteArray &data)
{
    return QByteArray::number(data.size(), 16) + "\r\n" + data + "\r\n";
}

} // namespace laneway::test
