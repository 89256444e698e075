#pragma once

#include "desktop/payloadlines.h"

#include <QAbstractListModel>
#include <QTimer>
#include <QtQml/qqmlregistration.h>

namespace laneway {

/// A payload as lines that fold. They are laid out on another thread.
///
/// Roles: `indent`, `key`, `value`, `kind` (text, string, number, open or close), `comma`, and
/// `folded` with the `hidden` number of members.
class PayloadModel : public QAbstractListModel
{
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(QString text MEMBER m_text NOTIFY inputChanged)
    Q_PROPERTY(int columns MEMBER m_columns NOTIFY inputChanged)

public:
    explicit PayloadModel(QObject *parent = nullptr);

    /// Folds or unfolds the object or array that opens on this row.
    Q_INVOKABLE void toggle(int row);

    [[nodiscard]] int rowCount(const QModelIndex &parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex &index, int role) const override;
    [[nodiscard]] QHash<int, QByteArray> roleNames() const override;

signals:
    void inputChanged();

private:
    struct Laid {
        QString text;
        std::vector<PayloadLine> lines;
        /// The line of each row.
        std::vector<int> rows;
    };

    void layOut();
    [[nodiscard]] bool isFolded(int row) const;

    QString m_text;
    int m_columns = 80;
    QTimer m_timer;
    int m_generation = 0;
    Laid m_laid;
};

} // namespace laneway
