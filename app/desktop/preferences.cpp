#include "desktop/preferences.h"

#include <QDBusConnection>
#include <QDBusPendingCallWatcher>
#include <QDBusPendingReply>
#include <QFile>
#include <QFontDatabase>
#include <QGuiApplication>
#include <QJsonArray>
#include <QJsonDocument>
#include <QPalette>
#include <QTimeZone>

namespace laneway {
namespace {

constexpr const char *portalService = "org.freedesktop.portal.Desktop";
constexpr const char *portalPath = "/org/freedesktop/portal/desktop";
constexpr const char *portalInterface = "org.freedesktop.portal.Settings";
constexpr const char *appearanceGroup = "org.freedesktop.appearance";
constexpr const char *schemeKey = "color-scheme";
constexpr uint prefersDark = 1;

} // namespace

Preferences::Preferences(QObject *parent)
    : QObject(parent), m_isSystemDark(QGuiApplication::palette().window().color().lightness() < 128)
{
    QFile file(":/resources/theme.json");
    if (file.open(QIODevice::ReadOnly))
        m_tokens = QJsonDocument::fromJson(file.readAll()).object();
    if (qEnvironmentVariableIsSet("DBUS_SESSION_BUS_ADDRESS"))
        followPortal();
}

// Qt 6.4 does not tell the desktop's colour scheme, so the freedesktop portal is asked.
void Preferences::followPortal()
{
    QDBusConnection bus = QDBusConnection::sessionBus();
    bus.connect({}, portalPath, portalInterface, "SettingChanged", this,
                SLOT(takePortalSetting(QString, QString, QDBusVariant)));
    QDBusMessage read =
        QDBusMessage::createMethodCall(portalService, portalPath, portalInterface, "Read");
    read << QString(appearanceGroup) << QString(schemeKey);
    auto *watcher = new QDBusPendingCallWatcher(bus.asyncCall(read), this);
    connect(watcher, &QDBusPendingCallWatcher::finished, this, [this, watcher] {
        const QDBusPendingReply<QDBusVariant> reply = *watcher;
        // Read wraps its value twice.
        if (reply.isValid())
            takePortalSetting(appearanceGroup, schemeKey,
                              reply.value().variant().value<QDBusVariant>());
        watcher->deleteLater();
    });
}

void Preferences::takePortalSetting(const QString &group, const QString &key,
                                    const QDBusVariant &value)
{
    if (group != appearanceGroup || key != schemeKey)
        return;
    m_isSystemDark = value.variant().toUInt() == prefersDark;
    emit themeChanged();
}

QString Preferences::fontFamily(const QString &kind) const
{
    for (const auto &family : m_tokens["fonts"][kind].toArray()) {
        if (QFontDatabase::hasFamily(family.toString()))
            return family.toString();
    }
    return QFontDatabase::systemFont(kind == u"mono" ? QFontDatabase::FixedFont
                                                     : QFontDatabase::GeneralFont)
        .family();
}

void Preferences::remember(const QString &key, const QJsonValue &value)
{
    const QByteArray wrapped = QJsonDocument(QJsonArray{value}).toJson(QJsonDocument::Compact);
    m_settings.setValue("console/" + key, QString::fromUtf8(wrapped.sliced(1).chopped(1)));
}

QJsonValue Preferences::recall(const QString &key, const QJsonValue &fallback) const
{
    const QByteArray text = m_settings.value("console/" + key).toString().toUtf8();
    const QJsonValue value = QJsonDocument::fromJson('[' + text + ']').array().at(0);
    return value.isUndefined() || (!fallback.isNull() && value.type() != fallback.type()) ? fallback
                                                                                          : value;
}

void Preferences::setTheme(const QString &theme)
{
    remember("theme", theme);
    emit themeChanged();
}

QVariantMap Preferences::colors() const
{
    const bool isDark = theme() == u"dark" || (theme() != u"light" && m_isSystemDark);
    return m_tokens["colors"][isDark ? "dark" : "light"].toObject().toVariantMap();
}

void Preferences::setUtc(bool isUtc)
{
    remember("utc", isUtc);
    emit utcChanged();
}

QString Preferences::zone() const
{
    return isUtc() ? QString("UTC") : QString::fromUtf8(QTimeZone::systemTimeZoneId());
}

} // namespace laneway
