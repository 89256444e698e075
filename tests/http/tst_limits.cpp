#include "rawclient.h"
#include "support/testmain.h"
#include "testserver.h"

#include <QTest>

using namespace laneway;
using namespace laneway::test;
using namespace std::chrono_literals;

namespace {

constexpr qsizetype mebibyte = 1 << 20;
/// More than the kernel buffers between two sockets.
constexpr qsizetype unbufferable = 40 * mebibyte;

QByteArray getBytes(qsizetype count)
{
    return get("/bytes?n=" + QByteArray::number(count));
}

/// Asks to send a body. The server's "100 Continue" shows that it has made room.
bool offerBody(RawClient &client, qsizetype length, const QByteArray &target = "/echo")
{
    return client.send(postHead(target, length, "Expect: 100-continue\r\n"));
}

} // namespace

class LimitsTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void takesABodyOfExactlyTheLimit()
    {
        TestServer server({.maxBodyBytes = 1000});
        RawClient client(server.port());
        QCOMPARE(client.exchange(post("/echo", QByteArray(1000, 'x'))).body.size(), 1000);
    }

    void refusesALargeBody_data()
    {
        QTest::addColumn<QByteArray>("request");

        const QByteArray huge(unbufferable, 'x');
        QTest::newRow("from the header alone") << postHead("/echo", 1001);
        QTest::newRow("instead of 100 Continue")
            << postHead("/echo", 1001, "Expect: 100-continue\r\n");
        QTest::newRow("while streaming") << chunkedHead() + chunk(huge.left(600)).repeated(2);
        QTest::newRow("to a client that sends everything before it reads") << post("/echo", huge);
    }

    void refusesALargeBody()
    {
        QFETCH(QByteArray, request);
        TestServer server({.maxBodyBytes = 1000});
        RawClient client(server.port());
        const RawReply reply = client.exchange(request);
        QCOMPARE(reply.status, 413);
        QVERIFY(reply.body.contains("limit of 1000 bytes"));
        QVERIFY(reply.body.contains(R"("code":"payload_too_large")"));
        QVERIFY(client.seesClose());
        QCOMPARE(server.calls(), 0);
    }

    void stopsLingeringForAnEndlessSender()
    {
        TestServer server({.maxBodyBytes = 1000, .lingerTimeout = 50ms});
        RawClient client(server.port());
        QCOMPARE(client.exchange(postHead("/echo", unbufferable)).status, 413);
        QTRY_VERIFY(!client.send("more"));
    }

    void deliversHeadsUpToTheLimitsAndRefusesLarger()
    {
        TestServer server;
        const auto largest =
            qsizetype(HttpOptions().maxHeadBytes) - get("/request", "a:\r\n").size();
        const QByteArray value(largest, 'v');
        const auto send = [&server](const QByteArray &headers) {
            return RawClient(server.port()).exchange(get("/request", headers));
        };
        QVERIFY(send("a:" + value + "\r\n").body.contains(value));
        QCOMPARE(send("a:v" + value + "\r\n").status, 431);

        const QByteArray line = "a: b\r\n";
        QCOMPARE(send(line.repeated(99)).body.count("a: b\n"), 99);
        QCOMPARE(send(line.repeated(100)).status, 431);
    }

    void closesIdleConnectionsSilently()
    {
        TestServer server({.idleTimeout = 300ms});
        RawClient unused(server.port());
        RawClient used(server.port());
        QCOMPARE(used.exchange(get("/")).status, 200);
        QVERIFY(unused.seesClose());
        QVERIFY(used.seesClose());
    }

    void aPendingHandlerIsNotIdle()
    {
        TestServer server({.idleTimeout = 300ms, .transferTimeout = 300ms});
        RawClient client(server.port());
        client.send(get("/wait"));
        QTRY_COMPARE(server.waiting(), 1);
        QVERIFY(client.isQuietFor(700ms));
        server.release();
        QCOMPARE(client.readReply().status, 200);
    }

    void aTrickleGets408_data()
    {
        QTest::addColumn<QByteArray>("start");

        QTest::newRow("in the head") << QByteArray("GET /");
        QTest::newRow("in the body") << postHead("/echo", 100'000);
        QTest::newRow("in a chunk") << chunkedHead() + "ffff\r\n";
    }

    void aTrickleGets408()
    {
        QFETCH(QByteArray, start);
        TestServer server({.transferTimeout = 100ms});
        RawClient client(server.port());
        client.send(start);
        QTRY_VERIFY(client.send("x") && !client.isQuietFor(0ms));
        QCOMPARE(client.readReply().status, 408);
        QVERIFY(client.seesClose());
    }

    void aSteadyUploadMayOutlastTheTimeout()
    {
        TestServer server({.transferTimeout = 500ms});
        RawClient client(server.port());
        const QByteArray part(100'000, 'x');
        client.send(postHead("/echo", 16 * part.size()));
        for (int i = 0; i < 16; ++i) {
            QVERIFY(client.isQuietFor(50ms));
            client.send(part);
        }
        QCOMPARE(client.readReply().status, 200);
    }

    void aClientThatNeverReadsIsCutAndItsReplyFreed()
    {
        TestServer server({.bufferBudgetBytes = mebibyte, .transferTimeout = 100ms});
        RawClient deaf(server.port());
        deaf.send(getBytes(unbufferable));
        QVERIFY(!deaf.isQuietFor(10s));

        // Its reply overfills the budget, so this is answered only after the cut.
        QCOMPARE(RawClient(server.port()).exchange(get("/")).status, 200);
        QCOMPARE(deaf.readReply().status, 0);
    }

    void largeBodiesWaitForRoomAcrossThreads()
    {
        TestServer server({.threads = 2, .bufferBudgetBytes = 3 * mebibyte});
        const QByteArray body(2 * mebibyte, 'x');
        RawClient first(server.port());
        first.send(post("/wait", body));
        QTRY_COMPARE(server.waiting(), 1);

        RawClient second(server.port());
        offerBody(second, body.size());
        QVERIFY(second.isQuietFor(100ms));
        server.release();
        QCOMPARE(first.readReply().status, 200);
        QCOMPARE(second.readReply().status, 100);
        QVERIFY(second.exchange(body).body == body);
    }

    void roomIsHeldUntilTheReplyIsWritten()
    {
        TestServer server({.bufferBudgetBytes = mebibyte});
        RawClient slow(server.port());
        slow.send(getBytes(unbufferable));
        QVERIFY(!slow.isQuietFor(10s));

        RawClient next(server.port());
        offerBody(next, mebibyte / 2);
        QVERIFY(next.isQuietFor(100ms));
        QCOMPARE(slow.readReply().status, 200);
        QCOMPARE(next.readReply().status, 100);
    }

    void smallerRequestsPassSlowUploads()
    {
        TestServer server({.bufferBudgetBytes = 32 * mebibyte});
        RawClient slow(server.port());
        offerBody(slow, 28 * mebibyte);
        QCOMPARE(slow.readReply().status, 100);
        RawClient queued(server.port());
        offerBody(queued, 28 * mebibyte);
        QVERIFY(queued.isQuietFor(50ms));

        RawClient client(server.port());
        for (const qsizetype size : {0, 30'000, 400'000})
            QCOMPARE(client.exchange(post("/echo", QByteArray(size, 'x'))).status, 200);

        slow.close();
        QCOMPARE(queued.readReply().status, 100);
    }

    void waitingForRoomIsNoTimeout()
    {
        TestServer server({.bufferBudgetBytes = mebibyte, .transferTimeout = 300ms});
        RawClient holder(server.port());
        holder.send(post("/wait", QByteArray(mebibyte, 'x')));
        QTRY_COMPARE(server.waiting(), 1);

        RawClient queued(server.port());
        offerBody(queued, mebibyte);
        QVERIFY(queued.isQuietFor(700ms));
        server.release();
        QCOMPARE(queued.readReply().status, 100);
    }
};

LANEWAY_SUITE(LimitsTest)
#include "tst_limits.moc"
