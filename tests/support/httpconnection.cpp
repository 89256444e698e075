#include "support/httpconnection.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace laneway::test {
namespace {

bool becomesReadable(int socket, Milliseconds time)
{
    const Stopwatch watch;
    pollfd watched{.fd = socket, .events = POLLIN};
    int ready = 0;
    do
        ready = ::poll(&watched, 1, int(std::max(time - watch.elapsed(), 0ms).count()));
    while (ready < 0 && errno == EINTR);
    return ready > 0;
}

} // namespace

QString Response::summary() const
{
    return "got " + QString::number(status) + ' ' + QString::fromUtf8(body.left(1000));
}

HttpConnection::HttpConnection(int port)
    : m_port(port), m_socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0))
{
    const timeval sendTimeout{.tv_sec = patience / 1s};
    ::setsockopt(m_socket, SOL_SOCKET, SO_SNDTIMEO, &sendTimeout, sizeof sendTimeout);
    const sockaddr_in address{.sin_family = AF_INET,
                              .sin_port = htons(std::uint16_t(port)),
                              .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (::connect(m_socket, reinterpret_cast<const sockaddr *>(&address), sizeof address) != 0)
        hangUp();
}

HttpConnection::HttpConnection(HttpConnection &&other) noexcept
    : m_port(other.m_port),
      m_socket(std::exchange(other.m_socket, -1)),
      m_unread(std::move(other.m_unread))
{
}

void HttpConnection::sendRequest(const QByteArray &method, const QByteArray &target,
                                 const QByteArray &body, const QByteArray &headers)
{
    QByteArray head = method + ' ' + target + " HTTP/1.1\r\nHost: 127.0.0.1:"
                      + QByteArray::number(m_port) + "\r\n" + headers;
    if (!body.isEmpty() || method == "POST")
        head += "Content-Length: " + QByteArray::number(body.size()) + "\r\n";
    sendBytes(head + "\r\n" + body);
}

void HttpConnection::sendBytes(const QByteArray &bytes)
{
    // A server may answer and close before it has read everything; receive() tells.
    for (qsizetype sent = 0; sent < bytes.size();) {
        const ssize_t count =
            ::send(m_socket, bytes.constData() + sent, bytes.size() - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return;
        sent += std::max<ssize_t>(count, 0);
    }
}

bool HttpConnection::answersWithin(Milliseconds time) const
{
    return m_socket < 0 || !m_unread.isEmpty() || becomesReadable(m_socket, time);
}

Response HttpConnection::receive(Milliseconds timeout)
{
    const Stopwatch watch;
    const auto noReply = [&] {
        return Response{.body = watch.elapsed() >= timeout ? "no reply in time" : "no connection"};
    };

    while (!m_unread.contains("\r\n\r\n")) {
        if (!readMore(timeout - watch.elapsed()))
            return noReply();
    }
    const qsizetype headSize = m_unread.indexOf("\r\n\r\n") + 4;
    QList<QByteArray> lines = m_unread.left(headSize - 4).split('\n');

    Response response;
    response.status = lines.takeFirst().split(' ').value(1).trimmed().toInt();
    for (const QByteArray &line : lines) {
        const qsizetype colon = line.indexOf(':');
        response.headers.insert(line.left(colon).toLower(), line.mid(colon + 1).trimmed());
    }

    const qsizetype bodySize = response.headers.value("content-length").toLongLong();
    while (m_unread.size() < headSize + bodySize) {
        if (!readMore(timeout - watch.elapsed()))
            return noReply();
    }
    response.body = m_unread.mid(headSize, bodySize);
    m_unread.remove(0, headSize + bodySize);
    return response;
}

void HttpConnection::hangUp()
{
    if (m_socket >= 0)
        ::close(std::exchange(m_socket, -1));
}

bool HttpConnection::readMore(Milliseconds timeout)
{
    if (m_socket < 0 || !becomesReadable(m_socket, timeout))
        return false;
    std::array<char, 65536> buffer;
    const ssize_t count = ::recv(m_socket, buffer.data(), buffer.size(), 0);
    if (count > 0)
        m_unread.append(buffer.data(), count);
    return count > 0;
}

} // namespace laneway::test
