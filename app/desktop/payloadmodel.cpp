#include "desktop/payloadmodel.h"

#include <QThreadPool>

#include <algorithm>
#include <array>
#include <numeric>

namespace laneway {
namespace {

enum Role { Indent = Qt::UserRole, Key, Value, Kind, Comma, Folded, Hidden };

constexpr int longestKeyShown = 500;

} // namespace

PayloadModel::PayloadModel(QObject *parent) : QAbstractListModel(parent)
{
    m_timer.setSingleShot(true);
    m_timer.setInterval(10);
    connect(&m_timer, &QTimer::timeout, this, &PayloadModel::layOut);
    connect(this, &PayloadModel::inputChanged, &m_timer, qOverload<>(&QTimer::start));
}

void PayloadModel::layOut()
{
    // The messenger outlives the work. Its end, back on this thread, delivers the lines.
    const auto laid = std::make_shared<Laid>(Laid{m_text});
    auto *messenger = new QObject;
    connect(messenger, &QObject::destroyed, this, [this, laid, generation = ++m_generation] {
        if (generation != m_generation)
            return;
        beginResetModel();
        m_laid = std::move(*laid);
        endResetModel();
    });
    QThreadPool::globalInstance()->start([messenger, laid, columns = m_columns] {
        laid->lines = layOutPayload(laid->text, columns);
        laid->rows.resize(laid->lines.size());
        std::iota(laid->rows.begin(), laid->rows.end(), 0);
        messenger->deleteLater();
    });
}

bool PayloadModel::isFolded(int row) const
{
    const int line = m_laid.rows[row];
    return m_laid.lines[line].kind == PayloadLine::Kind::Open
           && (row + 1 == rowCount() || m_laid.rows[row + 1] != line + 1);
}

void PayloadModel::toggle(int row)
{
    if (row < 0 || row >= rowCount())
        return;
    std::vector<int> &rows = m_laid.rows;
    const int open = rows[row];
    const PayloadLine &line = m_laid.lines[open];
    if (line.kind != PayloadLine::Kind::Open)
        return;

    if (isFolded(row)) {
        const int count = line.close - open;
        beginInsertRows({}, row + 1, row + count);
        const auto first = rows.insert(rows.begin() + row + 1, count, 0);
        std::iota(first, first + count, open + 1);
        endInsertRows();
    } else {
        const auto end = std::ranges::upper_bound(rows, line.close);
        beginRemoveRows({}, row + 1, int(end - rows.begin()) - 1);
        rows.erase(rows.begin() + row + 1, end);
        endRemoveRows();
    }
    emit dataChanged(index(row), index(row));
}

int PayloadModel::rowCount(const QModelIndex &parent) const
{
    return parent.isValid() ? 0 : int(m_laid.rows.size());
}

QVariant PayloadModel::data(const QModelIndex &index, int role) const
{
    if (!index.isValid() || index.row() >= rowCount())
        return {};
    static constexpr std::array kinds{"text", "string", "number", "open", "close"};
    const PayloadLine &line = m_laid.lines[m_laid.rows[index.row()]];
    switch (role) {
    case Indent:
        return int(line.indent);
    case Key:
        return m_laid.text.mid(line.keyBegin, std::min(line.keySize, longestKeyShown));
    case Value:
        return m_laid.text.mid(line.valueBegin, line.valueSize);
    case Kind:
        return QString(kinds.at(std::size_t(line.kind)));
    case Comma:
        return (isFolded(index.row()) ? m_laid.lines[line.close] : line).hasComma;
    case Folded:
        return isFolded(index.row());
    case Hidden:
        return line.children;
    default:
        return {};
    }
}

QHash<int, QByteArray> PayloadModel::roleNames() const
{
    return {{Indent, "indent"}, {Key, "key"},       {Value, "value"},  {Kind, "kind"},
            {Comma, "comma"},   {Folded, "folded"}, {Hidden, "hidden"}};
}

} // namespace laneway
