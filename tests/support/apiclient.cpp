#include "support/apiclient.h"

#include <QFile>

#include <mutex>

namespace laneway::test {
namespace {

Json bodyOf(const Response &response, int expectedStatus, Caller caller)
{
    const Json body = response.json();
    if (response.status != expectedStatus || body.isMissing())
        fail(QString("Expected %1 and JSON, ").arg(expectedStatus) + response.summary(), caller);
    return body;
}

QString withQuery(const QString &path, const QString &query)
{
    return query.isEmpty() ? path : path + '?' + query;
}

QString targetOf(const QString &path)
{
    return path.startsWith('/') ? path : "/api/v1/" + path;
}

/// Keeps the reply for tests/openapi/check_suite.py, if that runs this suite.
void record(const QByteArray &method, const QString &path, const Response &response)
{
    constexpr qsizetype largestBody = 256 << 10;
    static QFile file(qEnvironmentVariable("LANEWAY_TEST_REPLIES"));
    static const bool isOpen = !file.fileName().isEmpty() && file.open(QFile::Append);
    static std::mutex mutex;
    if (!isOpen || response.status == 0 || method == "HEAD" || response.body.size() > largestBody)
        return;
    const Json line = array({method.constData(), targetOf(path), response.status,
                             response.headers.value("content-type").constData(),
                             response.body.toBase64().constData()});
    const std::scoped_lock lock(mutex);
    file.write(line.dump() + '\n');
    file.flush();
}

} // namespace

Popped toPopped(const Response &response, Caller caller)
{
    if (response.status == 204)
        return {};
    const Json body = response.json();
    if (response.status == 200 && body["messages"].size() > 0)
        return {body};
    fail("Expected messages or 204, " + response.summary(), caller);
    return {};
}

HttpConnection ApiClient::begin(const QByteArray &method, const QString &path,
                                const QByteArray &body) const
{
    HttpConnection connection(m_port);
    connection.sendRequest(method, targetOf(path).toUtf8(), body);
    return connection;
}

Response ApiClient::call(const QByteArray &method, const QString &path,
                         const QByteArray &body) const
{
    Response response = begin(method, path, body).receive(2 * patience);
    record(method, path, response);
    return response;
}

Response ApiClient::post(const QString &path, const Json &body) const
{
    return call("POST", path, body.dump());
}

Json ApiClient::getJson(const QString &path, Caller caller) const
{
    return bodyOf(get(path), 200, caller);
}

Json ApiClient::postJson(const QString &path, const Json &body, Caller caller) const
{
    return bodyOf(post(path, body), 200, caller);
}

Json ApiClient::push(const Json &items, Caller caller) const
{
    return bodyOf(post("push", object({{"items", items}})), 201, caller);
}

Json ApiClient::push(const QString &queue, const QString &partition, const QString &ids,
                     Caller caller) const
{
    return push(pushItems(queue, partition, ids), caller);
}

Popped ApiClient::pop(const QString &queue, const QString &query, Caller caller) const
{
    return toPopped(get(withQuery("pop/queue/" + encoded(queue), query)), caller);
}

Popped ApiClient::popPartition(const QString &queue, const QString &partition, const QString &query,
                               Caller caller) const
{
    const QString path = "pop/queue/" + encoded(queue) + "/partition/" + encoded(partition);
    return toPopped(get(withQuery(path, query)), caller);
}

Popped ApiClient::discover(const QString &query, Caller caller) const
{
    return toPopped(get(withQuery("pop", query)), caller);
}

HttpConnection ApiClient::park(const QString &path, Caller caller) const
{
    const int before = waitingPops();
    HttpConnection connection = begin("GET", path + (path.contains('?') ? '&' : '?') + "wait=true");
    if (!eventually([&] { return waitingPops() > before || connection.answersWithin(0ms); }))
        fail("The pop was neither parked nor answered", caller);
    return connection;
}

int ApiClient::waitingPops() const
{
    return int(get("/status").json()["waitingPops"].integer());
}

QString ApiClient::drain(const QString &queue, const QString &query, Caller caller) const
{
    const QString everything = "autoAck=true&batch=10000&partitions=0&" + query;
    QStringList ids;
    const Stopwatch watch;
    while (watch.elapsed() < patience) {
        const Popped popped = pop(queue, everything, caller);
        if (popped.isEmpty())
            return ids.join(' ');
        ids << popped.ids();
    }
    fail("The queue never ran empty", caller);
    return {};
}

Json ApiClient::ack(const Json &item, Caller caller) const
{
    const Json results = postJson("ack", item, caller);
    if (!results.isArray() || results.size() != 1)
        fail("Expected one ack result, got " + QString::fromUtf8(results.dump()), caller);
    return results[0];
}

Json ApiClient::ackBatch(const Json &items, Caller caller) const
{
    const Json body =
        object({{"consumerGroup", items[0]["consumerGroup"]}, {"acknowledgments", items}});
    return postJson("ack/batch", body, caller);
}

void ApiClient::ackAll(const Popped &popped, Caller caller) const
{
    std::vector<Json> items;
    for (const Json &message : popped.messages().elements())
        items.push_back(message.without("data").with("status", "completed"));
    const Json results = ackBatch(items, caller);
    if (items.empty() || results.size() != int(items.size())
        || results.each("success").contains("false")) {
        fail("Expected acks to succeed, got " + QString::fromUtf8(results.dump()), caller);
    }
}

Json ApiClient::extend(const QString &leaseId, int seconds, Caller caller) const
{
    return postJson("lease/" + encoded(leaseId) + "/extend", object({{"seconds", seconds}}),
                    caller);
}

Json ApiClient::transact(const Json &operations, const Json &requiredLeases, Caller caller) const
{
    const Json body = object({{"operations", operations}, {"requiredLeases", requiredLeases}});
    return postJson("transaction", body, caller);
}

Json ApiClient::configure(const QString &queue, const Json &options, Caller caller) const
{
    return postJson("configure", object({{"queue", queue}, {"options", options}}), caller);
}

Json ApiClient::deadLetters(const QString &queue, Caller caller) const
{
    return getJson("dlq?limit=10000&queue=" + encoded(queue), caller)["messages"];
}

} // namespace laneway::test
