#include "desktop/rowwindow.h"

#include <algorithm>

namespace laneway {
namespace {

enum Role { RowRole = Qt::UserRole, KeyRole, GoneRole };

/// How many rows are kept on each side of the viewport.
constexpr int marginRows = 1000;

QList<QJsonObject> objectsOf(const QJsonArray &items)
{
    QList<QJsonObject> rows;
    rows.reserve(items.size());
    for (const auto &item : items)
        rows.append(item.toObject());
    return rows;
}

} // namespace

int RowWindow::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() || m_pages.empty() ? 0 : m_pages.back().first + m_pages.back().size;
}

QVariant RowWindow::data(const QModelIndex &index, int role) const
{
    const QJsonObject object = row(index.row());
    if (role == KeyRole)
        return keyOf(object);
    if (role == GoneRole) {
        const Page *page = m_pages.empty() ? nullptr : &m_pages[pageOf(index.row())];
        return page && page->gone.contains(index.row() - page->first);
    }
    return object.isEmpty() ? QVariant::fromValue(nullptr) : QVariant(object);
}

QHash<int, QByteArray> RowWindow::roleNames() const
{
    return {{RowRole, "row"}, {KeyRole, "key"}, {GoneRole, "gone"}};
}

int RowWindow::pageOf(int row) const
{
    const auto next = std::ranges::upper_bound(m_pages, row, {}, &Page::first);
    return std::max(0, int(next - m_pages.begin()) - 1);
}

QJsonObject RowWindow::row(int index) const
{
    if (index < 0 || index >= rowCount())
        return {};
    const Page &page = m_pages[pageOf(index)];
    return page.rows.value(index - page.first);
}

QString RowWindow::keyOf(const QJsonObject &row) const
{
    if (row.isEmpty())
        return {};
    QStringList parts;
    for (const QString &name : m_keys) {
        const QJsonValue value = row[name];
        parts.append(value.isDouble() ? QString::number(value.toInteger()) : value.toString());
    }
    return parts.join('\n');
}

int RowWindow::indexOf(const QString &key) const
{
    for (const int number : m_presentPages) {
        const Page &page = m_pages[number];
        for (int i = 0; i < page.rows.size(); ++i) {
            if (keyOf(page.rows[i]) == key)
                return page.first + i;
        }
    }
    return -1;
}

void RowWindow::clear()
{
    beginResetModel();
    m_pages.clear();
    m_presentPages.clear();
    endResetModel();
}

void RowWindow::append(const QString &after, const QJsonArray &items)
{
    if (items.isEmpty())
        return;
    const int first = rowCount();
    const int size = int(items.size());
    beginInsertRows({}, first, first + size - 1);
    m_presentPages.insert(int(m_pages.size()));
    m_pages.push_back({after, first, size, objectsOf(items)});
    endInsertRows();
}

void RowWindow::replace(const QJsonArray &items)
{
    const int before = rowCount();
    const int size = int(items.size());
    Page page{{}, 0, size, objectsOf(items)};
    if (m_pages.size() == 1 && m_pages[0].gone.isEmpty() && m_pages[0].rows == page.rows)
        return;

    if (size > before)
        beginInsertRows({}, before, size - 1);
    else if (size < before)
        beginRemoveRows({}, size, before - 1);
    m_pages.clear();
    m_presentPages.clear();
    if (size > 0) {
        m_pages.push_back(std::move(page));
        m_presentPages.insert(0);
    }
    if (size > before)
        endInsertRows();
    else if (size < before)
        endRemoveRows();
    if (size > 0)
        announce(m_pages[0]);
}

bool RowWindow::update(int number, const QJsonArray &items, bool isWhole)
{
    Page &page = m_pages[number];
    const QList<QJsonObject> fresh = objectsOf(items);
    if (page.rows.isEmpty()) {
        page.rows = fresh.mid(0, page.size);
        page.rows.resize(page.size);
        m_presentPages.insert(number);
        announce(page);
        return fresh.size() < page.size;
    }

    QHash<QString, int> unmatched;
    for (int i = 0; i < fresh.size(); ++i)
        unmatched.insert(keyOf(fresh[i]), i);
    bool differs = false;
    bool isMissed = isWhole || m_isRestless;
    for (int i = page.size - 1; i >= 0; --i) {
        const QString key = keyOf(page.rows[i]);
        const int found = unmatched.value(key, -1);
        unmatched.remove(key);
        differs |= found != i;
        if (found >= 0) {
            page.rows[i] = fresh[found];
            page.gone.remove(i);
            isMissed = true;
        } else if (isMissed) {
            page.gone.insert(i);
        }
    }
    announce(page);

    // The margin bounds a list whose rows keep turning over.
    const int added = int(unmatched.size());
    if (isWhole && added > 0 && m_pages.size() == 1 && page.size + added <= marginRows) {
        QList<int> order = unmatched.values();
        std::ranges::sort(order);
        beginInsertRows({}, page.size, page.size + added - 1);
        for (const int i : order)
            page.rows.append(fresh[i]);
        page.size += added;
        endInsertRows();
    }
    return differs;
}

void RowWindow::keepAround(int firstRow, int lastRow)
{
    // A list of one page may have no source to ask again.
    if (m_pages.size() < 2)
        return;
    m_presentPages.removeIf([&](int number) {
        Page &page = m_pages[number];
        if (page.first + page.size > firstRow - marginRows && page.first < lastRow + marginRows)
            return false;
        page.rows = {};
        page.gone = {};
        return true;
    });
}

void RowWindow::announce(const Page &page)
{
    emit dataChanged(index(page.first), index(page.first + page.size - 1));
}

} // namespace laneway
