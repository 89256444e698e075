#pragma once

#include "desktop/session.h"

#include <QQmlParserStatus>

namespace laneway {

/// What the models that poll the API share. A failure keeps the last data, marked stale; a change
/// of path, query or cell drops it.
///
/// Subclasses name it with its namespace, or qmllint does not find it.
class Feed : public QObject, public QQmlParserStatus
{
    Q_OBJECT
    Q_INTERFACES(QQmlParserStatus)
    QML_ELEMENT
    QML_UNCREATABLE("Use Resource or PagedList")
    /// See Session::target. Nothing is asked while it is empty.
    Q_PROPERTY(QString path MEMBER m_path NOTIFY sourceChanged)
    Q_PROPERTY(QVariantMap query MEMBER m_query NOTIFY sourceChanged)
    /// Milliseconds between refreshes; 0 for none.
    Q_PROPERTY(int interval MEMBER m_intervalMs NOTIFY intervalChanged)
    /// Whether it has neither data nor an error yet.
    Q_PROPERTY(bool loading READ isLoading NOTIFY statusChanged)
    Q_PROPERTY(QString error READ error NOTIFY statusChanged)
    /// The body of the reply that gave `error`, or null.
    Q_PROPERTY(QJSValue refusal READ refusal NOTIFY statusChanged)
    Q_PROPERTY(bool notFound READ isNotFound NOTIFY statusChanged)
    Q_PROPERTY(bool stale READ isStale NOTIFY statusChanged)
    /// When the data was true, in milliseconds since 1970; 0 without data.
    Q_PROPERTY(double asOf READ asOf NOTIFY statusChanged)

public:
    explicit Feed(QObject *parent = nullptr);

    /// Asks again, and keeps showing what it has meanwhile.
    Q_INVOKABLE void refresh();

    [[nodiscard]] bool isLoading() const;
    [[nodiscard]] QString error() const { return m_error; }
    [[nodiscard]] QJSValue refusal() const { return toScript(m_refusal); }
    [[nodiscard]] bool isNotFound() const { return m_failure == Failure::NotFound; }
    [[nodiscard]] bool isStale() const { return m_asOf > 0 && m_failure != Failure::None; }
    [[nodiscard]] double asOf() const { return m_asOf; }

    void classBegin() override {}
    void componentComplete() override;

signals:
    void sourceChanged();
    void intervalChanged();
    void statusChanged();

protected:
    /// Forgets all data.
    virtual void clear() = 0;
    /// Asks for what is missing or may have changed.
    virtual void fetch() = 0;
    /// Runs when a call has succeeded and no other is under way.
    virtual void idle() {}

    /// Clears, and fetches once the current changes to properties are all made.
    void restart();
    /// One call at a time, with `more` added to the query. `take` gets only a success.
    void get(const QVariantMap &more, std::function<void(const QJsonObject &)> take);
    [[nodiscard]] bool canGet() const { return m_session && !m_call && !m_path.isEmpty(); }
    [[nodiscard]] bool hasFailed() const { return m_failure != Failure::None; }
    [[nodiscard]] QJSValue toScript(const QJsonObject &object) const;

private:
    void schedule();

    Session *m_session = nullptr;
    QString m_path;
    QVariantMap m_query;
    int m_intervalMs = 2000;
    QTimer m_timer;
    /// Owns the call under way, so that destroying it abandons the call.
    std::unique_ptr<QObject> m_call;
    bool m_isRefreshDue = false;
    Failure m_failure = Failure::None;
    QString m_error;
    QJsonObject m_refusal;
    double m_asOf = 0;
};

/// One polled object of the API.
class Resource : public laneway::Feed
{
    Q_OBJECT
    QML_ELEMENT
    /// The reply; null until it comes.
    Q_PROPERTY(QJSValue data READ data NOTIFY dataChanged)

public:
    using Feed::Feed;

    [[nodiscard]] QJSValue data() const { return m_data; }

signals:
    void dataChanged();

private:
    void clear() override;
    void fetch() override;

    QJsonObject m_json;
    QJSValue m_data = QJSValue::NullValue;
};

} // namespace laneway
