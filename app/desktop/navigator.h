#pragma once

#include <QObject>
#include <QUrl>
#include <QVariantMap>
#include <QtQml/qqmlregistration.h>

namespace laneway {

/// Where the console is, and has been. A place is a path and a query, such as
/// `/queue?queue=shop.orders`; it is also what follows the # in a link to the web console.
class Navigator : public QObject
{
    Q_OBJECT
    QML_ELEMENT
    QML_SINGLETON
    Q_PROPERTY(QString place READ place NOTIFY placeChanged)
    Q_PROPERTY(QString path READ path NOTIFY placeChanged)
    Q_PROPERTY(QVariantMap params READ params NOTIFY placeChanged)
    Q_PROPERTY(bool canGoBack READ canGoBack NOTIFY placeChanged)

public:
    using QObject::QObject;

    Q_INVOKABLE void go(const QString &place);
    Q_INVOKABLE void open(const QString &path, const QVariantMap &params);
    /// Changes parameters of this place, without a new page or a step for Back. An empty value
    /// removes its parameter.
    Q_INVOKABLE void amend(const QVariantMap &changes);
    Q_INVOKABLE void back();
    Q_INVOKABLE void forward();

    Q_INVOKABLE [[nodiscard]] QString placeOf(const QString &path, const QVariantMap &params) const;
    /// The place that a web console's link or a bare place leads to. Empty for other text.
    Q_INVOKABLE [[nodiscard]] QString placeIn(const QString &link) const;
    /// The page for a path: `/dead-letters` is `pages/DeadLettersPage.qml`. Empty if there is none.
    Q_INVOKABLE [[nodiscard]] QString pageFor(const QString &path) const;

    [[nodiscard]] QString place() const { return m_history[m_position]; }
    [[nodiscard]] QString path() const { return place().section('?', 0, 0); }
    [[nodiscard]] QVariantMap params() const;
    [[nodiscard]] bool canGoBack() const { return m_position > 0; }

    /// `folder` holds the pages. Forgets the history, and begins at `place` if it has a page.
    void begin(const QUrl &folder, const QString &place);

signals:
    void placeChanged();
    /// The place needs a new page.
    void moved();
    void amended();
    /// A line to show for a moment, such as "Copied".
    void announce(const QString &text);

private:
    void moveTo(qsizetype position);

    QUrl m_folder;
    QStringList m_history{"/overview"};
    qsizetype m_position = 0;
};

} // namespace laneway
