#include "authority.h"
#include "rawclient.h"
#include "support/testmain.h"
#include "testserver.h"

#include <QRegularExpression>
#include <QTest>

#include <openssl/ssl.h>

#include <filesystem>

using namespace laneway;
using namespace laneway::test;
using namespace std::chrono_literals;

namespace {

constexpr qsizetype mebibyte = 1 << 20;
/// More than the kernel buffers between two sockets.
constexpr qsizetype unbufferable = 40 * mebibyte;

QByteArray getUnbufferable()
{
    return get("/bytes?n=" + QByteArray::number(unbufferable));
}

} // namespace

class TlsTest : public QObject
{
    Q_OBJECT

    /// It trusts only the root, so the server has to send the whole chain.
    struct Client : RawClient {
        Client(const TlsTest *test, const TestServer &server) : RawClient(server.port())
        {
            if (!startTls(test->m_authority.path("root.pem")))
                qFatal("the TLS handshake failed");
        }
    };

    [[nodiscard]] HttpOptions withTls(HttpOptions options = {}) const
    {
        return m_authority.serving("first", std::move(options));
    }

    /// As Kubernetes updates a mounted secret.
    void pointLinkAt(const char *folder) const
    {
        const std::string link = m_authority.path("live").toStdString();
        std::filesystem::create_symlink(folder, link + ".new");
        std::filesystem::rename(link + ".new", link);
    }

    void write(const QString &name, const QByteArray &content) const
    {
        QFile file(m_authority.path(name));
        QVERIFY(file.open(QIODevice::WriteOnly) && file.write(content) == content.size());
    }

    [[nodiscard]] QByteArray read(const QString &name) const
    {
        QFile file(m_authority.path(name));
        return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    }

    Authority m_authority;

private Q_SLOTS:
    void initTestCase()
    {
        for (const char *name : {"first", "second", "expired"})
            m_authority.issue(name);
        m_authority.openssl(
            "x509 -in expired/chain.pem -key expired/key.pem -days 0 -out expired/chain.pem");
        m_authority.openssl("pkey -in first/key.pem -aes128 -passout pass:word -out locked.pem");
        m_authority.openssl("genpkey -algorithm ed25519 -out edwards.pem");
        write("torn.pem", read("first/chain.pem").chopped(100));
    }

    void namesTheFaultOfAPair_data()
    {
        QTest::addColumn<QString>("chain");
        QTest::addColumn<QString>("key");
        QTest::addColumn<QString>("fault");
        const auto row = [](const char *name, const char *chain, const char *key,
                            const char *fault) { QTest::newRow(name) << chain << key << fault; };
        const char *chain = "first/chain.pem";
        const char *key = "first/key.pem";
        row("no key", chain, "", "needs both");
        row("a missing chain", "absent", key,
            "cannot read the TLS certificate file .*absent: No such");
        row("a missing key", chain, "absent", "cannot read the TLS key file .*absent: No such");
        row("a key for a chain", key, key, "holds no PEM certificate");
        row("a chain for a key", chain, chain, "holds no PEM private key");
        row("a key for its path", chain, "-----BEGIN PRIVATE KEY", "not their content$");
        row("a torn chain", "torn.pem", key, "torn.pem cannot be used");
        row("another key", chain, "second/key.pem", "does not match");
        row("another kind of key", chain, "edwards.pem", "does not match");
        row("a passphrase", chain, "locked.pem", "protected by a passphrase");
    }

    void namesTheFaultOfAPair()
    {
        QFETCH(QString, chain);
        QFETCH(QString, key);
        QFETCH(QString, fault);
        HttpServer server({.port = 0,
                           .certificateFile = m_authority.path(chain).toStdString(),
                           .keyFile = key.isEmpty() ? "" : m_authority.path(key).toStdString()},
                          nullptr);
        const Result<std::uint16_t> port = server.listen();
        QVERIFY(!port);
        const QString message = QString::fromStdString(port.error().message);
        QVERIFY2(message.contains(QRegularExpression(fault)), qPrintable(message));
    }

    void servesPipelinesAndLargeBodies()
    {
        TestServer server(withTls());
        Client client(this, server);
        QByteArray body;
        for (int i = 0; body.size() < 3 * mebibyte; ++i)
            body += QByteArray::number(i);
        client.send(get("/one") + get("/two")
                    + postHead("/echo", body.size(), "Expect: 100-continue\r\n"));
        QCOMPARE(client.readReply().body, "one");
        QCOMPARE(client.readReply().body, "two");
        QCOMPARE(client.readReply().status, 100);
        QVERIFY(client.exchange(body).body == body);
        QCOMPARE(client.exchange(get("/last", "Connection: close\r\n")).body, "last");
        QVERIFY(client.seesClose() && client.sawGoodbye());
    }

    void takesNoVersionBefore12()
    {
        TestServer server(withTls());
        const QString root = m_authority.path("root.pem");
        QVERIFY(RawClient(server.port()).startTls(root, TLS1_2_VERSION));
        RawClient old(server.port());
        QVERIFY(!old.startTls(root, TLS1_1_VERSION));
        QCOMPARE(old.tlsFault(), "tlsv1 alert protocol version");
    }

    void tellsAPlainClientToUseHttps()
    {
        TestServer server(withTls());
        RawClient client(server.port());
        const RawReply reply = client.exchange(post("/echo", QByteArray(mebibyte, 'x')));
        QCOMPARE(reply.status, 400);
        QVERIFY(reply.body.contains("https://") && client.seesClose());
        QCOMPARE(server.calls(), 0);
    }

    void onlyTheHandshakeHasItsTimeout()
    {
        TestServer server(withTls({.handshakeTimeout = 700ms}));
        Client prompt(this, server);
        RawClient silent(server.port());
        RawClient stalled(server.port());
        stalled.send("\x16\x03\x01");
        QVERIFY(silent.seesClose() && stalled.seesClose());
        QCOMPARE(prompt.exchange(get("/")).status, 200);
    }

    void aRefusalReachesAClientThatIsStillSending()
    {
        TestServer server(withTls({.maxBodyBytes = 1000}));
        Client client(this, server);
        QCOMPARE(client.exchange(post("/echo", QByteArray(unbufferable, 'x'))).status, 413);
        QVERIFY(client.seesClose() && client.sawGoodbye());
    }

    void aHangUpReachesThePendingHandler_data()
    {
        QTest::addColumn<QString>("way");
        for (const char *way : {"close", "reset", "goodbye", "garbage", "close behind input"})
            QTest::newRow(way) << way;
    }

    void aHangUpReachesThePendingHandler()
    {
        QFETCH(QString, way);
        TestServer server(withTls());
        Client client(this, server);
        client.send(get("/wait"));
        QTRY_COMPARE(server.waiting(), 1);
        if (way == "close behind input")
            QVERIFY(client.send(get("/").repeated(3800)));
        if (way == "goodbye")
            client.sayGoodbye();
        else if (way == "garbage")
            client.sendBesideTls(QByteArray(100, 'x'));
        else
            way == "reset" ? client.reset() : client.close();
        QTRY_COMPARE(server.hangUps(), 1);
    }

    void anUnreadReplyHoldsItsRoom()
    {
        TestServer server(withTls({.bufferBudgetBytes = mebibyte}));
        Client slow(this, server);
        slow.send(getUnbufferable());
        QVERIFY(!slow.isQuietFor(10s));

        Client next(this, server);
        next.send(get("/"));
        QVERIFY(next.isQuietFor(100ms));
        QCOMPARE(slow.readReply().body.size(), unbufferable);
        QCOMPARE(next.readReply().status, 200);
    }

    void aClientThatNeverReadsIsCut()
    {
        TestServer server(withTls({.bufferBudgetBytes = mebibyte, .transferTimeout = 100ms}));
        Client deaf(this, server);
        deaf.send(getUnbufferable());
        QVERIFY(!deaf.isQuietFor(10s));
        QCOMPARE(Client(this, server).exchange(get("/")).status, 200);
        QCOMPARE(deaf.readReply().status, 0);
        QVERIFY(!deaf.sawGoodbye());
    }

    void aBodyWithoutRoomIsNotRead()
    {
        TestServer server(withTls({.bufferBudgetBytes = mebibyte}));
        Client holder(this, server);
        holder.send(post("/wait", QByteArray(mebibyte, 'x')));
        QTRY_COMPARE(server.waiting(), 1);

        Client queued(this, server);
        queued.giveUpSendingAfter(200ms);
        QVERIFY(!queued.send(post("/echo", QByteArray(unbufferable, 'x'))));
    }

    void aDrainSendsTheWholeReplyFirst()
    {
        TestServer server(withTls());
        Client idle(this, server);
        QCOMPARE(idle.exchange(get("/")).status, 200);
        Client slow(this, server);
        slow.send(getUnbufferable());
        QVERIFY(!slow.isQuietFor(10s));

        const QCoro::Task<> drained = server.http().drain(60s);
        QVERIFY(idle.seesClose() && idle.sawGoodbye());
        QCOMPARE(slow.readReply().body.size(), unbufferable);
        QVERIFY(slow.seesClose());
        QTRY_VERIFY(drained.isReady());
    }

    void followsASwappedLinkAndKeepsOpenConnections()
    {
        pointLinkAt("first");
        TestServer server(m_authority.serving("live", {.certificateCheckInterval = 10ms}));
        Client early(this, server);
        QCOMPARE(early.serverName(), "first");
        pointLinkAt("second");
        QTRY_COMPARE(Client(this, server).serverName(), "second");
        QCOMPARE(early.exchange(get("/")).status, 200);
    }

    void keepsTheOldPairUntilTheNewOneIsSound()
    {
        m_authority.issue("renewed");
        TestServer server(m_authority.serving("renewed", {.certificateCheckInterval = 1h}));
        static std::atomic<int> warnings = 0;
        static const QtMessageHandler usual =
            qInstallMessageHandler([](QtMsgType, const QMessageLogContext &, const QString &text) {
                warnings +=
                    text.contains(QRegularExpression("Keeping the previous.*(match|expired at)"));
            });
        const auto restore = qScopeGuard([] { qInstallMessageHandler(usual); });
        const auto install = [this](const QString &chain, const QString &key) {
            write("renewed/chain.pem", read(chain + "/chain.pem"));
            write("renewed/key.pem", read(key + "/key.pem"));
            HttpServer::reloadCertificates();
        };

        install("second", "first");
        QTRY_COMPARE(warnings.load(), 1);
        install("expired", "expired");
        QTRY_COMPARE(warnings.load(), 2);
        QCOMPARE(Client(this, server).serverName(), "renewed");
        install("second", "second");
        QTRY_COMPARE(Client(this, server).serverName(), "second");
    }
};

LANEWAY_SUITE(TlsTest)
#include "tst_tls.moc"
