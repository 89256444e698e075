#include "desktop/pagedlist.h"

#include <QJSEngine>

namespace laneway {
namespace {

/// How many rows it wants beyond the last one in view.
constexpr int readAheadRows = 40;

} // namespace

PagedList::PagedList(QObject *parent) : Feed(parent) {}

void PagedList::componentComplete()
{
    Feed::componentComplete();
    connect(this, &PagedList::orderChanged, this, &PagedList::restart);
    connect(this, &PagedList::statusChanged, this, &PagedList::progressChanged);
    connect(
        this, &PagedList::progressChanged, this,
        [this] {
            if (canGet() && !hasFailed())
                idle();
        },
        Qt::QueuedConnection);
}

QJSValue PagedList::rowAt(int index) const
{
    return toScript(m_rows.row(index));
}

QString PagedList::keyAt(int index) const
{
    return m_rows.keyOf(m_rows.row(index));
}

void PagedList::setViewport(int first, int last)
{
    if (first == m_firstShown && last == m_lastShown)
        return;
    const bool wasSearching = isSearching();
    m_firstShown = first;
    m_lastShown = last;
    m_rows.keepAround(first, last);
    if (canGet() && !hasFailed())
        idle();
    if (wasSearching != isSearching())
        emit progressChanged();
}

void PagedList::reorder()
{
    m_mustReorder = true;
    if (m_reply.isEmpty())
        showItems();
    refresh();
}

bool PagedList::isSearching() const
{
    return !m_next.isEmpty() && !m_isPaused && !hasFailed()
           && count() <= m_lastShown + readAheadRows;
}

void PagedList::setKeys(const QStringList &keys)
{
    m_keys = keys;
    m_rows.setKeys(keys);
    emit keysChanged();
}

void PagedList::setItems(const QJSValue &items)
{
    m_items = items;
    showItems();
    emit itemsChanged();
}

void PagedList::setHeld(bool isHeld)
{
    if (std::exchange(m_isHeld, isHeld) == isHeld)
        return;
    emit heldChanged();
    if (!isHeld && m_isOutOfOrder && m_reply.isEmpty())
        showItems();
}

void PagedList::setRestless(bool isRestless)
{
    m_isRestless = isRestless;
    m_rows.setRestless(isRestless);
    emit restlessChanged();
}

void PagedList::showItems()
{
    if (!m_items.isArray())
        return;
    const auto items = qjsEngine(this)->fromScriptValue<QJsonArray>(m_items);
    if (std::exchange(m_mustReorder, false) || !m_isHeld || count() == 0) {
        m_rows.replace(items);
        m_isOutOfOrder = false;
    } else {
        m_isOutOfOrder = m_rows.update(0, items, true);
    }
    emit progressChanged();
}

void PagedList::clear()
{
    m_rows.clear();
    m_duePages.clear();
    m_next.clear();
    m_reply = {};
    m_firstShown = m_lastShown = 0;
    m_isPaused = m_isOutOfOrder = false;
    showItems();
}

void PagedList::fetch()
{
    if (count() == 0 || m_mustReorder || (!m_isHeld && m_firstShown == 0)) {
        readTop();
        return;
    }
    m_duePages.clear();
    for (int page = m_rows.pageOf(m_firstShown); page <= m_rows.pageOf(m_lastShown); ++page)
        m_duePages.append(page);
    readAgain(m_duePages.takeFirst());
}

void PagedList::idle()
{
    if (count() > 0) {
        for (int page = m_rows.pageOf(m_firstShown - readAheadRows);
             page <= m_rows.pageOf(m_lastShown + readAheadRows); ++page) {
            if (m_rows.pages()[page].rows.isEmpty()) {
                readAgain(page);
                return;
            }
        }
    }
    if (isSearching()) {
        read(m_next, [this, after = m_next](const QJsonArray &items, const QString &next) {
            m_next = next;
            m_rows.append(after, items);
        });
    } else if (!m_duePages.isEmpty()) {
        readAgain(m_duePages.takeFirst());
    }
}

void PagedList::read(const QString &after,
                     std::function<void(const QJsonArray &, const QString &)> take)
{
    QVariantMap query{{"limit", m_pageSize > 0 ? QVariant(m_pageSize) : QVariant()},
                      {"after", after}};
    if (!m_sort.isEmpty())
        query.insert("sort", m_sort);
    if (!m_order.isEmpty())
        query.insert("order", m_order);
    get(query, [this, take = std::move(take)](const QJsonObject &json) {
        m_reply = json;
        m_reply.insert("items", QJsonValue::Null);
        take(json["items"].toArray(), json["next"].toString());
    });
}

void PagedList::readTop()
{
    read({}, [this](const QJsonArray &items, const QString &next) {
        // The pointer may have come to rest on a row since the call began.
        if (!std::exchange(m_mustReorder, false) && count() > 0 && (m_isHeld || m_firstShown > 0)) {
            m_isOutOfOrder |= m_rows.update(0, items, next.isEmpty());
            return;
        }
        m_next = next;
        m_isOutOfOrder = false;
        m_duePages.clear();
        m_rows.replace(items);
    });
}

void PagedList::readAgain(int page)
{
    read(m_rows.pages()[page].after, [this, page](const QJsonArray &items, const QString &next) {
        const bool isWhole = m_rows.pages()[page].after.isEmpty() && next.isEmpty();
        const bool differs = m_rows.update(page, items, isWhole);
        m_isOutOfOrder = differs || (m_isOutOfOrder && !isWhole);
    });
}

} // namespace laneway
