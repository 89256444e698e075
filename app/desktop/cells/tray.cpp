#include "desktop/cells/tray.h"

#include <QDBusConnection>
#include <QDBusPendingCallWatcher>
#include <QDBusPendingReply>
#include <QGuiApplication>
#include <QMenu>
#include <QSystemTrayIcon>

namespace laneway {
namespace {

/// The name of the service and of its interface.
constexpr const char *notifications = "org.freedesktop.Notifications";
constexpr const char *notificationsPath = "/org/freedesktop/Notifications";

} // namespace

Tray::Tray(QObject *parent) : QObject(parent) {}

Tray::~Tray() = default;

bool Tray::isAvailable() const
{
    return QSystemTrayIcon::isSystemTrayAvailable();
}

void Tray::show(const QString &tip)
{
    if (!m_icon) {
        m_menu = std::make_unique<QMenu>();
        m_menu->addAction(tr("Open Laneway"), this, &Tray::openWanted);
        m_menu->addAction(tr("Stop the broker and quit"), this, &Tray::quitWanted);
        m_icon = std::make_unique<QSystemTrayIcon>(QGuiApplication::windowIcon());
        m_icon->setContextMenu(m_menu.get());
        connect(m_icon.get(), &QSystemTrayIcon::activated, this,
                [this](QSystemTrayIcon::ActivationReason reason) {
                    if (reason == QSystemTrayIcon::Trigger)
                        emit openWanted();
                });
    }
    m_icon->setToolTip(tip);
    m_icon->show();
}

void Tray::hide()
{
    if (m_icon)
        m_icon->hide();
}

// QSystemTrayIcon notifies only where there is a tray, and GNOME has none.
void Tray::notify(const QString &title, const QString &text, const QString &context)
{
    QDBusConnection bus = QDBusConnection::sessionBus();
    if (!bus.isConnected())
        return;
    if (!std::exchange(m_isListening, true)) {
        bus.connect({}, notificationsPath, notifications, "ActionInvoked", this,
                    SLOT(takeAction(uint, QString)));
        bus.connect({}, notificationsPath, notifications, "NotificationClosed", this,
                    SLOT(forget(uint)));
    }

    constexpr uint replacesNone = 0;
    constexpr int defaultTimeout = -1;
    QDBusMessage call =
        QDBusMessage::createMethodCall(notifications, notificationsPath, notifications, "Notify");
    // The body is read as markup; the summary is not.
    call << QString("Laneway") << replacesNone << QString("dialog-warning") << title
         << text.toHtmlEscaped() << QStringList{"default", tr("Open")} << QVariantMap()
         << defaultTimeout;
    auto *watcher = new QDBusPendingCallWatcher(bus.asyncCall(call), this);
    connect(watcher, &QDBusPendingCallWatcher::finished, this, [this, watcher, context] {
        if (const QDBusPendingReply<uint> reply = *watcher; reply.isValid())
            m_contexts[reply.value()] = context;
        watcher->deleteLater();
    });
}

void Tray::takeAction(uint id, const QString &)
{
    if (m_contexts.contains(id))
        emit notificationOpened(m_contexts.take(id));
}

void Tray::forget(uint id)
{
    m_contexts.remove(id);
}

} // namespace laneway
