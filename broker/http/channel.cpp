#include "http/channel.h"

#include "http/syntax.h"
#include "model/text.h"

#include <QDateTime>
#include <QHttpServer>
#include <QLocale>
#include <QMetaEnum>
#include <QPointer>
#include <QTcpServer>
#include <QTcpSocket>
#include <QTimeZone>

#include <optional>

namespace laneway {

namespace {

using StatusCode = QHttpServerResponder::StatusCode;

/// Enough for the head of nearly every reply.
constexpr qsizetype usualHeadBytes = 256;

const QByteArray &currentDate()
{
    thread_local qint64 formattedAt = 0;
    thread_local QByteArray text;
    if (const qint64 now = QDateTime::currentSecsSinceEpoch(); now != formattedAt) {
        formattedAt = now;
        const QDateTime time = QDateTime::fromSecsSinceEpoch(now, QTimeZone::utc());
        text = QLocale::c().toString(time, u"ddd, dd MMM yyyy hh:mm:ss 'GMT'").toLatin1();
    }
    return text;
}

/// Qt cannot write a status that it has no phrase for. RFC 9110 lets x00 stand for any of its
/// class.
StatusCode writableStatus(int status)
{
    static const QMetaEnum known = QMetaEnum::fromType<StatusCode>();
    if (status < 200 || status > 599)
        return StatusCode::InternalServerError;
    return StatusCode(known.valueToKey(status) ? status : status / 100 * 100);
}

bool isWrittenByAdapter(std::string_view name)
{
    constexpr std::string_view names[] = {"content-length", "transfer-encoding", "connection",
                                          "date"};
    return std::ranges::any_of(names, [name](auto own) { return equalsIgnoringCase(name, own); });
}

void appendHeader(QByteArray &head, QByteArrayView name, QByteArrayView value)
{
    head.append(name).append(": ").append(value).append("\r\n");
}

/// A handler may have taken the name or the value from a user, who must not start a new line.
void appendHandlerHeader(QByteArray &head, std::string_view name, std::string value)
{
    if (!syntax::isToken(name) || isWrittenByAdapter(name))
        return;
    std::ranges::replace_if(value, syntax::isControl, ' ');
    appendHeader(head, name, value);
}

NamedValues headersOf(const QHttpServerRequest &request)
{
#if QT_VERSION >= QT_VERSION_CHECK(6, 8, 0)
    const auto parsed = request.headers().toListOfPairs();
#else
    const auto parsed = request.headers();
#endif
    NamedValues headers;
    headers.reserve(std::size_t(parsed.size()));
    for (const auto &[name, value] : parsed) {
        std::string &key = headers.emplace_back(name.toStdString(), value.toStdString()).first;
        std::ranges::transform(key, key.begin(), syntax::lowerCase);
    }
    return headers;
}

} // namespace

class Channel::Socket : public QTcpSocket
{
public:
    Socket()
    {
        setOpenMode(ReadWrite);
        setSocketState(ConnectedState);
    }

    ~Socket() override
    {
        m_responder.reset();
        setSocketState(UnconnectedState);
        delete m_adopter;
    }

    /// Qt 6.8 makes a socket the child of the object that reads it, and that the server's. The
    /// responder needs the reader, and may outlive the server.
    void reverseAdoption()
    {
        m_adopter = parent();
        setParent(nullptr);
        if (m_adopter)
            m_adopter->setParent(nullptr);
    }

    bool submit(const RequestHead &head, const Receiver &receiver)
    {
        // The target stays outside, because QUrl would rewrite it.
        m_input.assign(head.method)
            .append(" / HTTP/1.1\r\n")
            .append(head.headerLines)
            .append("\r\n");
        m_unread = m_input;
        s_submitting = this;
        Q_EMIT readyRead();
        if (!m_responder)
            return false;
        receiver(std::move(m_headers));
        return true;
    }

    /// Takes the request that is being submitted on this thread.
    static void receive(const QHttpServerRequest &request, QHttpServerResponder &responder)
    {
        s_submitting->m_responder.emplace(std::move(responder));
        s_submitting->m_headers = headersOf(request);
    }

    /// The headers bypass the responder: in Qt 6.8 it decides Content-Length itself, which is wrong
    /// for HEAD, for 204 and for a streamed body.
    QByteArray respond(const Reply &reply, Framing framing)
    {
        const bool hasContent = reply.status != 204 && reply.status != 304;
        const std::string_view body =
            hasContent && !framing.omitsBody && !reply.rest ? std::string_view(reply.body) : "";
        m_output.reserve(usualHeadBytes + qsizetype(body.size()));

        writeStatusLine(writableStatus(reply.status));
        appendHeader(m_output, "Date", currentDate());
        if (hasContent) {
            if (!reply.contentType.empty())
                appendHandlerHeader(m_output, "Content-Type", reply.contentType);
            if (!reply.rest)
                appendHeader(m_output, "Content-Length", std::to_string(reply.body.size()));
            else if (framing.isChunked)
                appendHeader(m_output, "Transfer-Encoding", "chunked");
        }
        if (!framing.connection.empty())
            appendHeader(m_output, "Connection", framing.connection);
        for (const auto &[name, value] : reply.headers)
            appendHandlerHeader(m_output, name, value);
        m_output.append("\r\n").append(QByteArrayView(body));
        return std::exchange(m_output, {});
    }

    [[nodiscard]] qint64 bytesAvailable() const override
    {
        return qint64(m_unread.size()) + QTcpSocket::bytesAvailable();
    }

protected:
    qint64 readData(char *data, qint64 maxSize) override
    {
        const std::size_t count = m_unread.copy(data, std::size_t(maxSize));
        m_unread.remove_prefix(count);
        return qint64(count);
    }

    qint64 writeData(const char *data, qint64 size) override
    {
        m_output.append(data, size);
        return size;
    }

private:
    /// Ends the request for QHttpServer, which then takes another.
    void writeStatusLine(StatusCode status)
    {
#if QT_VERSION >= QT_VERSION_CHECK(6, 8, 0)
        m_responder->write(QHttpHeaders(), status);
        m_output.truncate(m_output.indexOf('\n') + 1);
#else
        m_responder->writeStatusLine(status);
#endif
        m_responder.reset();
    }

    static inline thread_local Socket *s_submitting = nullptr;

    std::string m_input;
    std::string_view m_unread;
    QByteArray m_output;
    NamedValues m_headers;
    std::optional<QHttpServerResponder> m_responder;
    QPointer<QObject> m_adopter;
};

/// The QTcpServer through which channels enter QHttpServer. It accepts nothing itself.
class ChannelHub::Door : public QTcpServer
{
public:
    /// Not through addPendingConnection(), whose queue only a listening server may empty.
    void admit(QTcpSocket *socket)
    {
        m_pending = socket;
        QMetaObject::invokeMethod(this, "pendingConnectionAvailable", Qt::DirectConnection);
    }

    QTcpSocket *nextPendingConnection() override { return std::exchange(m_pending, nullptr); }

private:
    QTcpSocket *m_pending = nullptr;
};

ChannelHub::ChannelHub(qintptr listener, QObject *parent)
    : QObject(parent), m_server(new QHttpServer(this)), m_door(new Door)
{
    // With no routes, every request arrives here.
#if QT_VERSION >= QT_VERSION_CHECK(6, 8, 0)
    m_server->setMissingHandler(this, &Channel::Socket::receive);
#else
    m_server->setMissingHandler(
        [](const QHttpServerRequest &request, QHttpServerResponder &&responder) {
            Channel::Socket::receive(request, responder);
        });
#endif

    // bind() takes ownership, and objects to a server that is not listening at the time.
    m_door->setSocketDescriptor(listener);
    m_server->bind(m_door);
    m_door->close();
}

Channel::Channel(ChannelHub &hub) : m_socket(std::make_unique<Socket>())
{
    hub.m_door->admit(m_socket.get());
    m_socket->reverseAdoption();
}

Channel::~Channel() = default;

bool Channel::submit(const RequestHead &head, const Receiver &receiver)
{
    return m_socket->submit(head, receiver);
}

QByteArray Channel::respond(const Reply &reply, Framing framing)
{
    return m_socket->respond(reply, framing);
}

} // namespace laneway
