#include "http/channel.h"

#include "http/syntax.h"
#include "model/text.h"

#include <QDateTime>
#include <QHttpServer>
#include <QLocale>
#include <QMetaEnum>
#include <QTcpServer>
#include <QTcpSocket>

#include <optional>

namespace laneway {

namespace {

using StatusCode = QHttpServerResponder::StatusCode;

/// Enough for the head of nearly every reply.
constexpr qsizetype usualHeadBytes = 256;

/// Valid while `text` is.
QByteArray borrowed(std::string_view text)
{
    return QByteArray::fromRawData(text.data(), qsizetype(text.size()));
}

const QByteArray &currentDate()
{
    thread_local qint64 formattedAt = 0;
    thread_local QByteArray text;
    if (const qint64 now = QDateTime::currentSecsSinceEpoch(); now != formattedAt) {
        formattedAt = now;
        const QDateTime time = QDateTime::fromSecsSinceEpoch(now, Qt::UTC);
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

/// A handler may have taken the name or the value from a user, who must not start a new line.
void writeHandlerHeader(QHttpServerResponder &responder, std::string_view name, std::string value)
{
    if (!syntax::isToken(name) || isWrittenByAdapter(name))
        return;
    std::ranges::replace_if(value, syntax::isControl, ' ');
    responder.writeHeader(borrowed(name), borrowed(value));
}

NamedValues headersOf(const QHttpServerRequest &request)
{
    const auto parsed = request.headers();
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

    ~Socket() override { setSocketState(UnconnectedState); }

    bool submit(const RequestHead &head, const Receiver &receiver)
    {
        // The target stays outside, because QUrl would rewrite it.
        m_input.assign(head.method)
            .append(" / HTTP/1.1\r\n")
            .append(head.headerLines)
            .append("\r\n");
        m_unread = m_input;
        m_receiver = &receiver;
        Q_EMIT readyRead();
        return std::exchange(m_receiver, nullptr) == nullptr;
    }

    void receive(const QHttpServerRequest &request, QHttpServerResponder &&responder)
    {
        m_responder.emplace(std::move(responder));
        (*std::exchange(m_receiver, nullptr))(headersOf(request));
    }

    QByteArray respond(const Reply &reply, Framing framing)
    {
        const bool hasContent = reply.status != 204 && reply.status != 304;
        const std::string_view body =
            hasContent && !framing.omitsBody && !reply.rest ? std::string_view(reply.body) : "";
        m_output.reserve(usualHeadBytes + qsizetype(body.size()));

        QHttpServerResponder &responder = *m_responder;
        responder.writeStatusLine(writableStatus(reply.status));
        responder.writeHeader(borrowed("Date"), currentDate());
        if (hasContent) {
            if (!reply.contentType.empty())
                writeHandlerHeader(responder, "Content-Type", reply.contentType);
            if (!reply.rest) {
                responder.writeHeader(borrowed("Content-Length"),
                                      borrowed(std::to_string(reply.body.size())));
            } else if (framing.isChunked) {
                responder.writeHeader(borrowed("Transfer-Encoding"), borrowed("chunked"));
            }
        }
        if (!framing.connection.empty())
            responder.writeHeader(borrowed("Connection"), borrowed(framing.connection));
        for (const auto &[name, value] : reply.headers)
            writeHandlerHeader(responder, name, value);
        responder.writeBody(body.data(), qint64(body.size()));

        m_responder.reset();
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
    std::string m_input;
    std::string_view m_unread;
    QByteArray m_output;
    const Receiver *m_receiver = nullptr;
    std::optional<QHttpServerResponder> m_responder;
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
    m_server->setMissingHandler(
        [](const QHttpServerRequest &request, QHttpServerResponder &&responder) {
            auto *socket = static_cast<Channel::Socket *>(responder.socket());
            socket->receive(request, std::move(responder));
        });

    // bind() takes ownership, and objects to a server that is not listening at the time.
    m_door->setSocketDescriptor(listener);
    m_server->bind(m_door);
    m_door->close();
}

Channel::Channel(ChannelHub &hub) : m_socket(std::make_unique<Socket>())
{
    hub.m_door->admit(m_socket.get());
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
