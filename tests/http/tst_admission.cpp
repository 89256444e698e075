// What happens to a request before its handler runs: CORS, the screen, and room to work and reply.

#include "rawclient.h"
#include "support/testmain.h"
#include "testserver.h"

#include <QTest>

using namespace laneway;
using namespace laneway::test;
using namespace std::chrono_literals;

namespace {

constexpr qsizetype mebibyte = 1 << 20;
const QByteArray page = "https://app.example.com";
const QByteArray fromPage = "Origin: " + page + "\r\nSec-Fetch-Site: cross-site\r\n";
const QByteArray allowOrigin = "access-control-allow-origin";

QByteArray preflight(const QByteArray &origin)
{
    return "OPTIONS /api/v1/push HTTP/1.1\r\nHost: localhost\r\nOrigin: " + origin
           + "\r\nAccess-Control-Request-Method: DELETE\r\n"
             "Access-Control-Request-Headers: authorization,content-type\r\n\r\n";
}

QCoro::Task<std::optional<Reply>> wantToken(Request request)
{
    if (request.header("authorization") == "good" && request.path.back() == "echo")
        co_return std::nullopt;
    co_return Reply::failure(401, "no token");
}

} // namespace

class AdmissionTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void aListedOriginPassesTheGuardAndMayReadReplies()
    {
        TestServer server({.maxBodyBytes = 10, .corsOrigins = {page.toStdString()}});
        RawClient client(server.port());
        const RawReply asked = client.exchange(preflight(page));
        QCOMPARE(asked.status, 204);
        QCOMPARE(asked.headers[allowOrigin], page);
        QCOMPARE(asked.headers["access-control-allow-headers"], "authorization,content-type");
        QVERIFY(asked.headers["access-control-allow-methods"].contains("DELETE"));
        QCOMPARE(server.calls(), 0);

        const RawReply reply = client.exchange(get("/api/v1/pop", fromPage));
        QCOMPARE(reply.status, 200);
        QCOMPARE(reply.headers[allowOrigin], page);
        QCOMPARE(reply.headers["vary"], "Origin");
        QVERIFY(reply.headers["access-control-expose-headers"].contains("Retry-After"));
        QVERIFY(!reply.headers.contains("access-control-allow-credentials"));

        const RawReply refused = client.exchange(postHead("/api/v1/push", 11, fromPage));
        QCOMPARE(refused.status, 413);
        QCOMPARE(refused.headers[allowOrigin], page);
    }

    void otherOriginsAndHostsStayRefused()
    {
        TestServer server({.corsOrigins = {page.toStdString()}});
        RawClient client(server.port());
        const QByteArrayList others{page + ".evil.test", page + ":8443", "http://app.example.com",
                                    "null"};
        for (const QByteArray &origin : others) {
            const RawReply reply = client.exchange(preflight(origin));
            QCOMPARE(reply.status, 403);
            QVERIFY(!reply.headers.contains(allowOrigin));
        }
        QCOMPARE(client.exchange(get("/api/v1/pop", "Sec-Fetch-Site: cross-site\r\n")).status, 403);
        QCOMPARE(client.exchange(get("/api/v1/pop", fromPage).replace("localhost", "rebound.test"))
                     .status,
                 403);
        QCOMPARE(client.exchange(get("/api/v1/pop")).headers["vary"], "Origin");
    }

    void corsIsOffUnlessAskedFor()
    {
        TestServer closed;
        const RawReply reply = RawClient(closed.port()).exchange(preflight(page));
        QCOMPARE(reply.status, 403);
        QVERIFY(!reply.headers.contains("vary") && !reply.headers.contains(allowOrigin));
        TestServer open({.corsOrigins = {"*"}});
        QCOMPARE(RawClient(open.port()).exchange(preflight(page)).headers[allowOrigin], page);
    }

    void theScreenAnswersBeforeALargeBodyIsRead()
    {
        TestServer server({.screen = wantToken});
        const auto statusOf = [&server](const QByteArray &request) {
            return RawClient(server.port()).exchange(request).status;
        };
        QCOMPARE(statusOf(postHead("/echo", mebibyte)), 401);
        QCOMPARE(statusOf(postHead("/echo", mebibyte, "Expect: 100-continue\r\n")), 401);
        QCOMPARE(statusOf(chunkedHead() + "100000\r\n"), 401);
        QCOMPARE(statusOf(post("/echo", QByteArray(40 * mebibyte, 'x'))), 401);
        QCOMPARE(statusOf(postHead("/api/echo", mebibyte, fromPage)), 403);
        QCOMPARE(server.calls(), 0);

        RawClient client(server.port());
        const QByteArray body(mebibyte, 'x');
        QVERIFY(client.exchange(postHead("/echo", mebibyte, "AUTHORIZATION:  good\r\n") + body).body
                == body);
        QCOMPARE(client.exchange(postHead("/echo", mebibyte)).status, 401);
    }

    void heavyRequestsTakeTurnsAndLightOnesPass()
    {
        TestServer server({.workBudgetBytes = 16 * mebibyte});
        const QByteArray body(mebibyte, 'x');
        RawClient first(server.port());
        first.send(post("/wait", body));
        QTRY_COMPARE(server.waiting(), 1);

        RawClient leaving(server.port());
        RawClient second(server.port());
        leaving.send(post("/echo", body));
        second.send(post("/echo", body));
        QVERIFY(second.isQuietFor(100ms));
        leaving.close();
        QCOMPARE(RawClient(server.port()).exchange(post("/echo", "light")).body, "light");
        server.release();
        QCOMPARE(first.readReply().status, 200);
        QVERIFY(second.readReply().body == body);
    }

    void slowReadersOfLargeRepliesHoldUpOnlyEachOther()
    {
        TestServer server({.bufferBudgetBytes = 16 * mebibyte});
        const QByteArray size = QByteArray::number(40 * mebibyte);
        const QByteArray patient = get("/bytes?room=" + size + "&n=" + size);
        const QByteArray refusable = get("/bytes?repeatable&n=2000000");
        RawClient slow(server.port());
        slow.send(patient);
        QVERIFY(!slow.isQuietFor(10s));

        RawClient leaving(server.port());
        RawClient next(server.port());
        leaving.send(patient);
        next.send(patient);
        QVERIFY(next.isQuietFor(100ms));
        leaving.close();
        RawClient other(server.port());
        QCOMPARE(other.exchange(get("/")).status, 200);
        const RawReply refused = other.exchange(refusable);
        QCOMPARE(refused.status, 503);
        QCOMPARE(refused.headers["retry-after"], "1");

        QCOMPARE(slow.readReply().status, 200);
        QCOMPARE(next.readReply().status, 200);
        QTRY_COMPARE(other.exchange(refusable).status, 200);
        const QCoro::Task<> drained = server.http().drain(60s);
        QTRY_VERIFY(drained.isReady());
    }
};

LANEWAY_SUITE(AdmissionTest)
#include "tst_admission.moc"
