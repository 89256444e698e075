#pragma once

#include "desktop/cells/brokerlog.h"
#include "model/result.h"

#include <QVariantMap>
#include <QtQml/qqmlregistration.h>

#include <memory>
#include <optional>
#include <vector>

class QJSEngine;
class QQmlEngine;

namespace laneway {

class Preferences;
struct Settings;

/// The broker inside the console's process, on threads of its own. Destroying this stops it.
class LocalBroker : public QObject
{
    Q_OBJECT
    QML_ELEMENT
    QML_SINGLETON
    Q_PROPERTY(State state READ state NOTIFY changed)
    /// Whether it is Starting or Stopping, and then what it is doing.
    Q_PROPERTY(bool busy READ isBusy NOTIFY changed)
    Q_PROPERTY(QString progress MEMBER m_progress NOTIFY changed)
    /// Why it Failed.
    Q_PROPERTY(QString error MEMBER m_error NOTIFY changed)
    /// Where it serves. When the port is taken, where whatever took it is.
    Q_PROPERTY(QString url READ url NOTIFY changed)
    /// `{port, containers, databaseUrl, hasPassword}`, and what cannot be changed: `{home,
    /// ownsDatabase, databaseIsGiven, addressIsGiven}`.
    Q_PROPERTY(QVariantMap options READ options NOTIFY changed)
    /// Says so if the keychain did not take or give the database's password.
    Q_PROPERTY(QString keychainProblem MEMBER m_keychainProblem NOTIFY changed)
    Q_PROPERTY(QStringList log READ log NOTIFY logChanged)

public:
    enum class State { Stopped, Starting, Running, Stopping, PortTaken, Failed };
    Q_ENUM(State)

    explicit LocalBroker(Preferences &preferences);
    ~LocalBroker() override;
    static LocalBroker *create(QQmlEngine *engine, QJSEngine *);

    /// Takes lanewayd's options, and its variables from the environment. Both outrank what is
    /// remembered. Without this call it has neither.
    Result<> configure(const std::vector<std::string> &arguments);

    Q_INVOKABLE void start();
    Q_INVOKABLE void stop();
    /// Starts on a port that the system picks, and remembers it.
    Q_INVOKABLE void startOnFreePort();
    /// Deletes the private database, and starts afresh.
    Q_INVOKABLE void reset();
    /// Remembers `{port, containers, databaseUrl, password}` and starts with them. An empty
    /// password keeps the old. Returns `{field, error}`, or nothing.
    Q_INVOKABLE QVariantMap apply(const QVariantMap &wanted);

    /// Connections from other processes.
    Q_INVOKABLE [[nodiscard]] int clients() const;
    /// The end of the private database's log.
    Q_INVOKABLE [[nodiscard]] QStringList databaseLog() const;

    [[nodiscard]] State state() const { return m_state; }
    [[nodiscard]] bool isBusy() const;
    [[nodiscard]] QString url() const { return m_url; }
    [[nodiscard]] QVariantMap options() const;
    [[nodiscard]] QStringList log() const { return m_log.lines(); }

signals:
    void changed();
    void logChanged();

private:
    struct Run;

    [[nodiscard]] Settings settings() const;
    [[nodiscard]] QString databaseUrl() const;
    void restart();
    void launch();
    void conclude(const Result<> &outcome);
    void enter(State state, const QString &progress = {});
    void keepPassword(const QString &password);

    Preferences &m_preferences;
    BrokerLog m_log;
    /// From the command line and the environment.
    std::unique_ptr<Settings> m_given;
    std::unique_ptr<Run> m_run;
    State m_state = State::Stopped;
    QString m_progress;
    QString m_error;
    QString m_url;
    QString m_keychainProblem;
    /// Nothing until the keychain has been asked.
    std::optional<QString> m_password;
    int m_boundPort = 0;
    bool m_restarts = false;
    bool m_erases = false;
    bool m_keepsBoundPort = false;
};

} // namespace laneway
