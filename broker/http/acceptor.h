#pragma once

#include "model/result.h"

#include <QHostAddress>
#include <QThread>

#include <cstdint>
#include <functional>

namespace laneway {

/// The listening socket. It has a thread of its own, so that no busy event loop delays a client.
class Acceptor
{
public:
    /// Takes ownership of an accepted socket, on the acceptor's thread.
    using Receiver = std::function<void(qintptr socket)>;

    Acceptor();
    ~Acceptor();

    /// Returns the port.
    Result<std::uint16_t> listen(const QHostAddress &address, std::uint16_t port);
    /// -1 if not listening. Not to be called after start().
    [[nodiscard]] qintptr socket() const;
    void start(Receiver receiver);
    /// Hands over the connections in the backlog and closes the socket. Then calls `closed`, on any
    /// thread.
    void close(const std::function<void()> &closed);

private:
    class Listener;

    QThread m_thread;
    /// Belongs to the thread once that runs.
    Listener *m_listener;
};

} // namespace laneway
