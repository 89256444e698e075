#pragma once

#include <QObject>
#include <QtQml/qqmlregistration.h>

namespace laneway {

/// What controls need and QML has no means for.
class Native : public QObject
{
    Q_OBJECT
    QML_ELEMENT
    QML_SINGLETON

public:
    using QObject::QObject;

    Q_INVOKABLE void copy(const QString &text);
    /// Why `text` is not JSON; empty if it is.
    Q_INVOKABLE [[nodiscard]] QString jsonError(const QString &text) const;
    /// The text of an editor's `textDocument`. Its `text` turns no-break spaces into spaces.
    Q_INVOKABLE [[nodiscard]] QString exactText(QObject *textDocument) const;
    /// Gives a chart's series all its points at once. Appending redraws it for each.
    Q_INVOKABLE void plot(QObject *series, const QList<qreal> &xs, const QList<qreal> &ys) const;

signals:
    void copied();
};

} // namespace laneway
