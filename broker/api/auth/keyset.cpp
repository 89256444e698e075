#include "api/auth/keyset.h"

#include <QLoggingCategory>
#include <QMetaEnum>
#include <QNetworkAccessManager>
#include <QNetworkReply>

namespace laneway {
namespace {

Q_LOGGING_CATEGORY(logAuth, "laneway.auth")

constexpr std::chrono::seconds shortestPause{5};
constexpr qint64 mostBytes = 1 << 20;

} // namespace

KeySet::KeySet(const AuthOptions &options) : m_options(options)
{
    m_refresh.setSingleShot(true);
    m_refresh.callOnTimeout([this] { beginFetch(); });
}

KeySet::~KeySet()
{
    if (m_reply != nullptr)
        m_reply->disconnect(&m_refresh);
}

void KeySet::start()
{
    m_network = std::make_unique<QNetworkAccessManager>();
    m_network->setRedirectPolicy(QNetworkRequest::ManualRedirectPolicy);
    beginFetch();
}

Keys KeySet::keys() const
{
    const std::lock_guard lock(m_mutex);
    return m_keys;
}

QCoro::Task<Keys> KeySet::refetch()
{
    return runOn(&m_refresh, [this] { return refetchHere(); });
}

QCoro::Task<Keys> KeySet::refetchHere()
{
    if (!m_fetchedAt || std::chrono::steady_clock::now() - *m_fetchedAt >= shortestPause)
        beginFetch();
    if (m_reply != nullptr) {
        Completion<Done> fetched;
        m_waiting.push_back(&fetched);
        co_await fetched.wait();
    }
    co_return keys();
}

void KeySet::beginFetch()
{
    if (m_reply != nullptr)
        return;
    QNetworkReply *reply =
        m_network->get(QNetworkRequest(QUrl(QString::fromStdString(m_options.jwksUrl))));
    m_reply = reply;
    QObject::connect(reply, &QNetworkReply::finished, &m_refresh, [this] { endFetch(); });
    QObject::connect(reply, &QNetworkReply::readyRead, reply, [reply] {
        if (reply->bytesAvailable() > mostBytes)
            reply->abort();
    });
    QTimer::singleShot(m_options.jwksTimeout, reply, &QNetworkReply::abort);
}

void KeySet::endFetch()
{
    QNetworkReply *reply = std::exchange(m_reply, nullptr);
    reply->disconnect(&m_refresh);
    reply->deleteLater();
    m_fetchedAt = std::chrono::steady_clock::now();
    const Result<> adopted = adopt(*reply);
    if (!adopted) {
        // The rest of the URL may hold a secret.
        qCWarning(logAuth, "Cannot fetch the key set from %s: %s",
                  qUtf8Printable(reply->url().host()), adopted.error().message.c_str());
    }
    constexpr std::chrono::seconds pauseAfterFailure{60};
    m_refresh.start(adopted ? m_options.jwksRefreshInterval
                            : std::min(m_options.jwksRefreshInterval, pauseAfterFailure));
    for (Completion<Done> *waiting : std::exchange(m_waiting, {}))
        waiting->finish({});
}

Result<> KeySet::adopt(QNetworkReply &reply)
{
    const int status = reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
    if (reply.error() == QNetworkReply::OperationCanceledError)
        return Error::unavailable("the reply is too slow, or larger than 1 MiB");
    if (status != 0 && status != 200)
        return Error::unavailable("the reply has status " + std::to_string(status));
    if (reply.error() != QNetworkReply::NoError)
        return Error::unavailable(
            QMetaEnum::fromType<QNetworkReply::NetworkError>().valueToKey(reply.error()));

    const QByteArray document = reply.readAll();
    if (document == m_document && !document.isEmpty())
        return Done{};
    Result<std::vector<Key>> keys = Key::fromJwks(document.toStdString());
    if (!keys)
        return keys.error();
    qCInfo(logAuth, "The key set has %zu usable keys", keys->size());
    m_document = document;
    const std::lock_guard lock(m_mutex);
    m_keys = std::make_shared<const std::vector<Key>>(std::move(*keys));
    return Done{};
}

} // namespace laneway
