#include "actionfixture.h"

namespace laneway::test {

QString ActionFixture::as(const QString &group, const QString &more)
{
    return "subscriptionMode=all&consumerGroup=" + encoded(group) + '&' + more;
}

qint64 ActionFixture::effect(const Json &subject, const QString &name)
{
    return subject["effects"].find("name", name)["value"].integer();
}

Json ActionFixture::request(const QString &action, const Json &inputs) const
{
    return inputs.with("action", action).with("queue", queue);
}

Json ActionFixture::preview(const Json &body, Caller caller) const
{
    return a.postJson("ops/previews", body, caller);
}

Response ActionFixture::start(const Json &preview) const
{
    return a.post("ops/operations",
                  object({{"previewId", preview["id"]}, {"confirm", preview["confirm"]}}));
}

Json ActionFixture::apply(const Json &preview, Caller caller) const
{
    const Response response = start(preview);
    if (response.status != 200) {
        fail("applying gave " + response.summary(), caller);
        return {};
    }
    return response.json()["state"] == "running" ? ended(a, preview["id"], caller)
                                                 : response.json();
}

Json ActionFixture::act(const Json &body, Caller caller) const
{
    Json operation = apply(preview(body, caller), caller);
    if (operation["state"] != "done")
        fail("the operation ended as " + QString::fromUtf8(operation.dump()), caller);
    return operation;
}

Json ActionFixture::ended(const ApiClient &broker, const Json &id, Caller caller)
{
    Json operation;
    const bool hasEnded = eventually([&] {
        operation = broker.getJson("ops/operations/" + id.text(), caller);
        return operation["state"] != "running";
    });
    if (!hasEnded)
        fail("the operation is still running", caller);
    return operation;
}

Json ActionFixture::audit() const
{
    return b.getJson("ops/audit?queue=" + encoded(queue))["items"];
}

QString ActionFixture::drained(const QString &group) const
{
    QStringList ids = b.drain(queue, as(group)).split(' ');
    ids.sort();
    return ids.join(' ');
}

HttpConnection ActionFixture::parked(const QString &group) const
{
    return b.park("pop/queue/" + encoded(queue) + '?'
                  + as(group, "wait=true&timeout=15000&batch=10"));
}

void ActionFixture::fillPartitions(int count, const QString &id) const
{
    std::vector<Json> items;
    items.reserve(count);
    for (int i = 0; i < count; ++i)
        items.push_back(pushItem(queue, "p" + QString::number(i), id));
    a.push(items);
}

} // namespace laneway::test
