#pragma once

#include <QObject>
#include <QVariantMap>
#include <QtQml/qqmlregistration.h>

class QJSEngine;
class QQmlEngine;

namespace laneway {

class Session;

/// Pushes, pops and acks by hand, through the routes that an SDK uses. It outlives its page, so
/// that a lease is not lost by looking elsewhere, and starts afresh with each cell.
class Workbench : public QObject
{
    Q_OBJECT
    QML_ELEMENT
    QML_SINGLETON
    /// What the page's fields hold.
    Q_PROPERTY(QVariantMap draft MEMBER m_draft NOTIFY draftChanged)
    Q_PROPERTY(QString whyNot READ whyNot NOTIFY changed)
    Q_PROPERTY(bool busy MEMBER m_isBusy NOTIFY changed)
    /// The last push: `{error}`, or its result with `queue` and `partition`.
    Q_PROPERTY(QVariantMap pushed MEMBER m_pushed NOTIFY changed)
    /// The last pop: `{error}`, or `{count, queue, group, partition}`.
    Q_PROPERTY(QVariantMap popped MEMBER m_popped NOTIFY changed)
    /// Popped messages, the latest pop first. Each has `payload` (its exact text), `key`, `isHead`
    /// (whether it is next in its lease), `error`, and `state`: leased, completed, retry, failed,
    /// dlq, dropped, held, returned or lost.
    Q_PROPERTY(QVariantList deliveries READ deliveries NOTIFY deliveriesChanged)

public:
    explicit Workbench(Session &session);
    static Workbench *create(QQmlEngine *engine, QJSEngine *);

    /// The body of a push of `{queue, partition, transactionId, payload}`; empty unless the payload
    /// is JSON.
    Q_INVOKABLE [[nodiscard]] QString pushBody(const QVariantMap &message) const;
    Q_INVOKABLE void push(const QVariantMap &message);
    /// Takes `{queue, group, partition, batch, subscriptionMode}`.
    Q_INVOKABLE void pop(const QVariantMap &request);
    /// `status` is that of the API's ack.
    Q_INVOKABLE void ack(int key, const QString &status, const QString &error);
    /// Forgets the deliveries that are no longer leased.
    Q_INVOKABLE void clear();

    [[nodiscard]] QString whyNot() const;
    [[nodiscard]] QVariantList deliveries() const;

signals:
    void draftChanged();
    void changed();
    void deliveriesChanged();

private:
    bool begin();
    void end();
    int receive(const QByteArray &body);
    void settle(int key, const QString &status, const QJsonObject &result);

    Session &m_session;
    QVariantMap m_draft;
    QVariantMap m_pushed;
    QVariantMap m_popped;
    QList<QVariantMap> m_deliveries;
    int m_lastKey = 0;
    bool m_isBusy = false;
};

} // namespace laneway
