#include "desktop/feed.h"

#include <QDateTime>

namespace laneway {
namespace {

constexpr int retryMs = 3000;

} // namespace

Feed::Feed(QObject *parent) : QObject(parent)
{
    m_timer.setSingleShot(true);
    connect(&m_timer, &QTimer::timeout, this, &Feed::refresh);
}

void Feed::componentComplete()
{
    m_session = &Session::of(this);
    connect(this, &Feed::sourceChanged, this, &Feed::restart);
    connect(this, &Feed::intervalChanged, this, &Feed::schedule);
    connect(m_session, &Session::epochChanged, this, &Feed::restart);
    connect(m_session, &Session::outdated, this, &Feed::refresh);
    m_timer.start(0);
}

void Feed::restart()
{
    if (!m_session)
        return;
    m_call.reset();
    m_isRefreshDue = false;
    m_failure = Failure::None;
    m_error.clear();
    m_refusal = {};
    m_asOf = 0;
    clear();
    emit statusChanged();
    m_timer.start(0);
}

void Feed::refresh()
{
    m_isRefreshDue = m_call != nullptr;
    if (canGet())
        fetch();
}

bool Feed::isLoading() const
{
    return !m_path.isEmpty() && m_asOf == 0 && m_failure == Failure::None;
}

void Feed::get(const QVariantMap &more, std::function<void(const QJsonObject &)> take)
{
    if (m_session->state() == Session::State::Idle)
        return;
    QVariantMap query = m_query;
    query.insert(more);
    m_call = std::make_unique<QObject>();
    const auto handle = [this, take = std::move(take)](const CellReply &reply) {
        m_call.release()->deleteLater();
        m_failure = reply.failure;
        m_error = reply.error;
        m_refusal = reply ? QJsonObject() : reply.json;
        if (reply) {
            // The broker's clock may be ahead of this one.
            const QDateTime now = QDateTime::currentDateTimeUtc();
            const QDateTime told =
                QDateTime::fromString(reply.json["asOf"].toString(), Qt::ISODateWithMs);
            m_asOf = double((told.isValid() ? std::min(told, now) : now).toMSecsSinceEpoch());
        }
        schedule();
        if (reply)
            take(reply.json);
        emit statusChanged();
        if (reply && canGet())
            idle();
    };
    m_session->send({.target = Session::target(m_path, query)}, m_call.get(), handle);
}

void Feed::schedule()
{
    const bool mayMend = m_failure == Failure::Unreachable || m_failure == Failure::Unavailable;
    if (m_isRefreshDue)
        m_timer.start(0);
    else if (m_intervalMs > 0)
        m_timer.start(m_session->paced(std::chrono::milliseconds(m_intervalMs)));
    else if (mayMend)
        m_timer.start(retryMs);
    else if (!isLoading())
        m_timer.stop();
}

QJSValue Feed::toScript(const QJsonObject &object) const
{
    return m_session ? m_session->toScript(object) : QJSValue(QJSValue::NullValue);
}

void Resource::clear()
{
    m_json = {};
    m_data = QJSValue::NullValue;
    emit dataChanged();
}

void Resource::fetch()
{
    get({}, [this](const QJsonObject &json) {
        if (std::exchange(m_json, json) == json)
            return;
        m_data = toScript(json);
        emit dataChanged();
    });
}

} // namespace laneway
