#pragma once

#include <QJsonObject>
#include <QObject>
#include <QSettings>
#include <QtQml/qqmlregistration.h>

class QDBusVariant;

namespace laneway {

/// How the user likes the console. All of it is remembered in the application's settings file.
class Preferences : public QObject
{
    Q_OBJECT
    Q_MOC_INCLUDE(<QDBusVariant>)
    QML_ELEMENT
    QML_SINGLETON
    /// "system", "light" or "dark".
    Q_PROPERTY(QString theme READ theme WRITE setTheme NOTIFY themeChanged)
    /// The colours of resources/theme.json for that theme, and its sizes.
    Q_PROPERTY(QVariantMap colors READ colors NOTIFY themeChanged)
    Q_PROPERTY(QVariantMap sizes READ sizes CONSTANT)
    Q_PROPERTY(bool utc READ isUtc WRITE setUtc NOTIFY utcChanged)
    /// The IANA name of the zone that times are shown and typed in.
    Q_PROPERTY(QString zone READ zone NOTIFY utcChanged)

public:
    explicit Preferences(QObject *parent = nullptr);

    /// The first installed family of the theme's "sans" or "mono" list.
    Q_INVOKABLE [[nodiscard]] QString fontFamily(const QString &kind) const;
    /// Any value that JSON can hold.
    Q_INVOKABLE void remember(const QString &key, const QJsonValue &value);
    Q_INVOKABLE [[nodiscard]] QJsonValue recall(const QString &key,
                                                const QJsonValue &fallback) const;

    [[nodiscard]] QString theme() const { return recall("theme", "system").toString(); }
    void setTheme(const QString &theme);
    [[nodiscard]] QVariantMap colors() const;
    [[nodiscard]] QVariantMap sizes() const { return m_tokens["sizes"].toObject().toVariantMap(); }
    [[nodiscard]] bool isUtc() const { return recall("utc", true).toBool(); }
    void setUtc(bool isUtc);
    [[nodiscard]] QString zone() const;

signals:
    void themeChanged();
    void utcChanged();

private slots:
    void takePortalSetting(const QString &group, const QString &key, const QDBusVariant &value);

private:
    void followPortal();

    QSettings m_settings;
    QJsonObject m_tokens;
    bool m_isSystemDark = false;
};

} // namespace laneway
