// How the console reaches a cell, and what it says when it cannot.

#include "desktop/session.h"
#include "support/scratchdirectory.h"
#include "support/testmain.h"

#include <QFile>
#include <QProcess>
#include <QSslKey>
#include <QSslServer>
#include <QTest>

using namespace laneway;
using namespace laneway::test;

namespace {

constexpr const char *greeting = R"({"version":"9.9","apiVersion":1})";

/// Gives every request the same reply, and keeps what it was sent. With status 0 it hangs up.
template <typename Server = QTcpServer>
class Canned : public Server
{
public:
    explicit Canned(int status = 200, const QByteArray &body = greeting)
    {
        this->listen(QHostAddress::LocalHost);
        QObject::connect(this, &QTcpServer::pendingConnectionAvailable, [=, this] {
            QTcpSocket *socket = this->nextPendingConnection();
            QObject::connect(socket, &QTcpSocket::readyRead, [=, this] {
                received += socket->readAll();
                if (status != 0) {
                    socket->write("HTTP/1.1 " + QByteArray::number(status)
                                  + " X\r\nContent-Length: " + QByteArray::number(body.size())
                                  + "\r\n\r\n" + body);
                }
                socket->disconnectFromHost();
            });
        });
    }

    [[nodiscard]] QString url(const QString &scheme = "http") const
    {
        return QString("%1://127.0.0.1:%2").arg(scheme).arg(this->serverPort());
    }

    QByteArray received;
};

QString closedUrl()
{
    return Canned().url();
}

CellReply ask(CellClient &client, const CellRequest &request = {.target = "/api/v1/ops/me"})
{
    QObject owner;
    std::optional<CellReply> answer;
    client.send(request, &owner, [&](const CellReply &reply) { answer = reply; });
    return QTest::qWaitFor([&] { return answer.has_value(); }, 20'000)
               ? *answer
               : CellReply{.failure = Failure::Refused, .error = "The handler was never called"};
}

QString problemAt(const CellAddress &address)
{
    CellClient client(address);
    return Session::diagnose(ask(client), client.url(), address.token, false)
        .value("kind")
        .toString();
}

} // namespace

class CellClientTest : public QObject
{
    Q_OBJECT

private slots:
    void sendsThePrefixAndTheToken()
    {
        Canned server;
        CellClient client({.urls = {server.url() + "/behind/"}, .token = "secret"});
        const QVariantMap query{{"queue", "a b&é"}, {"none", ""}, {"offset", 12345678901.0}};
        QVERIFY(ask(client, {.target = Session::target("queue", query)}));
        QVERIFY2(server.received.startsWith(
                     "GET /behind/api/v1/ops/queue?offset=12345678901&queue=a%20b%26%C3%A9 "),
                 server.received);
        // The name's first letter is in lower case from Qt 6.8.
        QVERIFY(server.received.contains("uthorization: Bearer secret\r\n"));
    }

    void failsOverAndStaysWithTheBrokerThatAnswers()
    {
        Canned gateway(502, "Bad gateway");
        Canned good;
        CellClient client({.urls = {closedUrl(), gateway.url(), good.url()}});
        QVERIFY(ask(client));
        QVERIFY(ask(client));
        QCOMPARE(client.url(), good.url());
        QCOMPARE(gateway.received.count("GET "), 1);
    }

    void aWriteThatMayHaveArrivedIsNotSentToAnotherBroker()
    {
        Canned silent(504, "");
        Canned good;
        CellClient client({.urls = {closedUrl(), silent.url(), good.url()}});
        QCOMPARE(ask(client, {.method = "POST", .target = "/"}).failure, Failure::Unreachable);
        QVERIFY(silent.received.startsWith("POST "));
        QCOMPARE(good.received, "");
        QVERIFY(ask(client, {.method = "POST", .target = "/", .isRepeatable = true}));
    }

    void readsALargeReply()
    {
        const QByteArray text(1'000'000, 'x');
        Canned server(200, R"({"payload":")" + text + R"("})");
        CellClient client({.urls = {server.url()}});
        QVERIFY(ask(client).json.value("payload").toString() == text);
    }

    void tellsRepliesApart_data()
    {
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("kind");

        QTest::newRow("a broker") << 200 << greeting << "";
        QTest::newRow("another version") << 200 << R"({"apiVersion":2})"
                                         << "version";
        QTest::newRow("a web server") << 200 << "<html>"
                                      << "address";
        QTest::newRow("no operations API") << 404 << R"({"error":"Not Found"})"
                                           << "noOpsApi";
        QTest::newRow("an expired token") << 401 << R"({"error":"Token expired"})"
                                          << "token";
        QTest::newRow("a server that hangs up") << 0 << ""
                                                << "address";
    }

    void tellsRepliesApart()
    {
        QFETCH(int, status);
        QFETCH(QString, body);
        Canned server(status, body.toUtf8());
        QTEST(problemAt({.urls = {server.url()}}), "kind");
    }

    void refusesSettingsThatCannotWork()
    {
        for (const CellAddress &address :
             {CellAddress{}, CellAddress{.urls = {"ftp://127.0.0.1"}},
              CellAddress{.urls = {closedUrl()}, .proxy = "what"},
              CellAddress{.urls = {closedUrl()}, .caFile = "/no.pem"}}) {
            CellClient client(address);
            QCOMPARE(ask(client).failure, Failure::Settings);
        }
    }

    void goesThroughAProxy()
    {
        Canned proxy;
        const QString url = closedUrl();
        QCOMPARE(problemAt({.urls = {url}, .proxy = proxy.url()}), "");
        QVERIFY(proxy.received.startsWith("GET " + url.toUtf8() + "/api/"));
        QCOMPARE(problemAt({.urls = {proxy.url()}, .proxy = url}), "proxy");
    }

    void trustsAPrivateCaOnlyWhenGivenIt()
    {
        const ScratchDirectory directory;
        QFile key(directory.path("key.pem"));
        const QString certificate = directory.path("certificate.pem");
        QProcess openssl;
        openssl.start("openssl", {"req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj",
                                  "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout",
                                  key.fileName(), "-out", certificate});
        QVERIFY(openssl.waitForFinished() && key.open(QIODevice::ReadOnly));

        QSslConfiguration tls = QSslConfiguration::defaultConfiguration();
        tls.setLocalCertificateChain(QSslCertificate::fromPath(certificate));
        tls.setPrivateKey(QSslKey(&key, QSsl::Rsa));
        tls.setPeerVerifyMode(QSslSocket::VerifyNone);
        Canned<QSslServer> server;
        server.setSslConfiguration(tls);

        QCOMPARE(problemAt({.urls = {server.url("https")}}), "certificate");
        QCOMPARE(problemAt({.urls = {server.url("https")}, .caFile = certificate}), "");
    }
};

LANEWAY_SUITE(CellClientTest)
#include "tst_cellclient.moc"
