#include "desktop/cells/cellwatch.h"

#include "desktop/session.h"

namespace laneway {

CellWatch::CellWatch(const CellAddress &address) : m_address(address), m_client(address) {}

void CellWatch::poll()
{
    if (std::exchange(m_isPolling, true))
        return;
    ask(Session::target("me"), [this](const CellReply &me) {
        const QJsonObject problem = Session::diagnose(me, m_client.url(), m_critical.has_value());
        if (!problem.isEmpty()) {
            finish({{"problem", problem}});
            return;
        }
        const QJsonValue version = me.json["version"];
        ask(Session::target("summary"), [this, version](const CellReply &reply) {
            ask(Session::target("findings", {{"limit", 100}}),
                [this, version, summary = reply.json](const CellReply &findings) {
                    const QJsonArray items = findings.json["items"].toArray();
                    finish({{"version", version}, {"summary", summary}, {"worst", items.at(0)}});
                    if (findings)
                        compare(items);
                });
        });
    });
}

void CellWatch::ask(const QByteArray &target, CellClient::Handler handler)
{
    m_client.send({.target = target, .patience = std::chrono::seconds(5)}, this,
                  std::move(handler));
}

void CellWatch::finish(const QJsonObject &health)
{
    m_isPolling = false;
    m_health = health;
    emit changed();
}

void CellWatch::compare(const QJsonArray &findings)
{
    QSet<QString> critical;
    QJsonArray news;
    for (const auto &entry : findings) {
        const QJsonObject finding = entry.toObject();
        if (finding["severity"] != "critical")
            continue;
        const QString id = finding["id"].toString();
        critical.insert(id);
        if (m_critical && !m_critical->contains(id))
            news.append(finding);
    }
    m_critical = critical;
    if (!news.isEmpty())
        emit found(news);
}

} // namespace laneway
