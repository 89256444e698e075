#pragma once

#include "http/connection.h"

#include <QFuture>
#include <QPromise>
#include <QThread>

#include <atomic>
#include <unordered_set>

class QTimer;

namespace laneway {

/// A thread with an event loop, and the connections that it serves. Any thread may call it; the
/// calls take effect in order, on its own.
class Worker
{
public:
    /// `listener` is the listening socket, which is borrowed only during the call.
    Worker(Service &service, qintptr listener, const QString &threadName);
    /// Cuts the connections and joins the thread.
    ~Worker();

    /// Takes ownership of an accepted socket.
    void adopt(qintptr socket);
    [[nodiscard]] int load() const { return m_load; }

    /// No adopt() may follow. Connections still open after `patience` are cut.
    void drain(std::chrono::milliseconds patience);
    /// Finishes once drain() has taken effect and the last connection has gone.
    [[nodiscard]] QFuture<void> drained() const { return m_drained.future(); }

private:
    void open(qintptr socket);
    void forget(ClientConnection *connection);
    void cutAll();
    void finishIfDrained();

    Service &m_service;
    QThread m_thread;
    std::atomic<int> m_load = 0;
    QPromise<void> m_drained;

    /// Lives on the thread and owns its other objects. Only the thread uses what follows.
    QObject *m_root;
    ChannelHub *m_hub = nullptr;
    QTimer *m_sweepTimer;
    std::unordered_set<ClientConnection *> m_connections;
    bool m_isDraining = false;
};

} // namespace laneway
