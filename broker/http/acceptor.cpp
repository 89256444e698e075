#include "http/acceptor.h"

#include "http/descriptor.h"

#include <QLoggingCategory>
#include <QNetworkProxy>
#include <QSocketNotifier>
#include <QTcpServer>
#include <QTimer>

namespace laneway {

using namespace std::chrono_literals;

namespace {

Q_LOGGING_CATEGORY(acceptLog, "laneway.http")

/// The kernel lowers this to its own limit, net.core.somaxconn on Linux.
constexpr int backlog = 65535;
constexpr auto acceptRetryDelay = 50ms;
constexpr auto warningInterval = 10s;

std::string listenFailure(const QTcpServer &server)
{
    switch (server.serverError()) {
    case QAbstractSocket::AddressInUseError:
        return "the port is already in use";
    case QAbstractSocket::SocketAddressNotAvailableError:
        return "the address is not available on this machine";
    case QAbstractSocket::SocketAccessError:
        return "permission denied; ports below 1024 need privileges";
    default:
        return server.errorString().toStdString();
    }
}

} // namespace

/// QTcpServer only binds. It remembers just the first error of accept(), which is nearly always
/// "try again", so out of descriptors it would spin without a word.
class Acceptor::Listener : public QTcpServer
{
public:
    Listener()
    {
        setProxy(QNetworkProxy::NoProxy);
        setListenBacklogSize(backlog);
    }

    void start(Receiver receiver)
    {
        m_receiver = std::move(receiver);
        m_notifier = std::make_unique<QSocketNotifier>(socketDescriptor(), QSocketNotifier::Read);
        connect(m_notifier.get(), &QSocketNotifier::activated, this, &Listener::acceptAll);
    }

    void stop()
    {
        if (m_notifier)
            acceptAll();
        m_notifier.reset();
        close();
    }

private:
    void acceptAll()
    {
        auto socket = descriptor::accept(socketDescriptor());
        for (; socket && socket->has_value(); socket = descriptor::accept(socketDescriptor()))
            m_receiver(**socket);
        if (!socket)
            retryLater(socket.error());
    }

    void retryLater(const Error &error)
    {
        if (m_nextWarning.hasExpired()) {
            m_nextWarning.setRemainingTime(warningInterval);
            qCWarning(acceptLog, "New connections must wait: %s", error.message.c_str());
        }
        m_notifier->setEnabled(false);
        QTimer::singleShot(acceptRetryDelay, m_notifier.get(),
                           [this] { m_notifier->setEnabled(true); });
    }

    Receiver m_receiver;
    std::unique_ptr<QSocketNotifier> m_notifier;
    QDeadlineTimer m_nextWarning;
};

Acceptor::Acceptor() : m_listener(new Listener)
{
    m_thread.setObjectName(QStringLiteral("http-accept"));
}

Acceptor::~Acceptor()
{
    if (!m_thread.isRunning())
        delete m_listener;
    m_thread.quit();
    m_thread.wait();
}

Result<std::uint16_t> Acceptor::listen(const QHostAddress &address, std::uint16_t port)
{
    if (!m_listener->listen(address, port)) {
        const bool isTaken = m_listener->serverError() == QAbstractSocket::AddressInUseError;
        return Error{isTaken ? Error::Kind::Conflict : Error::Kind::Invalid,
                     "cannot listen on " + address.toString().toStdString() + " port "
                         + std::to_string(port) + ": " + listenFailure(*m_listener)};
    }
    m_listener->pauseAccepting();
    return m_listener->serverPort();
}

qintptr Acceptor::socket() const
{
    return m_listener->socketDescriptor();
}

void Acceptor::start(Receiver receiver)
{
    m_listener->moveToThread(&m_thread);
    QObject::connect(&m_thread, &QThread::finished, m_listener, &QObject::deleteLater);
    QMetaObject::invokeMethod(
        m_listener, [this, receiver = std::move(receiver)] { m_listener->start(receiver); });
    m_thread.start();
}

void Acceptor::close(const std::function<void()> &closed)
{
    QMetaObject::invokeMethod(m_listener, [this, closed] {
        m_listener->stop();
        closed();
    });
}

} // namespace laneway
