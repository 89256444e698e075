#include "support/cellfixture.h"

using namespace laneway::test;

class RoutesTest : public CellFixture
{
    Q_OBJECT

private slots:
    void health()
    {
        const Json health = a.getJson("/health");
        VERIFY_FIELDS(health, {"status", "healthy"}, {"database", "connected"});
        QVERIFY(!health["engine"].text().isEmpty());
        QVERIFY(!health["version"].text().isEmpty());
    }

    void statusCountsThisBrokersWaitingPops()
    {
        const HttpConnection poll = a.park("pop/queue/" + queue);
        VERIFY_FIELDS(a.getJson("/status"), {"status", "ok"}, {"waitingPops", 1});
        VERIFY_FIELDS(b.getJson("/status"), {"engine", a.getJson("/health")["engine"]},
                      {"waitingPops", 0});
    }

    void unknownRoutes_data()
    {
        QTest::addColumn<QString>("method");
        QTest::addColumn<QString>("path");
        QTest::newRow("under the API") << "GET"
                                       << "nothing";
        QTest::newRow("another version") << "GET"
                                         << "/api/v2/pop";
        QTest::newRow("too many segments") << "GET"
                                           << "pop/queue/q/partition/p/more";
        QTest::newRow("a POST elsewhere") << "POST"
                                          << "/nothing";
        QTest::newRow("a DELETE elsewhere") << "DELETE"
                                            << "/nothing";
    }

    void unknownRoutes()
    {
        QFETCH(QString, method);
        QFETCH(QString, path);
        const Response response = a.call(method.toUtf8(), path);
        VERIFY_STATUS(response, 404);
        VERIFY_FIELDS(response.json(), {"error", "Not Found"}, {"code", "no_such_route"});
    }

    void aWrongMethodIs405AndDoesNothing()
    {
        a.push(queue, "p", "x");
        for (const char *path :
             {"push", "ack", "ack/batch", "transaction", "configure", "lease/x/extend"})
            VERIFY_STATUS(a.get(path), 405);
        VERIFY_STATUS(a.call("POST", "pop/queue/" + queue), 405);
        VERIFY_STATUS(a.remove("/health"), 405);
        QCOMPARE(a.pop(queue).ids(), "x");
    }

    void aHeadRequestTakesNoMessage()
    {
        a.push(queue, "p", "x");
        const HttpConnection head = a.begin("HEAD", "pop/queue/" + queue + "?autoAck=true");
        QVERIFY(head.answersWithin(patience));
        QCOMPARE(a.pop(queue).ids(), "x");
    }

    void bodiesAreJsonWhateverTheirType()
    {
        HttpConnection connection(a.port());
        for (const char *type :
             {"text/plain", "application/x-www-form-urlencoded", "application/json"}) {
            connection.sendRequest("POST", "/api/v1/push",
                                   object({{"items", pushItems(queue, "p", type)}}).dump(),
                                   "Content-Type: " + QByteArray(type) + "\r\n");
            const Response response = connection.receive();
            VERIFY_STATUS(response, 201);
            QVERIFY(response.headers["content-type"].startsWith("application/json"));
        }
    }

    void pipelinedRequestsAreAnsweredInOrder()
    {
        HttpConnection connection = a.park("pop/queue/" + queue);
        connection.sendRequest("GET", "/health");
        b.push(queue, "p", "x");
        QCOMPARE(toPopped(connection.receive()).ids(), "x");
        VERIFY_FIELDS(connection.receive().json(), {"status", "healthy"});
    }

    void aBodyAboveTheLimitIs413()
    {
        Environment settings = environment();
        settings["LANEWAY_MAX_BODY_BYTES"] = "4096";
        BrokerProcess broker;
        QVERIFY(broker.start(settings));
        const auto body = [&](const char *id, int size) {
            return object({{"items", pushItems(queue, "p", id)}}).dump().leftJustified(size);
        };
        VERIFY_STATUS(broker.call("POST", "push", body("over", 4097)), 413);
        VERIFY_STATUS(broker.call("POST", "push", body("fits", 4096)), 201);
        QCOMPARE(a.drain(queue), "fits");
    }

    void theDefaultBodyLimitIsRefusedFromTheHeader()
    {
        HttpConnection connection(a.port());
        connection.sendBytes("POST /api/v1/push HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: "
                             + QByteArray::number((64 << 20) + 1) + "\r\n\r\n");
        VERIFY_STATUS(connection.receive(), 413);
    }
};

LANEWAY_SUITE(RoutesTest)
#include "tst_routes.moc"
