#include "fakeserver.h"

#include <QRegularExpression>
#include <QTcpSocket>

namespace laneway::test {

FakeServer::FakeServer(Handler handler, std::unique_ptr<QTcpServer> server)
    : m_handler(std::move(handler)), m_server(std::move(server))
{
    if (!m_server->listen(QHostAddress::LocalHost))
        qFatal("Cannot listen on loopback");
    QObject::connect(m_server.get(), &QTcpServer::pendingConnectionAvailable, [this] {
        QTcpSocket *socket = m_server->nextPendingConnection();
        ++connectionCount;
        QObject::connect(socket, &QTcpSocket::readyRead, [this, socket] { serve(socket); });
    });
}

FakeServer::Answer FakeServer::reply(int status, const QByteArray &body)
{
    return {"HTTP/1.1 " + QByteArray::number(status)
            + " Any\r\nContent-Length: " + QByteArray::number(body.size()) + "\r\n\r\n" + body};
}

QString FakeServer::url(const QString &scheme) const
{
    return scheme + "://127.0.0.1:" + QString::number(m_server->serverPort());
}

void FakeServer::serve(QTcpSocket *socket)
{
    static const QRegularExpression length("Content-Length: (\\d+)");
    const QByteArray received = socket->peek(socket->bytesAvailable());
    const qsizetype headSize = received.indexOf("\r\n\r\n");
    if (headSize < 0)
        return;
    const qsizetype size = headSize + 4 + length.match(received.left(headSize)).captured(1).toInt();
    if (received.size() < size)
        return;

    requests.append(socket->read(size));
    const Answer answer = m_handler(requests.last());
    socket->write(answer.bytes);
    if (answer.hangsUp)
        socket->disconnectFromHost();
}

ClosedPort::ClosedPort() : m_socket(std::make_unique<QTcpSocket>())
{
    if (!m_socket->bind(QHostAddress(QHostAddress::LocalHost), 0, QTcpSocket::DontShareAddress))
        qFatal("Cannot bind on loopback");
}

ClosedPort::~ClosedPort() = default;

QString ClosedPort::url() const
{
    return "http://127.0.0.1:" + QString::number(m_socket->localPort());
}

} // namespace laneway::test
