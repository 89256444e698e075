#pragma once

#include "http/reply.h"
#include "http/requesthead.h"

#include <QByteArray>
#include <QObject>

#include <functional>
#include <memory>

class QHttpServer;

namespace laneway {

/// One thread's QHttpServer. This and Channel are the only code that touches Qt's HTTP classes,
/// whose interface differs between Qt versions.
class ChannelHub : public QObject
{
public:
    /// `listener` is a duplicate of the listening socket, which this closes.
    ChannelHub(qintptr listener, QObject *parent);

private:
    friend class Channel;
    class Door;

    QHttpServer *m_server;
    Door *m_door;
};

/// A connection as QHttpServer sees it: a socket in memory, which gives it one checked request at
/// a time and never hangs up. Bodies go round its parser, which would copy them several times.
class Channel
{
public:
    /// Takes the headers that QHttpServer parsed.
    using Receiver = std::function<void(NamedValues headers)>;

    /// How a reply is to be put on the wire.
    struct Framing {
        bool omitsBody = false;
        /// Whether a streamed body goes in chunks. Otherwise closing the connection ends it.
        bool isChunked = false;
        /// The value of the Connection header, if one is needed.
        std::string_view connection;
    };

    explicit Channel(ChannelHub &hub);
    ~Channel();

    /// Gives QHttpServer a request. It calls `receiver` before this returns true. The previous
    /// request must have had its reply.
    [[nodiscard]] bool submit(const RequestHead &head, const Receiver &receiver);
    /// The bytes of the reply to the last request submitted; of a streamed one, only its head.
    [[nodiscard]] QByteArray respond(const Reply &reply, Framing framing);

private:
    friend class ChannelHub;
    class Socket;

    std::unique_ptr<Socket> m_socket;
};

} // namespace laneway
