#include "http/worker.h"

#include "http/descriptor.h"
#include "http/eventdispatcher.h"

#include <QTcpSocket>
#include <QTimer>

namespace laneway {

using namespace std::chrono_literals;

namespace {

std::chrono::milliseconds sweepInterval(const HttpOptions &options)
{
    const auto shortest = std::min({options.idleTimeout, options.transferTimeout,
                                    options.lingerTimeout, options.handshakeTimeout});
    return std::clamp(shortest / 4, 5ms, 500ms);
}

} // namespace

Worker::Worker(Service &service, qintptr listener, const QString &threadName)
    : m_service(service), m_root(new QObject), m_sweepTimer(new QTimer(m_root))
{
    m_drained.start();
    m_sweepTimer->setInterval(sweepInterval(service.options));
    m_sweepTimer->callOnTimeout(m_root, [this] {
        const auto now = ClientConnection::Clock::now();
        for (ClientConnection *connection : m_connections)
            connection->sweep(now);
    });

    m_thread.setObjectName(threadName);
    useScalableDispatcher(m_thread);
    m_root->moveToThread(&m_thread);
    QObject::connect(&m_thread, &QThread::finished, m_root, &QObject::deleteLater);
    QMetaObject::invokeMethod(m_root, [this, duplicate = descriptor::duplicate(listener)] {
        m_hub = new ChannelHub(duplicate, m_root);
    });
    m_thread.start();
}

Worker::~Worker()
{
    QMetaObject::invokeMethod(m_root, [this] {
        cutAll();
        // Queued behind whatever the hang-ups posted, so that their handlers can still return.
        const auto quit = [this] { m_thread.quit(); };
        QMetaObject::invokeMethod(m_root, quit, Qt::QueuedConnection);
    });
    m_thread.wait();
}

void Worker::adopt(qintptr socket)
{
    ++m_load;
    QMetaObject::invokeMethod(m_root, [this, socket] { open(socket); });
}

void Worker::drain(std::chrono::milliseconds patience)
{
    QMetaObject::invokeMethod(m_root, [this, patience] {
        m_isDraining = true;
        for (ClientConnection *connection : m_connections)
            connection->drain();
        QTimer::singleShot(patience, m_root, [this] { cutAll(); });
        finishIfDrained();
    });
}

void Worker::open(qintptr socket)
{
    auto tcpSocket = std::make_unique<QTcpSocket>();
    if (!tcpSocket->setSocketDescriptor(socket)) {
        descriptor::close(socket);
        --m_load;
        return;
    }
    auto *connection = new ClientConnection(tcpSocket.release(), m_service, *m_hub, m_root);
    QObject::connect(connection, &QObject::destroyed, m_root,
                     [this, connection] { forget(connection); });
    m_connections.insert(connection);
    if (!m_sweepTimer->isActive())
        m_sweepTimer->start();
}

void Worker::forget(ClientConnection *connection)
{
    m_connections.erase(connection);
    --m_load;
    if (m_connections.empty())
        m_sweepTimer->stop();
    finishIfDrained();
}

void Worker::cutAll()
{
    for (ClientConnection *connection : m_connections)
        connection->cut();
}

void Worker::finishIfDrained()
{
    if (m_isDraining && m_connections.empty())
        m_drained.finish();
}

} // namespace laneway
