// How the client meets servers that misbehave.

#include "clientfixture.h"

#include <QProcess>
#include <QSslKey>
#include <QSslServer>
#include <QTemporaryFile>

using namespace laneway::test;

namespace {

const FakeServer::Answer noEntry = FakeServer::reply(200, "{\"results\":[{\"found\":false}]}");
const FakeServer::Answer hangUp{.hangsUp = true};

FakeServer::Handler always(const FakeServer::Answer &answer)
{
    return [answer](const QByteArray &) { return answer; };
}

FakeServer::Answer comeBackIn(int status, int seconds)
{
    FakeServer::Answer answer = FakeServer::reply(status, "{\"error\":\"not now\"}");
    answer.bytes.replace("Content-",
                         "retry-AFTER: " + QByteArray::number(seconds) + "\r\nContent-");
    return answer;
}

lw::ClientOptions at(const QStringList &urls, Milliseconds retryFor = patience)
{
    lw::ClientOptions options{.retryFor = retryFor};
    for (const QString &url : urls)
        options.urls.push_back(url.toStdString());
    return options;
}

std::function<void()> reading(const lw::Client &client)
{
    return [client] { (void)client.get("space", "key"); };
}

} // namespace

class TransportTest : public QObject
{
    Q_OBJECT

private slots:
    void namesBadSettings()
    {
        const auto refusal = [](const lw::ClientOptions &options) {
            return thrown(Kind::Invalid, [&] { const lw::Client client(options); });
        };
        QVERIFY(refusal({}).contains("urls"));
        QVERIFY(refusal({.urls = {"localhost"}}).contains("http[s]://"));
        QVERIFY(refusal({.urls = {"http://localhost"}, .token = "a\r\nb"}).contains("token"));
        QVERIFY(
            refusal({.urls = {"https://localhost"}, .caFile = "/no/file"}).contains("/no/file"));
    }

    void failsOverAndStaysWithTheBrokerThatAnswers()
    {
        const ClosedPort closed;
        FakeServer sick(always(comeBackIn(503, 600)));
        FakeServer well(always(noEntry));
        const lw::Client client(at({closed.url(), sick.url(), well.url() + "/prefix"}));
        whileServing(reading(client));
        whileServing(reading(client));
        QCOMPARE(sick.requests.size(), 1);
        QCOMPARE(well.requests.size(), 2);
        QCOMPARE(well.connectionCount, 1);
        QVERIFY(well.requests[0].startsWith("POST /prefix/api/v1/kv "));
    }

    void aRefusalIsNoReasonToLeaveABroker()
    {
        FakeServer strict(always(FakeServer::reply(400, "{\"error\":\"no\"}")));
        FakeServer other(always(noEntry));
        const lw::Client client(at({strict.url(), other.url()}));
        thrown(Kind::Invalid, reading(client));
        thrown(Kind::Invalid, reading(client));
        QVERIFY(other.requests.isEmpty());
    }

    void aStoppedWorkerTriesNoOtherBroker()
    {
        lw::Consumer *running = nullptr;
        std::atomic<bool> wasAsked = false;
        FakeServer sick([&](const QByteArray &) {
            running->setWorkers(0);
            wasAsked = true;
            return hangUp;
        });
        FakeServer other(always(hangUp));
        lw::Consumer consumer(lw::Client(at({sick.url(), other.url()})), {.queue = "q"},
                              [](const lw::Message &) {});
        running = &consumer;
        whileServing([&] {
            QVERIFY(eventually([&] { return wasAsked.load(); }));
            consumer.stop();
        });
        QVERIFY(other.requests.isEmpty());
    }

    void givesUpWithEveryBrokersCause()
    {
        const ClosedPort closed;
        FakeServer silent(always({}));
        lw::ClientOptions options = at({closed.url(), silent.url()}, 0s);
        options.timeout = 200ms;
        const QString cause = thrown(Kind::Unavailable, reading(lw::Client(options)));
        QVERIFY2(cause.contains(closed.url()) && cause.contains(silent.url()), qPrintable(cause));
    }

    void obeysRetryAfter()
    {
        int calls = 0;
        FakeServer limited(
            [&](const QByteArray &) { return ++calls == 1 ? comeBackIn(429, 1) : noEntry; });
        FakeServer other(always(noEntry));
        const Stopwatch watch;
        whileServing(reading(lw::Client(at({limited.url(), other.url()}))));
        QVERIFY(watch.elapsed() >= 1s);
        QCOMPARE(calls, 2);

        FakeServer closedForLong(always(comeBackIn(429, 3600)));
        QVERIFY(thrown(Kind::RateLimited, reading(lw::Client(at({closedForLong.url()}))))
                    .contains("not now"));
        QCOMPARE(closedForLong.requests.size(), 1);
    }

    void aConsumerObeysARetryAfterLongerThanRetryFor()
    {
        FakeServer limited(always(comeBackIn(429, 1)));
        Notes errors;
        const Stopwatch watch;
        whileServing([&] {
            const lw::Consumer consumer(lw::Client(at({limited.url()}, 0s)), {.queue = "q"},
                                        [](const lw::Message &) {}, {.onError = errors.handler()});
            QVERIFY(errors.await(2));
        });
        QVERIFY(watch.elapsed() >= 1s);
    }

    void aPushThatFailsAfterALostReplyIsInDoubt()
    {
        const FakeServer::Answer failed =
            FakeServer::reply(201, "[{\"status\":\"failed\",\"error\":\"no room\"}]");
        FakeServer lossy(always(hangUp));
        FakeServer full(always(failed));
        const lw::Client client(at({lossy.url(), full.url()}, 200ms));
        const auto push = [&] { client.push({.queue = "q"}); };
        QVERIFY(thrown(Kind::InDoubt, push).contains("no room"));
        QVERIFY(thrown(Kind::Unavailable, push).contains("no room"));
    }

    void neverRepeatsAWriteThatCouldCountTwice()
    {
        for (const FakeServer::Answer &answer :
             {hangUp, FakeServer::reply(504, ""), FakeServer::reply(503, "upstream reset"),
              FakeServer::reply(503, "{\"error\":\"any words\",\"code\":\"in_doubt\"}"),
              FakeServer::reply(503,
                                "{\"error\":\"kv_unavailable\",\"detail\":\"the cell could not "
                                "serve this; tell its operator if that lasts\"}"),
              FakeServer::reply(503, "{\"error\":\"it may or may not have been stored\"}")}) {
            FakeServer server(always(answer));
            const lw::Client client(at({server.url(), server.url()}, 0s));
            const lw::Write write = lw::Write::increment("space", "key", 1, lw::noExpiry);
            thrown(Kind::InDoubt, [&] { client.write(write); });
            thrown(Kind::InDoubt, [&] { (void)client.commit(lw::Transaction().write(write)); });
            QCOMPARE(server.requests.size(), 2);
        }
    }

    void noticesAConnectionThatWasClosedWhileIdle()
    {
        FakeServer::Answer written = FakeServer::reply(200, "{\"results\":[{\"applied\":true}]}");
        auto server = std::make_unique<FakeServer>(always(written));
        const lw::Client client(at({server->url()}, 0s));
        const auto write = [&] { client.write(lw::Write::remove("space", "key")); };
        whileServing(write);
        server.reset();
        // Had it been sent on the old connection, it would be in doubt.
        thrown(Kind::Unavailable, write);
    }

    void saysWhenItIsNotABroker()
    {
        FakeServer page(always(FakeServer::reply(200, "<html>")));
        QVERIFY(thrown(Kind::Broker, reading(lw::Client(at({page.url()})))).contains("<html>"));
        FakeServer other(always(FakeServer::reply(200, "{}")));
        thrown(Kind::Broker, reading(lw::Client(at({other.url()}))));
    }

    void sendsTheCurrentToken()
    {
        FakeServer server([](const QByteArray &request) {
            return request.contains("\r\nAuthorization: Bearer t2\r\n")
                       ? noEntry
                       : FakeServer::reply(401, "{\"error\":\"Token has expired\"}");
        });
        lw::ClientOptions options = at({server.url()});
        options.tokenSource = [count = 0]() mutable { return 't' + std::to_string(++count); };
        const lw::Client client(options);
        QVERIFY(thrown(Kind::Unauthorized, reading(client)).contains("Token has expired"));
        whileServing(reading(client));
    }

    void trustsAPrivateAuthorityOnlyWhenTold()
    {
        QProcess openssl;
        openssl.startCommand("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
                             "-batch -subj /CN=test -addext subjectAltName=IP:127.0.0.1 "
                             "-keyout - -out -");
        QVERIFY(openssl.waitForFinished());
        const QByteArray pem = openssl.readAllStandardOutput();
        QSslConfiguration serving = QSslConfiguration::defaultConfiguration();
        serving.setLocalCertificate(QSslCertificate(pem));
        serving.setPrivateKey(QSslKey(pem, QSsl::Ec));
        auto listener = std::make_unique<QSslServer>();
        listener->setSslConfiguration(serving);
        FakeServer server(always(noEntry), std::move(listener));

        lw::ClientOptions options = at({server.url("https")});
        QVERIFY(thrown(Kind::Certificate, reading(lw::Client(options))).contains("self-signed"));
        QVERIFY(server.requests.isEmpty());

        QTemporaryFile authority;
        QVERIFY(authority.open() && authority.write(serving.localCertificate().toPem()) > 0
                && authority.flush());
        options.caFile = authority.fileName().toStdString();
        const lw::Client client(options);
        const int connections = server.connectionCount;
        whileServing(reading(client));
        whileServing(reading(client));
        QCOMPARE(server.requests.size(), 2);
        QCOMPARE(server.connectionCount, connections + 1);
    }

    void aFullBufferRefusesAndAnOutageFailsItAll()
    {
        FakeServer server(always(FakeServer::reply(503, "{\"error\":\"away\"}")));
        Notes errors;
        lw::Producer producer(
            lw::Client(at({server.url()}, 0s)),
            {.bufferBytes = 2000, .waitForRoom = {}, .onError = errors.handler()});
        // Nothing is answered until this thread serves.
        std::vector<std::future<lw::Receipt>> receipts;
        try {
            while (receipts.size() < 100)
                receipts.push_back(producer.send({.queue = "q"}));
        } catch (const lw::Error &error) {
            QCOMPARE(error.kind(), Kind::BufferFull);
        }
        QVERIFY(receipts.size() > 1 && receipts.size() < 100);

        QVERIFY(thrown(Kind::Unavailable, [&] {
                    producer.flush();
                }).startsWith(QString::number(receipts.size())));
        QVERIFY(thrown(Kind::Unavailable, [&] { receipts.back().get(); }).contains("away"));
        QCOMPARE(errors.lines().size(), 1);
        producer.flush();
    }
};

LANEWAY_SUITE(TransportTest)
#include "tst_transport.moc"
