#include "clientfixture.h"

namespace laneway::test {

void Notes::add(const std::string &line)
{
    const std::scoped_lock lock(m_mutex);
    m_lines.append(QString::fromStdString(line));
}

QStringList Notes::lines() const
{
    const std::scoped_lock lock(m_mutex);
    return m_lines;
}

bool Notes::await(int count) const
{
    return eventually([&] { return lines().size() >= count; });
}

lw::ErrorHandler Notes::handler()
{
    return [this](const lw::Error &error) { add(error.what()); };
}

void whileServing(const std::function<void()> &task)
{
    std::future<void> done = std::async(std::launch::async, task);
    while (done.wait_for(1ms) != std::future_status::ready)
        QCoreApplication::processEvents();
    done.get();
}

QString thrown(Kind kind, const std::function<void()> &task, Caller caller)
{
    try {
        whileServing(task);
        fail("nothing was thrown", caller);
    } catch (const lw::Error &error) {
        if (error.kind() == kind)
            return error.what();
        fail(QString("an error of kind %1: %2").arg(int(error.kind())).arg(error.what()), caller);
    }
    return {};
}

std::string urlOf(const ApiClient &broker)
{
    return "http://127.0.0.1:" + std::to_string(broker.port());
}

FakeServer::Answer relayed(const ApiClient &broker, const QByteArray &request)
{
    const QByteArrayList line = request.left(request.indexOf('\r')).split(' ');
    const Response response =
        broker.call(line[0], line[1], request.mid(request.indexOf("\r\n\r\n") + 4));
    return FakeServer::reply(response.status, response.body);
}

void ClientFixture::pushAll(const QString &payloads, const std::string &partition) const
{
    lw::Transaction all;
    for (const QString &payload : payloads.split(' '))
        all.push({name(), partition, lw::Json::parse(payload.toStdString())});
    QCOMPARE(connect().commit(all), lw::Commit::Done);
}

QStringList ClientFixture::takeAll(const std::string &from) const
{
    const lw::Client client = connect();
    QStringList payloads;
    for (;;) {
        const std::vector<lw::Message> batch =
            client.pop({.queue = from, .batch = 500, .wait = {}});
        if (batch.empty())
            return payloads;
        for (const lw::Message &message : batch)
            payloads.append(QString::fromStdString(message.payload.text()));
        client.ack(batch.back());
    }
}

} // namespace laneway::test
