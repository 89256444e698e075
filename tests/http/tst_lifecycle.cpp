#include "rawclient.h"
#include "support/testmain.h"
#include "testserver.h"

#include <QRegularExpression>
#include <QScopeGuard>
#include <QTest>

#include <deque>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/resource.h>
#include <unistd.h>

using namespace laneway;
using namespace laneway::test;
using namespace std::chrono_literals;

namespace {

QCoro::Task<Reply> answerNothing(Request)
{
    co_return Reply::noContent();
}

/// TCP_NODELAY of each connection that this process accepted on `port`.
QList<bool> noDelayOfAccepted(std::uint16_t port)
{
    QList<bool> flags;
    for (int socket = 0; socket < 1024; ++socket) {
        sockaddr_in address{};
        socklen_t size = sizeof address;
        auto *name = reinterpret_cast<sockaddr *>(&address);
        if (::getpeername(socket, name, &size) != 0 || ::getsockname(socket, name, &size) != 0
            || ntohs(address.sin_port) != port)
            continue;
        int flag = 0;
        size = sizeof flag;
        ::getsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &flag, &size);
        flags.append(flag != 0);
    }
    return flags;
}

} // namespace

class LifecycleTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void aHangUpReachesThePendingHandler_data()
    {
        QTest::addColumn<int>("pipelined");
        QTest::addColumn<bool>("resets");

        QTest::newRow("a close") << 0 << false;
        QTest::newRow("a reset") << 0 << true;
        QTest::newRow("a close behind pipelined requests") << 3 << false;
        // Just past the 128 KiB read ahead: TCP delivers no close behind data that the kernel has
        // no room for.
        QTest::newRow("a close behind a full read buffer") << 3800 << false;
        QTest::newRow("a reset behind a full read buffer") << 3800 << true;
    }

    void aHangUpReachesThePendingHandler()
    {
        QFETCH(int, pipelined);
        QFETCH(bool, resets);
        TestServer server;
        RawClient client(server.port());
        client.send(get("/wait"));
        QTRY_COMPARE(server.waiting(), 1);
        QVERIFY(client.send(get("/").repeated(pipelined)));
        resets ? client.reset() : client.close();

        QTRY_COMPARE(server.waiting(), 0);
        QCOMPARE(server.hangUps(), 1);
        QCOMPARE(server.calls(), 1);
    }

    void handlersMayOutliveTheirClients()
    {
        constexpr int count = 100;
        TestServer server;
        for (int i = 0; i < count; ++i)
            RawClient(server.port()).send(get("/stubborn"));
        QTRY_COMPARE(server.hangUps(), count);
        QTRY_COMPARE(server.waiting(), count);
        server.release();
        QTRY_COMPARE(server.waiting(), 0);
        QCOMPARE(RawClient(server.port()).exchange(get("/alive")).body, "alive");
    }

    void aHangUpAtAnyByteLeavesNothingBehind()
    {
        TestServer server;
        const QByteArray request =
            chunkedHead() + chunk("abc") + chunk({}) + get("/bytes?n=9000000");
        for (qsizetype size = 0; size <= request.size(); ++size) {
            RawClient client(server.port());
            client.send(request.left(size));
            if (size % 2 == 0)
                client.reset();
        }
        const QCoro::Task<> drained = server.http().drain(1h);
        QTRY_VERIFY(drained.isReady());
    }

    void spreadsConnectionsOverPlainEventLoops()
    {
        TestServer server({.threads = 3});
        std::deque<RawClient> clients;
        QSet<QByteArray> threads;
        for (int i = 0; i < 3; ++i)
            threads.insert(clients.emplace_back(server.port()).exchange(get("/thread")).body);
        QCOMPARE(threads.size(), 3);
        for (const QByteArray &thread : threads)
            QVERIFY2(thread.endsWith("epoll"), thread);
        QCOMPARE(noDelayOfAccepted(server.port()), QList<bool>(3, true));
    }

    void connectionsWaitInALargeBacklogUntilStart()
    {
        HttpServer server({.port = 0}, answerNothing);
        const auto port = server.listen();
        QVERIFY(port);
        // Qt's own backlog is 50; 128 is the lowest limit that kernels set.
        std::deque<RawClient> clients(120);
        for (RawClient &client : clients)
            QVERIFY(client.connectTo(*port) && client.send(get("/")));
        QCoreApplication::processEvents();
        QVERIFY(clients.front().isQuietFor(20ms));

        server.start();
        for (RawClient &client : clients)
            QCOMPARE(client.readReply().status, 204);
    }

    void survivesRunningOutOfDescriptors()
    {
        TestServer server({.threads = 1});
        RawClient early(server.port());
        QCOMPARE(early.exchange(get("/")).status, 200);
        RawClient late;
        {
            rlimit usual{};
            ::getrlimit(RLIMIT_NOFILE, &usual);
            const auto restore = qScopeGuard([&usual] { ::setrlimit(RLIMIT_NOFILE, &usual); });
            const int lowestFree = ::dup(STDOUT_FILENO);
            ::close(lowestFree);
            const rlimit exhausted{rlim_t(lowestFree), usual.rlim_max};
            QCOMPARE(::setrlimit(RLIMIT_NOFILE, &exhausted), 0);

            QTest::ignoreMessage(QtWarningMsg,
                                 QRegularExpression("must wait: Too many open files"));
            QVERIFY(late.connectTo(server.port()) && late.send(get("/late")));
            QVERIFY(late.isQuietFor(300ms));
            QCOMPARE(early.exchange(get("/early")).body, "early");
        }
        QCOMPARE(late.readReply().body, "late");
    }

    void saysThatThePortIsInUse()
    {
        TestServer first;
        const auto port = HttpServer({.port = first.port()}, answerNothing).listen();
        QVERIFY(!port);
        QCOMPARE(port.error().message, "cannot listen on 127.0.0.1 port "
                                           + std::to_string(first.port())
                                           + ": the port is already in use");
    }

    void saysThatTheAddressIsNotAvailable()
    {
        // Reserved for documentation, so no machine has it. Binding sends nothing.
        const QHostAddress address("192.0.2.1");
        const auto port = HttpServer({.address = address, .port = 0}, answerNothing).listen();
        QVERIFY(!port);
        QVERIFY(port.error().message.ends_with("the address is not available on this machine"));
    }

    void drainClosesIdleConnectionsAndFinishesTheRest()
    {
        TestServer server({.threads = 1});
        RawClient idle(server.port());
        RawClient pending(server.port());
        RawClient uploading(server.port());
        QCOMPARE(idle.exchange(get("/")).status, 200);
        pending.send(get("/wait"));
        uploading.send(postHead("/echo", 4) + "ha");
        QTRY_COMPARE(server.waiting(), 1);

        const QCoro::Task<> drained = server.http().drain(1h);
        QVERIFY(idle.seesClose());
        QVERIFY(!RawClient().connectTo(server.port()));
        QCOMPARE(uploading.exchange("lf").body, "half");
        QVERIFY(uploading.seesClose());
        QCoreApplication::processEvents();
        QVERIFY(!drained.isReady());

        server.release();
        const RawReply last = pending.readReply();
        QCOMPARE(last.body, "wait");
        QCOMPARE(last.headers["connection"], "close");
        QVERIFY(pending.seesClose());
        QTRY_VERIFY(drained.isReady());
        QCOMPARE(server.hangUps(), 0);
    }

    void drainCutsAfterItsPatienceButAwaitsHandlers()
    {
        TestServer server;
        RawClient client(server.port());
        client.send(get("/stubborn"));
        QTRY_COMPARE(server.waiting(), 1);

        const QCoro::Task<> drained = server.http().drain(20ms);
        QVERIFY(client.seesClose());
        QTRY_COMPARE(server.hangUps(), 1);
        QCoreApplication::processEvents();
        QVERIFY(!drained.isReady());
        server.release();
        QTRY_VERIFY(drained.isReady());
    }

    void drainBeforeStartFreesThePort()
    {
        HttpServer server({.port = 0}, answerNothing);
        const auto port = server.listen();
        QVERIFY(port);
        QVERIFY(server.drain(1h).isReady());
        QVERIFY(!RawClient().connectTo(*port));
    }

    void destructionCutsConnections()
    {
        auto server = std::make_unique<TestServer>();
        RawClient client(server->port());
        client.send(get("/wait"));
        QTRY_COMPARE(server->waiting(), 1);
        server.reset();
        QVERIFY(client.seesClose());
    }
};

LANEWAY_SUITE(LifecycleTest)
#include "tst_lifecycle.moc"
