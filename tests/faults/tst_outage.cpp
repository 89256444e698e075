#include "faults/pushload.h"
#include "support/cellfixture.h"

using namespace laneway::test;

namespace {

bool recovers(const ApiClient &broker)
{
    return eventually([&] { return broker.get("/health").status == 200; });
}

} // namespace

class OutageTest : public CellFixture
{
    Q_OBJECT

protected:
    [[nodiscard]] Environment environment() const override
    {
        Environment settings = CellFixture::environment();
        settings.insert("LANEWAY_SPOOL_MAX_MB", "0");
        return settings;
    }

private slots:
    void requestsGet503AndThenWorkAgain()
    {
        a.push(queue, "p", "x y");
        const Popped popped = a.pop(queue, "batch=1");
        a.push(queue, "r", "z");
        database.stop();

        const Response health = a.get("/health");
        VERIFY_STATUS(health, 503);
        VERIFY_FIELDS(health.json(), {"status", "unhealthy"}, {"database", "disconnected"});
        VERIFY_STATUS(a.get("/status"), 200);
        std::array calls{
            a.begin("POST", "push", object({{"items", pushItems(queue, "p", "refused")}}).dump()),
            a.begin("GET", "pop/queue/" + queue),
            a.begin("GET", "pop/queue/" + queue + "/partition/p"),
            a.begin("POST", "ack", popped.ackItem("x").dump()),
            a.begin("POST", "lease/" + popped.leaseId() + "/extend"),
            a.begin("POST", "transaction",
                    object({{"operations", array({pushOperation(queue, "p", "refused")})}}).dump()),
            a.begin("POST", "configure", object({{"queue", queue}}).dump())};
        for (HttpConnection &call : calls) {
            const Response response = call.receive();
            QVERIFY2(
                response.status == 503 && !response.error().isEmpty(),
                qPrintable(QString("call %1 ").arg(&call - calls.data()) + response.summary()));
        }

        QVERIFY(database.start());
        QVERIFY(recovers(a) && recovers(b));
        VERIFY_FIELDS(a.ack(popped.ackItem("x")), {"success", true}, {"noop", false});
        QCOMPARE(a.push(queue, "p", "y w").each("status"), "duplicate queued");
        QCOMPARE(b.popPartition(queue, "p").ids(), "y w");
        QCOMPARE(b.pop(queue).ids(), "z");
    }

    void aWaitingPopWaitsItOut()
    {
        const QString path = "pop/queue/" + queue + "?timeout=60000&consumerGroup=";
        HttpConnection before = a.park(path + "g");
        database.stop();
        HttpConnection during = a.begin("GET", path + "h&subscriptionMode=all&wait=true");
        QVERIFY(!during.answersWithin(500ms));
        QVERIFY(database.start());
        QVERIFY(recovers(b));
        b.push(queue, "p", "x");
        QCOMPARE(toPopped(before.receive()).ids(), "x");
        QCOMPARE(toPopped(during.receive()).ids(), "x");
    }

    void aWaitingPopThatRunsOutOfTimeSaysTimeout()
    {
        QCOMPARE(a.pop(queue).ids(), "");
        database.stop();
        VERIFY_STATUS(a.get("/health"), 503);
        const Stopwatch watch;
        VERIFY_ERROR(a.get("pop/queue/" + queue + "?wait=true&timeout=500"), 503, "timeout");
        QVERIFY(watch.elapsed() >= 490ms);
    }

    void aDatabaseCrashLosesNothingQueued()
    {
        QVERIFY(recovers(a) && recovers(b));
        a.configure(queue, object({{"dedupWindowSeconds", 0}}));
        PushLoad load(queue, {&a, &b});
        for (int i = 0; i < 2; ++i) {
            QVERIFY(load.makesProgress());
            database.crash();
            QVERIFY(database.start());
        }
        QVERIFY(load.makesProgress());
        load.stop();
        QCOMPARE(load.brokenPromise(a), "");
    }
};

LANEWAY_SUITE(OutageTest)
#include "tst_outage.moc"
