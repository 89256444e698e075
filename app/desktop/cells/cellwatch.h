#pragma once

#include "client/cellclient.h"

#include <QDeadlineTimer>
#include <QJsonArray>
#include <QSet>

#include <optional>

namespace laneway {

/// Asks one cell how it is, whether or not the console has it open.
class CellWatch : public QObject
{
    Q_OBJECT

public:
    explicit CellWatch(const CellAddress &address);

    /// Does nothing while an earlier poll is under way, or too soon for a gateway's plan.
    void poll();

    [[nodiscard]] const CellAddress &address() const { return m_address; }
    /// `{problem}` as in Session, or `{version, summary, worst}` with the worst finding, if any.
    /// Empty until the first answer.
    [[nodiscard]] const QJsonObject &health() const { return m_health; }

signals:
    void changed();
    /// Critical findings, worst first, that the last answer did not have. The first has no news.
    void found(const QJsonArray &findings);

private:
    void ask(const QByteArray &target, CellClient::Handler handler);
    void finish(const QJsonObject &health);
    void compare(const QJsonArray &findings);

    CellAddress m_address;
    CellClient m_client;
    QJsonObject m_health;
    std::optional<QSet<QString>> m_critical;
    bool m_isPolling = false;
    QDeadlineTimer m_quiet;
};

} // namespace laneway
