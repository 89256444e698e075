#include "rawclient.h"
#include "support/testmain.h"
#include "testserver.h"

#include <QDateTime>
#include <QRegularExpression>
#include <QTest>
#include <QTimeZone>

using namespace laneway;
using namespace laneway::test;
using namespace std::chrono_literals;

class ProtocolTest : public QObject
{
    Q_OBJECT

    TestServer m_server;

private Q_SLOTS:
    void servesOnlyThePeersThatAreCalledLocal()
    {
        std::atomic<bool> admits = false;
        TestServer server({.isLocalPeer = [&admits](const std::string &peer) {
            return admits && peer == "127.0.0.1";
        }});
        QCOMPARE(RawClient(server.port()).exchange(get("/a")).status, 403);
        QCOMPARE(server.calls(), 0);
        admits = true;
        QCOMPARE(RawClient(server.port()).exchange(get("/a")).status, 200);
    }

    void handlerSeesTheRequest()
    {
        RawClient client(m_server.port());
        const RawReply reply = client.exchange(
            get("/request?a=1+2&b=%2B&&c", "X-Name:  caf\xC3\xA9 \r\nX-Name: two\r\nX-Empty:\r\n"));
        QCOMPARE(reply.status, 200);
        QCOMPARE(reply.headers["content-type"], "application/json");
        QCOMPARE(reply.body, "GET\npeer 127.0.0.1\n/request\n?a=1 2\n?b=+\n?c=\n"
                             "x-name: caf\xC3\xA9\nx-name: two\nx-empty: \nhost: localhost\n");
    }

    void decodesEachPathPartOnce_data()
    {
        QTest::addColumn<QString>("target");
        QTest::addColumn<QString>("parts");

        QTest::newRow("an escaped slash does not split") << "a%2Fb/c"
                                                         << "/a/b\n/c\n";
        QTest::newRow("an escaped escape stays") << "a%252Fb"
                                                 << "/a%2Fb\n";
        QTest::newRow("a stray percent spoils no escape") << "100%/%zz%41%4"
                                                          << "/100%\n/%zzA%4\n";
        QTest::newRow("a plus is no space") << "a+b"
                                            << "/a+b\n";
        QTest::newRow("dots are names") << "../."
                                        << "/..\n/.\n";
        QTest::newRow("empty parts are kept") << "/a/"
                                              << "/\n/a\n/\n";
        QTest::newRow("unescaped text passes") << "é \"{|}#😀"
                                               << "/é \"{|}#😀\n";
    }

    void decodesEachPathPartOnce()
    {
        QFETCH(QString, target);
        QFETCH(QString, parts);
        RawClient client(m_server.port());
        QCOMPARE(client.exchange(get("/request/" + target.toUtf8())).body,
                 "GET\npeer 127.0.0.1\n/request\n" + parts.toUtf8() + "host: localhost\n");
    }

    void takesMethodsThatQtDoesNotKnow()
    {
        RawClient client(m_server.port());
        QVERIFY(client.exchange("PURGE /request HTTP/1.0\r\n\r\n").body.startsWith("PURGE\n"));
    }

    void carriesLargeBodiesExactly()
    {
        QByteArray body(9'000'001, 0);
        std::generate(body.begin(), body.end(), [i = 0]() mutable { return char(++i % 251); });
        RawClient client(m_server.port());
        QVERIFY(client.exchange(post("/echo", body)).body == body);
        QVERIFY(
            client.exchange(chunkedHead() + chunk(body.left(7)) + chunk(body.mid(7)) + chunk({}))
                .body
            == body);
    }

    void answersExpectContinueOnEachRequest()
    {
        RawClient client(m_server.port());
        const QByteArray expect = "Expect: 100-continue\r\n";
        QCOMPARE(client.exchange(postHead("/echo", 4, expect)).status, 100);
        QCOMPARE(client.exchange("body").body, "body");

        const QByteArray large(300'000, 'x');
        QCOMPARE(client.exchange(chunkedHead(expect)).status, 100);
        QVERIFY(client.exchange(chunk(large) + chunk({})).body == large);
    }

    void closesWhenAsked_data()
    {
        QTest::addColumn<QByteArray>("request");

        QTest::newRow("Connection: close") << get("/a", "Connection: TE, Close\r\n");
        QTest::newRow("HTTP/1.0") << QByteArray("GET /a HTTP/1.0\r\n\r\n");
        QTest::newRow("what follows is dropped") << get("/a", "Connection: close\r\n") + get("/b");
    }

    void closesWhenAsked()
    {
        QFETCH(QByteArray, request);
        RawClient client(m_server.port());
        const RawReply reply = client.exchange(request);
        QCOMPARE(reply.body, "a");
        QCOMPARE(reply.headers["connection"], "close");
        QVERIFY(client.seesClose());
    }

    void sendsAllOfALargeReplyBeforeClosing()
    {
        RawClient client(m_server.port());
        const QByteArray request = get("/bytes?n=20000000", "Connection: close\r\n");
        QCOMPARE(client.exchange(request).body.size(), 20'000'000);
        QVERIFY(client.seesClose());
    }

    void keepsHttp10AliveWhenAsked()
    {
        RawClient client(m_server.port());
        const QByteArray request = "GET /a HTTP/1.0\r\nConnection: Keep-Alive\r\n\r\n";
        QCOMPARE(client.exchange(request).headers["connection"], "keep-alive");
        QCOMPARE(client.exchange(request).body, "a");
    }

    void headGetsALengthButNoBody()
    {
        RawClient client(m_server.port());
        client.send("HEAD /bytes?n=12 HTTP/1.1\r\nHost: localhost\r\n\r\n");
        QCOMPARE(client.readReply(false).headers["content-length"], "12");
        QCOMPARE(client.exchange(get("/next")).body, "next");
    }

    void noContentHasNeitherLengthNorBody()
    {
        RawClient client(m_server.port());
        const RawReply reply = client.exchange(get("/status?n=204"));
        QCOMPARE(reply.status, 204);
        QCOMPARE(reply.headers.keys(), QByteArrayList{"date"});
        QCOMPARE(client.exchange(get("/next")).body, "next");
    }

    void everyStatusKeepsItsClass()
    {
        RawClient client(m_server.port());
        for (int status = 200; status < 600; ++status) {
            const int sent = client.exchange(get("/status?n=" + QByteArray::number(status))).status;
            QVERIFY2(sent == status || sent == status / 100 * 100, QByteArray::number(status));
        }
    }

    void repliesInOrderBehindAPendingOne()
    {
        RawClient client(m_server.port());
        client.send(get("/wait") + post("/echo", "second") + get("/bytes?n=9000000")
                    + get("/last"));
        QTRY_COMPARE(m_server.waiting(), 1);
        QVERIFY(client.isQuietFor(50ms));
        m_server.release();
        QCOMPARE(client.readReply().body, "wait");
        QCOMPARE(client.readReply().body, "second");
        QCOMPARE(client.readReply().body.size(), 9'000'000);
        QCOMPARE(client.readReply().body, "last");
    }

    void servesALongPipeline()
    {
        constexpr int count = 5000;
        QByteArray requests;
        for (int i = 0; i < count; ++i)
            requests += get("/" + QByteArray::number(i));
        RawClient client(m_server.port());
        QVERIFY(client.send(requests));
        for (int i = 0; i < count; ++i)
            QCOMPARE(client.readReply().body, QByteArray::number(i));
    }

    void ignoresUpgrades_data()
    {
        QTest::addColumn<QByteArray>("protocol");

        QTest::newRow("h2c") << QByteArray("h2c");
        QTest::newRow("websocket") << QByteArray("websocket");
    }

    void ignoresUpgrades()
    {
        QFETCH(QByteArray, protocol);
        RawClient client(m_server.port());
        const QByteArray headers = "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: " + protocol
                                   + "\r\nHTTP2-Settings: AAMAAABk\r\n";
        QCOMPARE(client.exchange(postHead("/echo", 2, headers) + "ok").body, "ok");
        QCOMPARE(client.exchange(get("/next")).body, "next");
    }

    void datesEachReply()
    {
        RawClient client(m_server.port());
        const qint64 before = QDateTime::currentSecsSinceEpoch();
        const QByteArray text = client.exchange(get("/")).headers["date"];
        QDateTime date = QLocale::c().toDateTime(text, "ddd, dd MMM yyyy hh:mm:ss 'GMT'");
        date.setTimeZone(QTimeZone::utc());
        QVERIFY2(date.toSecsSinceEpoch() >= before, text);
        QVERIFY2(date <= QDateTime::currentDateTimeUtc(), text);
    }

    void replyHeadersCannotAddLinesOrChangeFraming()
    {
        RawClient client(m_server.port());
        const RawReply reply = client.exchange(
            get("/header?X-A=1%0D%0AX-B:+2%00!&X-C%0D%0AX-D=3&Content-Length=9&Connection=close"));
        QCOMPARE(reply.headers.keys(),
                 (QByteArrayList{"content-length", "content-type", "date", "x-a"}));
        QCOMPARE(reply.headers["x-a"], "1  X-B: 2 !");
        QCOMPARE(reply.body, "{}");
    }

    void aHandlerThatThrowsGives500()
    {
        RawClient client(m_server.port());
        for (const bool later : {false, true}) {
            QTest::ignoreMessage(QtWarningMsg, QRegularExpression("secret detail"));
            client.send(get(later ? "/throw/later" : "/throw"));
            QTRY_COMPARE(m_server.waiting(), int(later));
            m_server.release();
            const RawReply reply = client.readReply();
            QCOMPARE(reply.status, 500);
            QCOMPARE(reply.body, R"({"error":"internal error"})");
        }
    }

    void malformedFramingGets400AndAClose()
    {
        RawClient client(m_server.port());
        client.send(get("/first") + chunkedHead("Content-Length: 3\r\n") + chunk({}) + get("/b"));
        QCOMPARE(client.readReply().body, "first");
        const RawReply reply = client.readReply();
        QCOMPARE(reply.status, 400);
        QVERIFY(reply.body.contains("both Content-Length and Transfer-Encoding"));
        QVERIFY(client.seesClose());
    }

    void aForeignPageNeverReachesTheHandler()
    {
        RawClient client(m_server.port());
        const int calls = m_server.calls();
        const RawReply reply = client.exchange(get("/%61pi/pop", "Origin: http://a.example\r\n"));
        QCOMPARE(reply.status, 403);
        QVERIFY(reply.body.startsWith(R"({"error":)") && reply.body.contains("a.example"));
        QCOMPARE(client.exchange("GET / HTTP/1.1\r\nHost: a.example\r\n\r\n").status, 403);
        QCOMPARE(m_server.calls(), calls);
        QCOMPARE(client.exchange(get("/api/pop", "Origin: http://localhost\r\n")).body, "pop");
    }

    void anAllowedHostIsServed()
    {
        TestServer server({.allowedHosts = {"a.example"}});
        RawClient client(server.port());
        QCOMPARE(client.exchange("GET /api HTTP/1.1\r\nHost: a.example\r\n\r\n").status, 200);
    }
};

LANEWAY_SUITE(ProtocolTest)
#include "tst_protocol.moc"
