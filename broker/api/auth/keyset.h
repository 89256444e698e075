#pragma once

#include "auth/key.h"
#include "auth/options.h"
#include "model/timestamp.h"
#include "store/async.h"

#include <QTimer>

#include <mutex>

class QNetworkAccessManager;
class QNetworkReply;

namespace laneway {

using Keys = std::shared_ptr<const std::vector<Key>>;

/// The keys that a JWKS URL publishes, kept fresh. A failed fetch leaves the last ones in place.
/// It fetches on the thread that made it, but any thread may call keys() and refetch().
class KeySet
{
public:
    explicit KeySet(const AuthOptions &options);
    ~KeySet();

    /// Begins the first fetch, and does not wait for it.
    void start();

    /// Never null. It is another pointer whenever the keys have changed.
    [[nodiscard]] Keys keys() const;
    /// The keys after another fetch, unless there was one within the last five seconds.
    QCoro::Task<Keys> refetch();

private:
    QCoro::Task<Keys> refetchHere();
    void beginFetch();
    void endFetch();
    Result<> adopt(QNetworkReply &reply);

    const AuthOptions &m_options;
    QTimer m_refresh;
    std::unique_ptr<QNetworkAccessManager> m_network;
    /// Null between fetches.
    QNetworkReply *m_reply = nullptr;
    std::optional<Instant> m_fetchedAt;
    std::vector<Completion<Done> *> m_waiting;
    QByteArray m_document;

    mutable std::mutex m_mutex;
    Keys m_keys = std::make_shared<const std::vector<Key>>();
};

} // namespace laneway
