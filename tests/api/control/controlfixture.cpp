#include "controlfixture.h"

#include <QDateTime>

namespace laneway::test {
namespace {

Json merged(Json base, const Json &fields)
{
    for (const QString &key : fields.keys())
        base = base.with(key, fields[key]);
    return base;
}

} // namespace

QString ControlFixture::as(const QString &group, const QString &more)
{
    return "subscriptionMode=all&consumerGroup=" + encoded(group) + '&' + more;
}

QString ControlFixture::timeIn(Milliseconds time)
{
    return QDateTime::currentDateTimeUtc().addMSecs(time.count()).toString(Qt::ISODateWithMs);
}

QString ControlFixture::popPath(const QString &query) const
{
    return "pop/queue/" + encoded(queue) + '?' + query;
}

QString ControlFixture::groupPath(const QString &group) const
{
    return "consumer-groups/" + encoded(group) + "/queues/" + encoded(queue);
}

QString ControlFixture::cursorPath(const QString &group, const QString &partition) const
{
    return groupPath(group) + "/partitions/" + encoded(partition);
}

Json ControlFixture::pushWith(const QString &partition, const QString &id, const Json &fields,
                              Caller caller) const
{
    return a.push(array({merged(pushItem(queue, partition, id), fields)}), caller)[0];
}

Json ControlFixture::order(const QString &path, Caller caller) const
{
    const Response response = a.call("POST", path);
    if (response.status != 200 || response.json()["success"] != true)
        fail("Expected success, " + response.summary(), caller);
    return response.json();
}

Json ControlFixture::change(const QString &group, const Json &settings, Caller caller) const
{
    return a.postJson(groupPath(group) + "/settings", settings, caller);
}

Json ControlFixture::settings(const QString &group, Caller caller) const
{
    return b.getJson(groupPath(group) + "/settings", caller);
}

Popped ControlFixture::await(const QString &query, Caller caller) const
{
    return b.pop(queue, query + "&wait=true&timeout=15000", caller);
}

bool ControlFixture::isQuiet(const QString &query) const
{
    return b.pop(queue, query).isEmpty() && a.pop(queue, query).isEmpty();
}

Json ControlFixture::reject(const Popped &popped, const QString &status, const Json &fields) const
{
    return a.ack(merged(popped.ackItem(popped.ids().section(' ', 0, 0), status), fields));
}

} // namespace laneway::test
