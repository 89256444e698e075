#include "desktop/native.h"

#include "desktop/payloadlines.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QQuickTextDocument>
#include <QXYSeries>

namespace laneway {

void Native::copy(const QString &text)
{
    QGuiApplication::clipboard()->setText(text);
    emit copied();
}

QString Native::jsonError(const QString &text) const
{
    return laneway::jsonError(text);
}

QString Native::exactText(QObject *textDocument) const
{
    const auto *document = qobject_cast<QQuickTextDocument *>(textDocument);
    return document ? document->textDocument()->toRawText().replace(QChar::ParagraphSeparator, '\n')
                    : QString();
}

void Native::plot(QObject *series, const QList<qreal> &xs, const QList<qreal> &ys) const
{
    QList<QPointF> points;
    for (qsizetype i = 0; i < std::min(xs.size(), ys.size()); ++i)
        points.append({xs[i], ys[i]});
    if (auto *line = qobject_cast<QXYSeries *>(series))
        line->replace(points);
}

} // namespace laneway
