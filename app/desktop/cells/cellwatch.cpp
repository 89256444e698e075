#include "desktop/cells/cellwatch.h"

#include "desktop/session.h"

namespace laneway {
namespace {

using namespace std::chrono_literals;

/// The least time between polls that count against the same rate as a cluster's workers.
constexpr auto restWithApiKey = 14s;

} // namespace

CellWatch::CellWatch(const CellAddress &address) : m_address(address), m_client(address) {}

void CellWatch::poll()
{
    if (!m_quiet.hasExpired() || std::exchange(m_isPolling, true))
        return;
    if (Session::isApiKey(m_address.token))
        m_quiet.setRemainingTime(restWithApiKey);
    ask(Session::target("me"), [this](const CellReply &me) {
        const QJsonObject problem =
            Session::diagnose(me, m_client.url(), m_address.token, m_critical.has_value());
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
    const auto take = [this, target, handler = std::move(handler)](const CellReply &reply) {
        if (reply.status != 429) {
            handler(reply);
            return;
        }
        // A busy plan is no news of the cell's health.
        QTimer::singleShot(std::clamp(reply.retryAfter, 5s, 600s), this,
                           [this, target, handler] { ask(target, handler); });
    };
    m_client.send({.target = target, .patience = 5s}, this, take);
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
