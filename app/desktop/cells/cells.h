#pragma once

#include "client/profiles.h"
#include "desktop/cells/cellwatch.h"

#include <QDateTime>
#include <QTimer>
#include <QtQml/qqmlregistration.h>

#include <map>

class QJSEngine;
class QQmlEngine;

namespace laneway {

class LocalBroker;
class Preferences;
class Session;

/// The cells that the console knows, and which of them the session has open.
///
/// A cell's id is its profile's, or "local" for the local broker, or "link" for one that was given
/// by its address and is not saved.
class Cells : public QObject
{
    Q_OBJECT
    QML_ELEMENT
    QML_SINGLETON
    /// Each a profile's JSON, with `saved`, `hasToken` and `keychainProblem`.
    Q_PROPERTY(QVariantList all READ all NOTIFY listChanged)
    /// CellWatch::health() by id.
    Q_PROPERTY(QVariantMap health READ health NOTIFY healthChanged)
    Q_PROPERTY(QString current READ current NOTIFY currentChanged)
    /// Why the profiles cannot be read.
    Q_PROPERTY(QString error MEMBER m_error NOTIFY listChanged)
    /// Whether the open cell is marked production.
    Q_PROPERTY(bool production READ isProduction NOTIFY currentChanged)
    /// When it locks again, in milliseconds since 1970; 0 while it is locked.
    Q_PROPERTY(double unlockedUntil READ unlockedUntil NOTIFY currentChanged)

public:
    Cells(Session &session, LocalBroker &local, Preferences &preferences);
    static Cells *create(QQmlEngine *engine, QJSEngine *);

    /// Opens the cell that was open last. Without one, or with `wantsLocal`, starts the local
    /// broker and opens that.
    void resume(bool wantsLocal = false);
    Q_INVOKABLE void open(const QString &id);
    /// Opens the profile with that name or one of those addresses, or else an unsaved cell.
    Q_INVOKABLE void visit(const QStringList &links, const QString &token);

    /// `form` is a profile's JSON and perhaps a `token`; without one the old is kept. Returns
    /// `{id}` or `{field, error}`.
    Q_INVOKABLE QVariantMap save(const QVariantMap &form);
    /// Returns why it cannot, or nothing.
    Q_INVOKABLE QString remove(const QString &id);
    Q_INVOKABLE void setToken(const QString &id, const QString &token);
    /// Chooses the cluster to act on behind a gateway. The profile remembers it.
    Q_INVOKABLE void setCluster(const QString &id, const QString &cluster);

    Q_INVOKABLE void unlock();
    Q_INVOKABLE void lock();
    /// Asks every cell now. Otherwise each is asked four times a minute.
    Q_INVOKABLE void poll();

    [[nodiscard]] QVariantList all() const;
    [[nodiscard]] QVariantMap health() const;
    [[nodiscard]] QString current() const { return m_current; }
    [[nodiscard]] bool isProduction() const;
    [[nodiscard]] double unlockedUntil() const;

    /// The wall clock, because a steady one stands still while the machine sleeps.
    std::function<QDateTime()> clock = [] { return QDateTime::currentDateTimeUtc(); };

signals:
    void listChanged();
    void healthChanged();
    void currentChanged();
    /// See CellWatch::found.
    void found(const QString &id, const QString &cellName, const QJsonArray &findings);

private:
    struct Cell {
        Profile profile;
        ProfileSecrets secrets;
        bool awaitsKeychain = false;
        QString keychainProblem;
        std::unique_ptr<CellWatch> watch;
    };

    void reload();
    void fetchSecrets(const QString &id);
    void keepSecrets(const QString &id, const ProfileSecrets &secrets);
    void followLocal();
    /// Brings the watches and the session in line with m_cells and m_current.
    void settle();
    void present();

    Session &m_session;
    LocalBroker &m_local;
    Preferences &m_preferences;
    ProfileStore m_store;
    std::map<QString, Cell> m_cells;
    QString m_current;
    QString m_error;
    QDateTime m_unlockedUntil;
    QTimer m_lockTimer;
    QTimer m_pollTimer;
    int m_criticalFindings = 0;
};

} // namespace laneway
