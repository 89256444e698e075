#pragma once

#include <QAbstractListModel>
#include <QJsonArray>
#include <QJsonObject>
#include <QSet>

#include <vector>

namespace laneway {

/// The rows of a list that is read a page at a time. Only the pages near the viewport keep their
/// rows; of the others it remembers how many there were and how to ask for them again.
///
/// Roles: `row` (null while its page is away), `key`, and `gone` (its values are not current).
class RowWindow : public QAbstractListModel
{
    Q_OBJECT

public:
    struct Page {
        /// The token that asks for it.
        QString after;
        int first = 0;
        int size = 0;
        /// Empty while the page is away.
        QList<QJsonObject> rows;
        QSet<int> gone;
    };

    using QAbstractListModel::QAbstractListModel;

    [[nodiscard]] int rowCount(const QModelIndex &parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex &index, int role) const override;
    [[nodiscard]] QHash<int, QByteArray> roleNames() const override;

    [[nodiscard]] const std::vector<Page> &pages() const { return m_pages; }
    /// The page of a row; of the nearest row if there is no such row. There must be a page.
    [[nodiscard]] int pageOf(int row) const;
    /// Empty if there is no such row, or its page is away.
    [[nodiscard]] QJsonObject row(int index) const;
    [[nodiscard]] QString keyOf(const QJsonObject &row) const;
    /// Searches the pages that are present. -1 if it is in none.
    [[nodiscard]] int indexOf(const QString &key) const;

    /// The members that together identify a row.
    void setKeys(const QStringList &keys) { m_keys = keys; }
    void setRestless(bool isRestless) { m_isRestless = isRestless; }
    void clear();
    /// Adds a page at the end.
    void append(const QString &after, const QJsonArray &items);
    /// Makes `items` the only page, changing rows where they are so that views keep their place.
    void replace(const QJsonArray &items);
    /// Gives a page its rows' new values, and moves none. Rows missing from `items` are marked
    /// gone, except those at the end of a list that is not restless, which new rows have pushed on.
    /// If `items` is the whole list, its new rows are added at the end. Returns whether the page
    /// now differs from `items`.
    bool update(int number, const QJsonArray &items, bool isWhole);
    /// Drops the rows of pages that are far from these rows.
    void keepAround(int firstRow, int lastRow);

private:
    void announce(const Page &page);

    QStringList m_keys;
    bool m_isRestless = false;
    std::vector<Page> m_pages;
    QSet<int> m_presentPages;
};

} // namespace laneway
