#pragma once

#include <QHash>
#include <QObject>
#include <QtQml/qqmlregistration.h>

#include <memory>

class QMenu;
class QSystemTrayIcon;

namespace laneway {

/// The console outside its window: an icon in the system tray, and desktop notifications.
class Tray : public QObject
{
    Q_OBJECT
    QML_ELEMENT
    QML_SINGLETON

public:
    explicit Tray(QObject *parent = nullptr);
    ~Tray() override;

    Q_INVOKABLE [[nodiscard]] bool isAvailable() const;
    Q_INVOKABLE void show(const QString &tip);
    Q_INVOKABLE void hide();
    /// Both texts are plain. A click on it gives `context` to notificationOpened().
    Q_INVOKABLE void notify(const QString &title, const QString &text, const QString &context);

signals:
    void openWanted();
    void quitWanted();
    void notificationOpened(const QString &context);

private slots:
    void takeAction(uint id, const QString &action);
    void forget(uint id);

private:
    std::unique_ptr<QMenu> m_menu;
    std::unique_ptr<QSystemTrayIcon> m_icon;
    /// By notification id.
    QHash<uint, QString> m_contexts;
    bool m_isListening = false;
};

} // namespace laneway
