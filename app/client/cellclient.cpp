#include "client/cellclient.h"

#include <QCoreApplication>
#include <QHostAddress>
#include <QJsonArray>
#include <QJsonDocument>
#include <QNetworkAccessManager>
#include <QNetworkProxy>
#include <QNetworkReply>
#include <QSslConfiguration>
#include <QThreadPool>

#include <algorithm>

namespace laneway {
namespace {

/// A larger body is parsed on another thread.
constexpr qsizetype inlineParseBytes = 128 * 1024;

bool isLoopback(const Endpoint &endpoint)
{
    return endpoint.host == "localhost"
           || QHostAddress(QString::fromStdString(endpoint.host)).isLoopback();
}

Failure transportFailure(QNetworkReply::NetworkError error, bool isProxied)
{
    if (error == QNetworkReply::SslHandshakeFailedError)
        return Failure::Certificate;
    if (error >= QNetworkReply::ProxyConnectionRefusedError
        && error <= QNetworkReply::UnknownProxyError) {
        return Failure::Proxy;
    }
    // Plain HTTP is sent to its proxy as if that were the server.
    const bool neverConnected =
        error == QNetworkReply::ConnectionRefusedError || error == QNetworkReply::HostNotFoundError;
    return isProxied && neverConnected ? Failure::Proxy : Failure::Unreachable;
}

bool wasNeverSent(QNetworkReply::NetworkError error)
{
    return error == QNetworkReply::ConnectionRefusedError
           || error == QNetworkReply::HostNotFoundError
           || error == QNetworkReply::SslHandshakeFailedError;
}

Failure statusFailure(int status, const QJsonObject &json)
{
    switch (status) {
    case 401:
        return Failure::Token;
    case 403:
        return Failure::Forbidden;
    case 404:
        return json["code"] == "no_such_route" ? Failure::NoSuchRoute : Failure::NotFound;
    case 503:
        return Failure::Unavailable;
    default:
        return Failure::Refused;
    }
}

void parse(CellReply &reply)
{
    const QJsonDocument document = QJsonDocument::fromJson(reply.body);
    reply.json = document.isArray() ? QJsonObject{{"items", document.array()}} : document.object();
    const bool succeeded = reply.status / 100 == 2;
    if (succeeded && (!document.isNull() || reply.body.isEmpty()))
        return;

    const bool wantsToken = reply.status == 401 || reply.status == 403;
    reply.failure = document.isNull() && !wantsToken ? Failure::NotABroker
                                                     : statusFailure(reply.status, reply.json);
    reply.error = reply.json.value("error").toString(QString("HTTP %1").arg(reply.status));
}

} // namespace

struct CellClient::Call {
    CellRequest request;
    QPointer<QObject> owner;
    Handler handler;
    std::size_t endpoint = 0;
    std::size_t attempts = 0;
    bool hasStreamed = false;

    void finish(const CellReply &reply) const
    {
        if (owner)
            handler(reply);
    }
};

CellClient::CellClient(const CellAddress &address, QObject *parent)
    : QObject(parent), m_network(new QNetworkAccessManager(this))
{
    // The token must not follow a redirect to another host.
    m_network->setRedirectPolicy(QNetworkRequest::ManualRedirectPolicy);
    if (const Result<> configured = configure(address); !configured) {
        m_settingsError = QString::fromStdString(configured.error().message);
        m_endpoints.clear();
    }
}

CellClient::~CellClient()
{
    for (QNetworkReply *reply : m_network->findChildren<QNetworkReply *>())
        reply->disconnect(this);
}

Result<> CellClient::configure(const CellAddress &address)
{
    for (const QString &url : address.urls) {
        Result<Endpoint> endpoint =
            Endpoint::parse(url.trimmed().toStdString(), address.token.toStdString());
        if (!endpoint)
            return endpoint.error();
        m_endpoints.push_back(std::move(*endpoint));
    }
    if (m_endpoints.empty())
        return Error::invalid("the cell has no address");

    const QByteArray cluster = address.cluster.toUtf8();
    if (cluster != cluster.toPercentEncoding())
        return Error::invalid("a cluster's name has only letters, digits and hyphens");
    // An API key belongs to one cluster, and a gateway refuses to let it choose.
    if (!m_endpoints.front().token.starts_with("qk_"))
        m_cluster = cluster;

    if (!address.proxy.isEmpty()) {
        const QUrl proxy(address.proxy, QUrl::StrictMode);
        const bool isSocks = proxy.scheme() == u"socks5";
        if ((!isSocks && proxy.scheme() != u"http") || proxy.host().isEmpty() || proxy.port() <= 0)
            return Error::invalid(
                "the proxy must look like http://host:port or socks5://host:port");
        m_network->setProxy({isSocks ? QNetworkProxy::Socks5Proxy : QNetworkProxy::HttpProxy,
                             proxy.host(), quint16(proxy.port()), proxy.userName(),
                             proxy.password()});
    } else if (std::ranges::all_of(m_endpoints, isLoopback)) {
        m_network->setProxy(QNetworkProxy::NoProxy);
    }

    if (!address.caFile.isEmpty()) {
        m_tls = std::make_unique<QSslConfiguration>(QSslConfiguration::defaultConfiguration());
        if (!m_tls->addCaCertificates(address.caFile))
            return Error::invalid("no PEM certificate is in " + address.caFile.toStdString());
    }
    return Done{};
}

QString CellClient::url() const
{
    return m_endpoints.empty() ? QString() : QString::fromStdString(m_endpoints[m_current].url());
}

void CellClient::send(CellRequest request, QObject *owner, Handler handler)
{
    const auto call =
        std::make_shared<Call>(Call{std::move(request), owner, std::move(handler), m_current});
    if (!m_endpoints.empty()) {
        attempt(call);
        return;
    }
    const auto refuse = [this, call] {
        call->finish({.failure = Failure::Settings, .error = m_settingsError});
    };
    QMetaObject::invokeMethod(this, refuse, Qt::QueuedConnection);
}

void CellClient::attempt(const std::shared_ptr<Call> &call)
{
    const Endpoint &endpoint = m_endpoints[call->endpoint];
    const CellRequest &wanted = call->request;
    QNetworkRequest request(
        QUrl::fromEncoded(QByteArray::fromStdString(endpoint.url()) + wanted.target));
    request.setTransferTimeout(int(wanted.patience.count()));
    if (!endpoint.token.empty())
        request.setRawHeader("Authorization",
                             "Bearer " + QByteArray::fromStdString(endpoint.token));
    if (!m_cluster.isEmpty())
        request.setRawHeader("x-queen-act-cluster", m_cluster);
    if (m_tls)
        request.setSslConfiguration(*m_tls);

    QNetworkReply *reply = nullptr;
    if (wanted.method == "GET") {
        reply = m_network->get(request);
    } else if (wanted.source) {
        wanted.source->reset();
        request.setHeader(QNetworkRequest::ContentTypeHeader, "application/octet-stream");
        reply = m_network->sendCustomRequest(request, wanted.method, wanted.source.get());
    } else {
        request.setHeader(QNetworkRequest::ContentTypeHeader, "application/json");
        reply = m_network->sendCustomRequest(request, wanted.method, wanted.body);
    }

    ++call->attempts;
    // Aborting closes the connection, which is worth it only for a file. Qt warns if the reply has
    // already failed.
    if (wanted.source || wanted.sink) {
        connect(call->owner, &QObject::destroyed, reply, [reply] {
            if (reply->error() == QNetworkReply::NoError)
                reply->abort();
        });
    }
    // The reply reads from the call's source for as long as it lives.
    connect(reply, &QObject::destroyed, [source = wanted.source] {});
    if (wanted.sink) {
        connect(reply, &QNetworkReply::readyRead, this, [call, reply] {
            if (call->owner && reply->attribute(QNetworkRequest::HttpStatusCodeAttribute) == 200) {
                call->hasStreamed = true;
                call->request.sink(reply->readAll());
            }
        });
    }
    connect(reply, &QNetworkReply::finished, this, [this, call, reply] {
        reply->deleteLater();
        if (call->owner)
            conclude(call, *reply);
    });
}

void CellClient::conclude(const std::shared_ptr<Call> &call, QNetworkReply &reply)
{
    const int status = reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
    const QNetworkReply::NetworkError error = reply.error();
    const bool broke = error != QNetworkReply::NoError && error <= QNetworkReply::UnknownProxyError;
    const bool gatewayFailed = status == 502 || status == 504;
    if (status != 0 && !broke && !gatewayFailed) {
        m_current = call->endpoint;
        const std::chrono::seconds retryAfter(reply.rawHeader("Retry-After").toUInt());
        decode(call, {.status = status, .body = reply.readAll(), .retryAfter = retryAfter});
        return;
    }

    const bool mayRepeat =
        call->request.method == "GET" || call->request.isRepeatable || wasNeverSent(error);
    if (mayRepeat && !call->hasStreamed && call->attempts < m_endpoints.size()) {
        call->endpoint = (call->endpoint + 1) % m_endpoints.size();
        attempt(call);
        return;
    }

    QString cause = reply.errorString();
    if (gatewayFailed)
        cause = QCoreApplication::translate("CellClient", "Its gateway answered %1").arg(status);
    else if (error == QNetworkReply::OperationCanceledError)
        cause = QCoreApplication::translate("CellClient", "No answer in time");
    const bool isProxied = m_network->proxy().type() == QNetworkProxy::HttpProxy;
    call->finish({.failure = transportFailure(error, isProxied),
                  .status = gatewayFailed ? status : 0,
                  .error = cause});
}

void CellClient::decode(const std::shared_ptr<Call> &call, CellReply reply)
{
    if (reply.body.size() <= inlineParseBytes) {
        parse(reply);
        call->finish(reply);
        return;
    }

    // The messenger outlives the parse. Its end, back on this thread, delivers the reply.
    const auto parsed = std::make_shared<CellReply>(std::move(reply));
    auto *messenger = new QObject;
    connect(messenger, &QObject::destroyed, this, [call, parsed] { call->finish(*parsed); });
    QThreadPool::globalInstance()->start([messenger, parsed] {
        parse(*parsed);
        messenger->deleteLater();
    });
}

} // namespace laneway
