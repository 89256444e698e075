#pragma once

#include "desktop/feed.h"
#include "desktop/rowwindow.h"

namespace laneway {

/// A page or a scan of the API, read as far as its view has scrolled. With no `path` it lists
/// `items` instead.
///
/// While it is `held`, a refresh changes values but moves no row.
class PagedList : public laneway::Feed
{
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(QAbstractItemModel *model READ model CONSTANT)
    /// The members that together identify a row.
    Q_PROPERTY(QStringList keys MEMBER m_keys WRITE setKeys NOTIFY keysChanged)
    Q_PROPERTY(QJSValue items READ items WRITE setItems NOTIFY itemsChanged)
    /// Empty for the route's own order.
    Q_PROPERTY(QString sort MEMBER m_sort NOTIFY orderChanged)
    Q_PROPERTY(QString order MEMBER m_order NOTIFY orderChanged)
    Q_PROPERTY(int pageSize MEMBER m_pageSize NOTIFY orderChanged)
    Q_PROPERTY(bool held MEMBER m_isHeld WRITE setHeld NOTIFY heldChanged)
    /// Whether its rows change or end by themselves, so that one not seen again cannot be trusted.
    Q_PROPERTY(bool restless MEMBER m_isRestless WRITE setRestless NOTIFY restlessChanged)
    /// Stops a scan from going on.
    Q_PROPERTY(bool paused MEMBER m_isPaused NOTIFY progressChanged)
    /// How many rows have been read.
    Q_PROPERTY(int count READ count NOTIFY progressChanged)
    /// Whether the end has been reached.
    Q_PROPERTY(bool complete READ isComplete NOTIFY progressChanged)
    /// Whether it is reading on to fill its view.
    Q_PROPERTY(bool searching READ isSearching NOTIFY progressChanged)
    /// Whether holding has kept rows from where they now belong.
    Q_PROPERTY(bool outOfOrder READ isOutOfOrder NOTIFY progressChanged)
    /// The last reply without its items: `total`, `scan` and the like. Null until it comes.
    Q_PROPERTY(QJSValue reply READ reply NOTIFY progressChanged)

public:
    explicit PagedList(QObject *parent = nullptr);

    /// Null if there is no such row at hand.
    Q_INVOKABLE [[nodiscard]] QJSValue rowAt(int index) const;
    Q_INVOKABLE [[nodiscard]] QString keyAt(int index) const;
    Q_INVOKABLE [[nodiscard]] int indexOf(const QString &key) const { return m_rows.indexOf(key); }
    /// The view tells which rows it shows.
    Q_INVOKABLE void setViewport(int first, int last);
    /// Reads from the top again, even while held.
    Q_INVOKABLE void reorder();

    [[nodiscard]] QAbstractItemModel *model() { return &m_rows; }
    [[nodiscard]] int count() const { return m_rows.rowCount(); }
    [[nodiscard]] bool isComplete() const { return !m_reply.isEmpty() && m_next.isEmpty(); }
    [[nodiscard]] bool isSearching() const;
    [[nodiscard]] bool isOutOfOrder() const { return m_isOutOfOrder; }
    [[nodiscard]] QJSValue reply() const { return toScript(m_reply); }
    void setKeys(const QStringList &keys);
    [[nodiscard]] QJSValue items() const { return m_items; }
    void setItems(const QJSValue &items);
    void setHeld(bool isHeld);
    void setRestless(bool isRestless);

    void componentComplete() override;

signals:
    void keysChanged();
    void itemsChanged();
    void orderChanged();
    void heldChanged();
    void restlessChanged();
    void progressChanged();

private:
    void clear() override;
    void fetch() override;
    void idle() override;

    void read(const QString &after, std::function<void(const QJsonArray &, const QString &)> take);
    void readTop();
    void readAgain(int page);
    void showItems();

    RowWindow m_rows{this};
    QStringList m_keys;
    QJSValue m_items;
    QString m_sort;
    QString m_order;
    int m_pageSize = 100;
    bool m_isHeld = false;
    bool m_isRestless = false;
    bool m_isPaused = false;
    bool m_isOutOfOrder = false;
    bool m_mustReorder = false;
    int m_firstShown = 0;
    int m_lastShown = 0;
    /// Pages in view that this refresh has yet to read.
    QList<int> m_duePages;
    QString m_next;
    QJsonObject m_reply;
};

} // namespace laneway
