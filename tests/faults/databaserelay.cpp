#include "faults/databaserelay.h"

#include "support/waiting.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>

namespace laneway::test {
namespace {

constexpr int pollMs = 50;

/// Empty at the end of the stream.
QByteArray readSome(int socket)
{
    QByteArray bytes(65536, Qt::Uninitialized);
    bytes.resize(std::max<ssize_t>(::recv(socket, bytes.data(), bytes.size(), 0), 0));
    return bytes;
}

bool writeAll(int socket, const QByteArray &bytes)
{
    return ::send(socket, bytes.constData(), bytes.size(), MSG_NOSIGNAL) == bytes.size();
}

/// Discards what the database says until it is ready for a query outside any transaction.
void discardReply(int database)
{
    const QByteArray readyAndIdle("Z\0\0\0\5I", 6);
    QByteArray reply;
    pollfd watched{.fd = database, .events = POLLIN};
    while (!reply.contains(readyAndIdle) && ::poll(&watched, 1, int(patience.count())) > 0) {
        const QByteArray bytes = readSome(database);
        if (bytes.isEmpty())
            return;
        reply += bytes;
    }
}

int connectTo(const QByteArray &path)
{
    const int socket = ::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    sockaddr_un address{.sun_family = AF_UNIX};
    qstrncpy(address.sun_path, path.constData(), sizeof address.sun_path);
    if (::connect(socket, reinterpret_cast<sockaddr *>(&address), sizeof address) != 0)
        fail("The relay cannot reach the database");
    return socket;
}

} // namespace

DatabaseRelay::DatabaseRelay(const TestDatabase &database)
    : m_databaseSocket((database.sql("SHOW unix_socket_directories").remove('"') + "/.s.PGSQL."
                        + database.sql("SHOW port"))
                           .toUtf8()),
      m_listener(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0))
{
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto *generic = reinterpret_cast<sockaddr *>(&address);
    socklen_t size = sizeof address;
    const int on = 1;
    ::setsockopt(m_listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (::bind(m_listener, generic, size) != 0 || ::listen(m_listener, SOMAXCONN) != 0
        || ::getsockname(m_listener, generic, &size) != 0)
        qFatal("The relay cannot listen");

    m_connectionString = database.connectionString()
                         + " host=127.0.0.1 port=" + QString::number(ntohs(address.sin_port));
    m_acceptor =
        std::jthread([this](const std::stop_token &stopped) { acceptConnections(stopped); });
}

DatabaseRelay::~DatabaseRelay()
{
    m_acceptor.request_stop();
    m_acceptor.join();
    ::close(m_listener);
}

void DatabaseRelay::arm(Cut cut, const QByteArray &marker)
{
    const std::scoped_lock lock(m_mutex);
    m_armed = cut;
    m_marker = marker;
}

void DatabaseRelay::acceptConnections(const std::stop_token &stopped)
{
    std::vector<std::jthread> carriers;
    pollfd watched{.fd = m_listener, .events = POLLIN};
    while (!stopped.stop_requested()) {
        const int broker = ::poll(&watched, 1, pollMs) > 0
                               ? ::accept4(m_listener, nullptr, nullptr, SOCK_CLOEXEC)
                               : -1;
        if (broker < 0)
            continue;
        carriers.emplace_back([this, broker, stopped] {
            const int database = connectTo(m_databaseSocket);
            carry(broker, database, stopped);
            ::close(broker);
            ::close(database);
        });
    }
}

void DatabaseRelay::carry(int broker, int database, const std::stop_token &stopped)
{
    std::array<pollfd, 2> watched{
        {{.fd = broker, .events = POLLIN}, {.fd = database, .events = POLLIN}}};
    while (!stopped.stop_requested()) {
        if (::poll(watched.data(), watched.size(), pollMs) <= 0)
            continue;
        const bool fromBroker = watched[1].revents == 0;
        const QByteArray bytes = readSome(fromBroker ? broker : database);
        const std::optional<Cut> cut = fromBroker ? triggeredBy(bytes) : std::nullopt;
        if (!cut) {
            if (bytes.isEmpty() || !writeAll(fromBroker ? database : broker, bytes))
                return;
            continue;
        }

        if (cut == Cut::DelayRequest) {
            ::shutdown(broker, SHUT_RDWR);
            std::this_thread::sleep_for(500ms);
        }
        if (cut != Cut::LoseRequest && writeAll(database, bytes))
            discardReply(database);
        ++m_cutsMade;
        return;
    }
}

std::optional<DatabaseRelay::Cut> DatabaseRelay::triggeredBy(const QByteArray &bytes)
{
    const std::scoped_lock lock(m_mutex);
    return m_armed && bytes.contains(m_marker) ? std::exchange(m_armed, std::nullopt)
                                               : std::nullopt;
}

} // namespace laneway::test
