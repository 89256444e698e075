#include "cli/await.h"
#include "client/httpconnection.h"
#include "fakeserver.h"
#include "support/testmain.h"

#include <QProcess>
#include <QScopeGuard>
#include <QSslKey>
#include <QSslServer>
#include <QTest>

using namespace laneway;
using test::FakeServer;

namespace {

Endpoint endpointOf(const QString &url, std::string_view token = {})
{
    return *Endpoint::parse(url.toStdString(), token);
}

/// The body of the reply to a GET, or the error.
QString get(HttpConnection &connection,
            std::chrono::milliseconds timeout = HttpConnection::defaultTimeout)
{
    const Result<HttpReply> reply = runToEnd(connection.send("GET", "/x", {}, timeout));
    return QString::fromStdString(reply ? reply->body : reply.error().message);
}

FakeServer::Answer hello(const QByteArray &)
{
    return FakeServer::reply(200, "hello");
}

} // namespace

class HttpConnectionTest : public QObject
{
    Q_OBJECT

private slots:
    void readsAddresses()
    {
        const Endpoint secure = endpointOf("https://example.com/a%20b//");
        QCOMPARE(secure.port, 443);
        QCOMPARE(secure.url(), "https://example.com/a%20b");

        const Endpoint numeric = endpointOf("http://[::1]:6632");
        QCOMPARE(numeric.host, "::1");
        QCOMPARE(numeric.authority, "[::1]:6632");

        for (const char *bad : {"", "host:6632", "ftp://h", "http://", "http://h:0",
                                "http://h:70000", "http://h?q", "http://u:p@h"}) {
            QVERIFY2(!Endpoint::parse(bad), bad);
        }
        QVERIFY(!Endpoint::parse("http://h", "a\r\nX-Other: b"));
    }

    void sendsPrefixTokenAndBodyOnOneConnection()
    {
        FakeServer server(hello);
        HttpConnection connection(endpointOf(server.url() + "/cell/", "secret"));
        const std::string body(3'000'000, '1');
        QCOMPARE(runToEnd(connection.send("POST", "/push?a=b", body))->status, 200);
        QCOMPARE(get(connection), "hello");

        QCOMPARE(server.connectionCount, 1);
        QVERIFY(connection.isLocal());
        const QByteArray request = server.requests.first();
        QVERIFY(request.startsWith("POST /cell/push?a=b HTTP/1.1\r\nHost: 127.0.0.1:"));
        QVERIFY(request.contains("\r\nAuthorization: Bearer secret\r\n"));
        QVERIFY(request.endsWith("\r\n\r\n" + QByteArray::fromStdString(body)));
    }

    void reconnectsAfterAReplyThatEndsWithAHangUp()
    {
        FakeServer server([](auto) { return FakeServer::Answer{"HTTP/1.1 200\r\n\r\nall", true}; });
        HttpConnection connection(endpointOf(server.url()));
        QCOMPARE(get(connection), "all");
        QCOMPARE(get(connection), "all");
        QCOMPARE(server.connectionCount, 2);
    }

    void reconnectsAfterAnIdleHangUp()
    {
        FakeServer server([](auto) { return FakeServer::Answer{hello({}).bytes, true}; });
        HttpConnection connection(endpointOf(server.url()));
        QCOMPARE(get(connection), "hello");
        QTRY_VERIFY(!connection.isLocal());
        QCOMPARE(get(connection), "hello");
    }

    void doesNotResendAfterACutReply()
    {
        FakeServer server([](auto) {
            return FakeServer::Answer{hello({}).bytes.chopped(1), true};
        });
        HttpConnection connection(endpointOf(server.url()));
        QVERIFY(get(connection).contains("closed the connection"));
        QCOMPARE(server.requests.size(), 1);
    }

    void givesUpOnSilence()
    {
        FakeServer server([](auto) { return FakeServer::Answer(); });
        HttpConnection connection(endpointOf(server.url()));
        QCOMPARE(get(connection, std::chrono::milliseconds(50)),
                 "cannot talk to " + server.url() + ": no reply within 50 ms");
    }

    void speaksTlsOnlyToATrustedServer()
    {
        const QStringList arguments = QProcess::splitCommand(
            u"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -batch -subj /CN=test "
            "-addext subjectAltName=IP:127.0.0.1 -keyout - -out -");
        QProcess openssl;
        openssl.start("openssl", arguments);
        QVERIFY(openssl.waitForFinished());
        const QByteArray keyAndCertificate = openssl.readAllStandardOutput();
        const QSslCertificate certificate(keyAndCertificate);
        QVERIFY(!certificate.isNull());

        const QSslConfiguration original = QSslConfiguration::defaultConfiguration();
        QSslConfiguration serving = original;
        serving.setLocalCertificate(certificate);
        serving.setPrivateKey(QSslKey(keyAndCertificate, QSsl::Ec));
        auto listener = std::make_unique<QSslServer>();
        listener->setSslConfiguration(serving);
        FakeServer server(hello, std::move(listener));

        HttpConnection connection(endpointOf(server.url("https"), "secret"));
        QVERIFY(get(connection).contains("self-signed"));
        QVERIFY(server.requests.isEmpty());

        QSslConfiguration trusting = original;
        trusting.addCaCertificate(certificate);
        QSslConfiguration::setDefaultConfiguration(trusting);
        const QScopeGuard restore([&] { QSslConfiguration::setDefaultConfiguration(original); });
        QCOMPARE(get(connection), "hello");
        QCOMPARE(get(connection), "hello");
    }
};

LANEWAY_SUITE(HttpConnectionTest)
#include "tst_httpconnection.moc"
