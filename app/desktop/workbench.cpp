#include "desktop/workbench.h"

#include "desktop/payloadlines.h"
#include "desktop/session.h"
#include "desktop/singleton.h"
#include "model/json.h"

namespace laneway {
namespace {

constexpr qsizetype maxDeliveries = 200;
constexpr const char *worker = "workbench";

QString toText(std::string_view text)
{
    return QString::fromUtf8(text.data(), qsizetype(text.size()));
}

QByteArray compact(const QJsonObject &object)
{
    return QJsonDocument(object).toJson(QJsonDocument::Compact);
}

/// The one result of a push or an ack.
QJsonObject resultOf(const CellReply &reply)
{
    return QJsonDocument::fromJson(reply.body).array().at(0).toObject();
}

bool isLeased(const QVariantMap &delivery)
{
    return delivery["state"] == "leased";
}

/// Acks are decided for one partition of one lease at a time.
QString batchOf(const QVariantMap &delivery)
{
    return delivery["leaseId"].toString() + delivery["partitionId"].toString();
}

} // namespace

Workbench::Workbench(Session &session) : m_session(session)
{
    connect(&session, &Session::accessChanged, this, &Workbench::changed);
    connect(&session, &Session::epochChanged, this, [this] {
        m_pushed = m_popped = {};
        m_deliveries.clear();
        m_isBusy = false;
        emit changed();
        emit deliveriesChanged();
    });
}

Workbench *Workbench::create(QQmlEngine *engine, QJSEngine *)
{
    return new Workbench(singleton<Session>(*engine, "Session"));
}

// The console's other writes need an admin. These need only what a client has.
QString Workbench::whyNot() const
{
    const bool isClient = m_session.state() == Session::State::Live
                          && m_session.me().property("role").toString() == u"read-write";
    return isClient ? m_session.property("lock").toString() : m_session.whyNot();
}

bool Workbench::begin()
{
    if (m_isBusy || !whyNot().isEmpty())
        return false;
    m_isBusy = true;
    emit changed();
    return true;
}

void Workbench::end()
{
    m_isBusy = false;
    emit changed();
    emit m_session.outdated();
}

QString Workbench::pushBody(const QVariantMap &message) const
{
    const QString payload = message["payload"].toString();
    if (payload.isEmpty() || !jsonError(payload).isEmpty())
        return {};
    QJsonObject item{{"queue", message["queue"].toString()}};
    for (const char *name : {"partition", "transactionId"}) {
        if (const QString value = message[name].toString(); !value.isEmpty())
            item[name] = value;
    }
    return R"({"items":[)" + QString::fromUtf8(compact(item).chopped(1)) + R"(,"payload":)"
           + payload + "}]}";
}

void Workbench::push(const QVariantMap &message)
{
    const QString body = pushBody(message);
    if (body.isEmpty() || !begin())
        return;
    m_session.send(
        {.method = "POST", .target = "/api/v1/push", .body = body.toUtf8()}, this,
        [this, message](const CellReply &reply) {
            m_pushed = reply ? resultOf(reply).toVariantMap() : QVariantMap{{"error", reply.error}};
            m_pushed["queue"] = message["queue"];
            m_pushed["partition"] = message["partition"];
            end();
        });
}

void Workbench::pop(const QVariantMap &request)
{
    if (!begin())
        return;
    const auto segment = [&request](const char *name) {
        const QByteArray value = QUrl::toPercentEncoding(request[name].toString());
        return value.isEmpty() ? QString() : QString("/%1/%2").arg(name, value);
    };
    const QByteArray target =
        Session::target("/api/v1/pop" + segment("queue") + segment("partition"),
                        {{"consumerGroup", request["group"]},
                         {"batch", request["batch"]},
                         {"subscriptionMode", request["subscriptionMode"]},
                         {"worker", worker}});
    m_session.send({.target = target}, this, [this, request](const CellReply &reply) {
        // A payload may be valid and yet too deep for the client's own reading of the reply.
        if (reply.status / 100 != 2) {
            m_popped = {{"error", reply.error}};
        } else {
            m_popped = request;
            m_popped["count"] = receive(reply.body);
        }
        end();
    });
}

int Workbench::receive(const QByteArray &body)
{
    const Result<JsonDocument> document =
        JsonDocument::parse({body.constData(), std::size_t(body.size())});
    if (!document)
        return 0;
    QList<QVariantMap> arrived;
    for (const JsonValue message : document->root()["messages"]) {
        QVariantMap delivery{
            {"key", ++m_lastKey}, {"state", "leased"}, {"payload", toText(message["data"].raw())}};
        for (const char *name : {"queue", "partition", "partitionId", "consumerGroup", "leaseId",
                                 "transactionId", "createdAt"})
            delivery[name] = toText(message[name].text());
        for (const char *name : {"offset", "deliveryAttempt"})
            delivery[name] = message[name].toDouble().value_or(0);
        arrived.append(delivery);
    }

    // A group gets a partition again only when its earlier lease has ended.
    for (QVariantMap &old : m_deliveries) {
        if (isLeased(old) && std::ranges::any_of(arrived, [&old](const QVariantMap &fresh) {
                return fresh["partitionId"] == old["partitionId"]
                       && fresh["consumerGroup"] == old["consumerGroup"];
            }))
            old["state"] = "lost";
    }
    m_deliveries = arrived + m_deliveries;
    m_deliveries.resize(std::min(m_deliveries.size(), maxDeliveries));
    emit deliveriesChanged();
    return int(arrived.size());
}

void Workbench::ack(int key, const QString &status, const QString &error)
{
    const auto delivery = std::ranges::find_if(
        m_deliveries, [key](const QVariantMap &entry) { return entry["key"] == key; });
    if (delivery == m_deliveries.end())
        return;
    QJsonObject item{{"status", status}};
    for (const char *name : {"transactionId", "partitionId", "consumerGroup", "leaseId"})
        item[name] = delivery->value(name).toString();
    if (!error.isEmpty() && status != u"completed")
        item["error"] = error;
    if (!begin())
        return;
    m_session.send(
        {.method = "POST", .target = "/api/v1/ack", .body = compact(item)}, this,
        [this, key, status](const CellReply &reply) {
            settle(key, status, reply ? resultOf(reply) : QJsonObject{{"error", reply.error}});
            end();
        });
}

void Workbench::settle(int key, const QString &status, const QJsonObject &result)
{
    const auto acked = std::ranges::find_if(
        m_deliveries, [key](const QVariantMap &entry) { return entry["key"] == key; });
    if (acked == m_deliveries.end())
        return;
    const QString error = result["error"].toString();
    const bool isLost = error.startsWith("invalid or expired lease");
    (*acked)["error"] = isLost ? QString() : error;

    QString outcome = status;
    for (const char *flag : {"dlq", "dropped", "held"}) {
        if (result[flag].toBool())
            outcome = flag;
    }
    const QString batch = batchOf(*acked);
    for (QVariantMap &delivery : m_deliveries) {
        if (!isLeased(delivery) || batchOf(delivery) != batch)
            continue;
        if (isLost)
            delivery["state"] = "lost";
        else if (result["success"].toBool() && delivery["key"].toInt() <= key)
            delivery["state"] = outcome;
        else if (result["leaseReleased"].toBool())
            delivery["state"] = "returned";
    }
    emit deliveriesChanged();
}

void Workbench::clear()
{
    m_deliveries.removeIf([](const QVariantMap &delivery) { return !isLeased(delivery); });
    emit deliveriesChanged();
}

QVariantList Workbench::deliveries() const
{
    QVariantList list;
    QStringList begun;
    for (QVariantMap delivery : m_deliveries) {
        delivery["isHead"] = isLeased(delivery) && !begun.contains(batchOf(delivery));
        if (isLeased(delivery))
            begun.append(batchOf(delivery));
        list.append(delivery);
    }
    return list;
}

} // namespace laneway
