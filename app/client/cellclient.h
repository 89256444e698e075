#pragma once

#include "client/endpoint.h"

#include <QJsonObject>
#include <QObject>
#include <QPointer>

#include <chrono>
#include <functional>
#include <memory>
#include <vector>

class QIODevice;
class QNetworkAccessManager;
class QNetworkReply;
class QSslConfiguration;

namespace laneway {

/// How to reach a cell.
struct CellAddress {
    /// Each `http[s]://host[:port][/prefix]`. The first that answers is used until it fails.
    QStringList urls;
    QString token;
    /// `http://` or `socks5://`, then `[user:password@]host:port`. Empty for the system's.
    QString proxy;
    /// A file of PEM certificates to trust besides the system's.
    QString caFile;
    /// The cluster to act on behind a gateway. Empty for the one that the host's name stands for.
    QString cluster;

    bool operator==(const CellAddress &) const = default;
};

enum class Failure {
    None,
    Settings,    ///< The CellAddress itself cannot be used.
    Unreachable, ///< Nothing answers at any address.
    Proxy,
    Certificate,
    NotABroker, ///< Something answers, but not with JSON.
    NoSuchRoute,
    Token, ///< Missing, wrong or expired.
    Forbidden,
    Unavailable, ///< The broker is there, but cannot serve this now.
    NotFound,
    Refused, ///< Any other error of the broker's; the body may name a `code` and a `field`.
};

struct CellRequest {
    QByteArray method = "GET";
    /// The encoded path and query, without the cell's prefix.
    QByteArray target;
    QByteArray body;
    /// Whether it may go to another address after the first may have received it. A GET always may.
    bool isRepeatable = false;
    /// The longest silence to put up with.
    std::chrono::milliseconds patience{15'000};
    /// If set, is sent in place of `body`.
    std::shared_ptr<QIODevice> source;
    /// If set, takes the body of a successful reply as it arrives.
    std::function<void(const QByteArray &)> sink;
};

struct CellReply {
    Failure failure = Failure::None;
    /// 0 if no reply came.
    int status = 0;
    /// The cause of the failure, in the broker's words or the network's.
    QString error;
    QByteArray body;
    /// The body, if it is a JSON object; an array is under `items`. Its numbers are rounded: read a
    /// bare payload from `body`.
    QJsonObject json;
    /// Its `Retry-After`, or 0.
    std::chrono::seconds retryAfter{0};

    explicit operator bool() const { return failure == Failure::None; }
};

/// Calls the brokers of one cell without blocking. Destroying it abandons its calls.
class CellClient : public QObject
{
public:
    using Handler = std::function<void(const CellReply &)>;

    explicit CellClient(const CellAddress &address, QObject *parent = nullptr);
    ~CellClient() override;

    /// Calls `handler` once, later, on this thread. Destroying `owner` abandons the call.
    void send(CellRequest request, QObject *owner, Handler handler);

    /// The address in use; empty if the CellAddress cannot be used.
    [[nodiscard]] QString url() const;
    /// Why the CellAddress cannot be used; empty if it can.
    [[nodiscard]] QString settingsError() const { return m_settingsError; }

private:
    struct Call;

    Result<> configure(const CellAddress &address);
    void attempt(const std::shared_ptr<Call> &call);
    void conclude(const std::shared_ptr<Call> &call, QNetworkReply &reply);
    void decode(const std::shared_ptr<Call> &call, CellReply reply);

    QNetworkAccessManager *m_network;
    std::unique_ptr<QSslConfiguration> m_tls;
    std::vector<Endpoint> m_endpoints;
    std::size_t m_current = 0;
    QByteArray m_cluster;
    QString m_settingsError;
};

} // namespace laneway
