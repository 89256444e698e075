#include "connection.h"

#include "access.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QHostInfo>
#include <QNetworkProxy>
#include <QSslConfiguration>
#include <QSslSocket>
#include <QThread>

namespace laneway::client::detail {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t mostIdle = 64;
/// A host that drops packets must not use up the time that the other brokers need.
constexpr std::chrono::milliseconds longestConnect = 5s;

int millisecondsLeft(const QDeadlineTimer &deadline)
{
    return int(std::clamp<qint64>(deadline.remainingTime(), 0, std::numeric_limits<int>::max()));
}

/// Zero unless `start`, the first bytes of a reply, has the header with a number of seconds.
std::chrono::seconds retryAfterOf(const QByteArray &start)
{
    const QByteArray name = "\r\nretry-after:";
    const QByteArray head = start.left(start.indexOf("\r\n\r\n") + 2).toLower();
    const qsizetype at = head.indexOf(name);
    if (at < 0)
        return {};
    const QByteArray rest = head.mid(at + name.size());
    return std::chrono::seconds(rest.left(rest.indexOf('\r')).trimmed().toUInt());
}

Exchange readReply(QTcpSocket &socket, const QDeadlineTimer &deadline)
{
    ReplyParser parser;
    QByteArray start;
    for (;;) {
        const bool isOpen = socket.state() == QAbstractSocket::ConnectedState;
        const QByteArray bytes = socket.isReadable() ? socket.readAll() : QByteArray();
        if (std::size_t(start.size()) < ReplyParser::maxHeaderBytes)
            start += bytes;
        const Result<bool> fed = parser.feed({bytes.constData(), std::size_t(bytes.size())});
        if (!fed)
            return {.end = Exchange::End::Unanswered, .cause = fed.error().message};
        if (*fed || (!isOpen && parser.endOfStream()))
            return {.reply = parser.take(), .retryAfter = retryAfterOf(start)};
        if (!isOpen)
            return {.end = Exchange::End::Unanswered, .cause = socket.errorString().toStdString()};
        if (deadline.hasExpired())
            return {.end = Exchange::End::Unanswered, .cause = "no reply in time"};
        socket.waitForReadyRead(millisecondsLeft(deadline));
    }
}

/// Makes Qt's global objects before any worker needs them.
void prepareQt(bool needsTls)
{
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    // Qt takes the first thread that it meets for the main one.
    (void)QThread::currentThread();
    if (QCoreApplication::instance() != nullptr)
        return;
    // Without an application, each of them warns that it has none to be destroyed with.
    const QtMessageHandler usual =
        qInstallMessageHandler([](QtMsgType, const QMessageLogContext &, const QString &) {});
    QHostInfo::abortHostLookup(-1);
    if (needsTls)
        (void)QSslSocket::supportsSsl();
    qInstallMessageHandler(usual);
}

} // namespace

Connections::Connections(Endpoint endpoint, const std::string &caFile)
    : m_endpoint(std::move(endpoint))
{
    const bool needsTls = m_endpoint.usesTls || !caFile.empty();
    prepareQt(needsTls);
    if (!needsTls)
        return;
    require(QSslSocket::supportsSsl(), "TLS is not available: Qt's OpenSSL plugin is missing");
    m_tls = std::make_unique<QSslConfiguration>(QSslConfiguration::defaultConfiguration());
    require(caFile.empty() || m_tls->addCaCertificates(QString::fromStdString(caFile)),
            "no PEM certificate is in " + caFile);
}

Connections::~Connections()
{
    for (const std::unique_ptr<QTcpSocket> &socket : m_idle)
        socket->moveToThread(QThread::currentThread());
}

Exchange Connections::send(std::string_view method, std::string_view target, std::string_view token,
                           std::string_view body, std::chrono::milliseconds timeout)
{
    const QDeadlineTimer deadline(timeout);
    Exchange exchange;
    std::unique_ptr<QTcpSocket> socket = takeIdle();
    if (!socket)
        socket = open(std::min(timeout, longestConnect), exchange);
    if (!socket)
        return exchange;

    std::string request(method);
    request.append(" ").append(m_endpoint.pathPrefix).append(target);
    request.append(" HTTP/1.1\r\nHost: ").append(m_endpoint.authority);
    if (!token.empty())
        request.append("\r\nAuthorization: Bearer ").append(token);
    if (!body.empty()) {
        request.append("\r\nContent-Type: application/json\r\nContent-Length: ")
            .append(std::to_string(body.size()));
    }
    request.append("\r\n\r\n").append(body);
    socket->write(request.data(), qint64(request.size()));
    socket->flush();

    exchange = readReply(*socket, deadline);
    if (exchange.end == Exchange::End::Replied && exchange.reply.keepsAlive
        && socket->bytesToWrite() == 0) {
        keep(std::move(socket));
    } else {
        socket->abort();
    }
    return exchange;
}

std::unique_ptr<QTcpSocket> Connections::takeIdle()
{
    const std::scoped_lock lock(m_mutex);
    while (!m_idle.empty()) {
        std::unique_ptr<QTcpSocket> socket = std::move(m_idle.back());
        m_idle.pop_back();
        socket->moveToThread(QThread::currentThread());
        // Looking for input finds out whether the broker has hung up meanwhile.
        if (socket->state() == QAbstractSocket::ConnectedState && !socket->waitForReadyRead(0)
            && socket->state() == QAbstractSocket::ConnectedState) {
            return socket;
        }
    }
    return nullptr;
}

void Connections::keep(std::unique_ptr<QTcpSocket> socket)
{
    // Each move posts events to the socket's parts, and no event loop may ever take them.
    for (QObject *part : socket->findChildren<QObject *>())
        QCoreApplication::removePostedEvents(part);
    const std::scoped_lock lock(m_mutex);
    if (m_idle.size() < mostIdle) {
        socket->moveToThread(nullptr);
        m_idle.push_back(std::move(socket));
    }
}

std::unique_ptr<QTcpSocket> Connections::open(std::chrono::milliseconds timeout,
                                              Exchange &exchange) const
{
    std::unique_ptr<QTcpSocket> socket =
        m_endpoint.usesTls ? std::make_unique<QSslSocket>() : std::make_unique<QTcpSocket>();
    socket->setProxy(QNetworkProxy::NoProxy);
    const QString host = QString::fromStdString(m_endpoint.host);
    bool isOpen = false;
    if (auto *secure = qobject_cast<QSslSocket *>(socket.get())) {
        secure->setSslConfiguration(*m_tls);
        secure->connectToHostEncrypted(host, m_endpoint.port);
        isOpen = secure->waitForEncrypted(int(timeout.count()));
    } else {
        socket->connectToHost(host, m_endpoint.port);
        isOpen = socket->waitForConnected(int(timeout.count()));
    }
    if (isOpen) {
        socket->setSocketOption(QAbstractSocket::LowDelayOption, 1);
        return socket;
    }
    const auto *secure = qobject_cast<QSslSocket *>(socket.get());
    const bool isUntrusted = secure != nullptr && !secure->sslHandshakeErrors().isEmpty();
    exchange = {.end = isUntrusted ? Exchange::End::Untrusted : Exchange::End::NeverSent,
                .cause = socket->errorString().toStdString()};
    return nullptr;
}

} // namespace laneway::client::detail
