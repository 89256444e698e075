#include "desktop/navigator.h"

#include "desktop/session.h"

#include <QFile>
#include <QQmlFile>
#include <QRegularExpression>

namespace laneway {
namespace {

constexpr qsizetype longestHistory = 200;

QString decoded(QString text)
{
    return QUrl::fromPercentEncoding(text.replace('+', ' ').toUtf8());
}

} // namespace

void Navigator::begin(const QUrl &folder, const QString &place)
{
    m_folder = folder;
    const QString known = placeIn(place);
    m_history = {known.isEmpty() ? QString("/overview") : known};
    moveTo(0);
}

void Navigator::go(const QString &place)
{
    if (place != this->place()) {
        m_history.resize(m_position + 1);
        m_history.append(place);
        if (m_history.size() > longestHistory)
            m_history.removeFirst();
        m_position = m_history.size() - 1;
    }
    moveTo(m_position);
}

void Navigator::open(const QString &path, const QVariantMap &params)
{
    go(placeOf(path, params));
}

void Navigator::amend(const QVariantMap &changes)
{
    QVariantMap merged = params();
    merged.insert(changes);
    const QString next = placeOf(path(), merged);
    if (std::exchange(m_history[m_position], next) == next)
        return;
    emit placeChanged();
    emit amended();
}

void Navigator::back()
{
    if (canGoBack())
        moveTo(m_position - 1);
}

void Navigator::forward()
{
    if (m_position + 1 < m_history.size())
        moveTo(m_position + 1);
}

void Navigator::moveTo(qsizetype position)
{
    m_position = position;
    emit placeChanged();
    emit moved();
}

QVariantMap Navigator::params() const
{
    QVariantMap params;
    for (const QString &pair : place().section('?', 1).split('&', Qt::SkipEmptyParts))
        params.insert(decoded(pair.section('=', 0, 0)), decoded(pair.section('=', 1)));
    return params;
}

QString Navigator::placeOf(const QString &path, const QVariantMap &params) const
{
    return QString::fromUtf8(Session::target(path, params));
}

QString Navigator::placeIn(const QString &link) const
{
    const QString text = link.trimmed();
    const QString place = text.startsWith('/') ? text : text.section('#', 1);
    return pageFor(place.section('?', 0, 0)).isEmpty() ? QString() : place;
}

QString Navigator::pageFor(const QString &path) const
{
    static const QRegularExpression wellFormed("^/[a-z]+(-[a-z]+)*$");
    if (!wellFormed.match(path).hasMatch())
        return {};
    QString name;
    for (const QString &word : path.mid(1).split('-'))
        name += word.front().toUpper() + word.mid(1);
    const QUrl page = m_folder.resolved(QUrl(name + "Page.qml"));
    return QFile::exists(QQmlFile::urlToLocalFileOrQrc(page)) ? page.toString() : QString();
}

} // namespace laneway
