#pragma once

#include "client/cellclient.h"

#include <QColor>
#include <QDeadlineTimer>
#include <QJSValue>
#include <QTimer>
#include <QVariantMap>
#include <QtQml/qqmlregistration.h>

namespace laneway {

/// The console's connection to one cell at a time. A reply to a call made before the last
/// connectTo() or leave() is never delivered.
class Session : public QObject
{
    Q_OBJECT
    QML_ELEMENT
    QML_SINGLETON
    Q_PROPERTY(State state READ state NOTIFY stateChanged)
    /// Why the state is Failed or Lost: `kind`, `title`, `detail` and `advice`, and `gateway` if
    /// one has said so. Otherwise null.
    Q_PROPERTY(QJSValue problem READ problem NOTIFY stateChanged)
    Q_PROPERTY(QString url READ url NOTIFY stateChanged)
    /// Changes with the cell.
    Q_PROPERTY(int epoch READ epoch NOTIFY epochChanged)
    /// "key" for a gateway's API key, "token" for any other, or empty.
    Q_PROPERTY(QString credential READ credential NOTIFY credentialChanged)
    /// The cluster that it asks a gateway for, if any.
    Q_PROPERTY(QString cluster READ cluster NOTIFY credentialChanged)
    /// Whether it polls less often because of a 429 in the last minute.
    Q_PROPERTY(bool throttled READ isThrottled NOTIFY throttledChanged)
    /// The replies of `me` and `summary`; null until they come.
    Q_PROPERTY(QJSValue me READ me NOTIFY meChanged)
    Q_PROPERTY(QJSValue summary READ summary NOTIFY summaryChanged)
    Q_PROPERTY(bool canWrite READ canWrite NOTIFY accessChanged)
    Q_PROPERTY(QString whyNot READ whyNot NOTIFY accessChanged)
    /// While it is not empty, nothing can be written, for this reason.
    Q_PROPERTY(QString lock MEMBER m_lock WRITE setLock NOTIFY accessChanged)
    Q_PROPERTY(QString cellName MEMBER m_cellName NOTIFY cellChanged)
    Q_PROPERTY(QString cellNote MEMBER m_cellNote NOTIFY cellChanged)
    /// Transparent for none.
    Q_PROPERTY(QColor cellColor MEMBER m_cellColor NOTIFY cellChanged)

public:
    enum class State {
        Idle,
        Connecting,
        Live,
        Failed, ///< It has not been live yet. Like Lost, it keeps trying.
        Lost,
    };
    Q_ENUM(State)

    explicit Session(QObject *parent = nullptr);

    /// The session of the engine that made `object`.
    static Session &of(const QObject *object);

    /// Names the cell after its host unless `name` is given, and clears its colour, note and lock.
    void connectTo(const CellAddress &address, const QString &name = {});
    Q_INVOKABLE void leave();
    /// Asks the broker now, without waiting for the next poll.
    Q_INVOKABLE void poll();

    /// A path that starts with "/" is used as it stands; any other is under /api/v1/ops/.
    /// Parameters that are null or empty are left out.
    static QByteArray target(const QString &path, const QVariantMap &query = {});
    /// Does nothing while Idle. A read of the operations API that gets 429 is sent again after its
    /// `Retry-After`, and other such reads wait with it.
    void send(CellRequest request, QObject *owner, CellClient::Handler handler);
    /// How long a poller that would like `interval` must wait. That is longer after a 429, and with
    /// an API key, whose calls count against the same rate as the cluster's workers.
    [[nodiscard]] std::chrono::milliseconds paced(std::chrono::milliseconds interval) const;

    /// `done` gets `{ok, status, error, data, text}`. `body` is an object, or JSON text to send as
    /// it is. Anything but a GET, or signing in or out, is refused while the session is locked. The
    /// call ends with `owner`.
    Q_INVOKABLE void call(QObject *owner, const QString &method, const QString &path,
                          const QVariantMap &query, const QVariant &body, const QJSValue &done);
    /// A shell command that makes the same call. It names a variable in place of the token.
    Q_INVOKABLE [[nodiscard]] QString curl(const QString &path, const QString &body) const;

    [[nodiscard]] State state() const { return m_state; }
    [[nodiscard]] QJSValue problem() const { return toScript(m_problem); }
    [[nodiscard]] QString url() const { return m_client ? m_client->url() : QString(); }
    [[nodiscard]] const CellAddress &address() const { return m_address; }
    [[nodiscard]] int epoch() const { return m_epoch; }
    [[nodiscard]] QString credential() const;
    [[nodiscard]] QString cluster() const;
    [[nodiscard]] bool isThrottled() const { return m_slowdown > 1; }
    [[nodiscard]] QJSValue me() const { return toScript(m_me); }
    [[nodiscard]] QJSValue summary() const { return toScript(m_summary); }
    [[nodiscard]] bool canWrite() const { return whyNot().isEmpty(); }
    [[nodiscard]] QString whyNot() const;
    void setLock(const QString &reason);

    /// Null for an empty object.
    [[nodiscard]] QJSValue toScript(const QJsonObject &object) const;
    /// The `problem` for a failed call of `me`, or a reply to it of another version. Otherwise
    /// empty.
    static QJsonObject diagnose(const CellReply &me, const QString &url, const QString &token,
                                bool wasLive);
    [[nodiscard]] static bool isApiKey(const QString &token) { return token.startsWith("qk_"); }

signals:
    void stateChanged();
    void epochChanged();
    void credentialChanged();
    void meChanged();
    void summaryChanged();
    void accessChanged();
    void cellChanged();
    void throttledChanged();
    /// What is shown is out of date: something was written, or the cell is back.
    void outdated();

private:
    void greeted(const CellReply &reply);
    void enter(State state, const QJsonObject &problem = {});
    void backOff(std::chrono::seconds wait);
    void setSlowdown(int slowdown);

    CellAddress m_address;
    std::unique_ptr<CellClient> m_client;
    QTimer m_timer;
    /// Reads wait for this.
    QDeadlineTimer m_quiet;
    QTimer m_recovery;
    int m_slowdown = 1;
    State m_state = State::Idle;
    int m_epoch = 0;
    bool m_isPolling = false;
    QString m_announcedUrl;
    QJsonObject m_problem;
    QJsonObject m_me;
    QJsonObject m_summary;
    QString m_lock;
    QString m_cellName;
    QString m_cellNote;
    QColor m_cellColor = Qt::transparent;
};

} // namespace laneway
