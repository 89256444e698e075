#include "faults/pushload.h"
#include "support/cellfixture.h"

using namespace laneway::test;

namespace {

void verifyPushesSurviveKills(BrokerProcess &broker, const QString &queue)
{
    PushLoad load(queue, {&broker});
    for (int i = 0; i < 3; ++i) {
        QVERIFY(load.makesProgress());
        broker.kill();
        QVERIFY(broker.restart());
    }
    QVERIFY(load.makesProgress());
    load.stop();

    const Json items = load.queuedItems();
    QCOMPARE(broker.push(items).each("status").count("duplicate"), items.size());
    QCOMPARE(load.brokenPromise(broker), "");
}

} // namespace

class KillTest : public CellFixture
{
    Q_OBJECT

private slots:
    void nothingQueuedIsLost() { verifyPushesSurviveKills(a, queue); }

    void nothingQueuedIsLostFromALocalCell()
    {
        BrokerProcess broker;
        QVERIFY(broker.start({}));
        verifyPushesSurviveKills(broker, queue);
    }

    void leasesCursorsAndCountersSurvive()
    {
        a.configure(queue, object({{"retryLimit", 1}}));
        a.push(queue, "p", "x y z");
        Popped popped = a.pop(queue);
        a.ackBatch(array({popped.ackItem("x"), popped.ackItem("y", "failed")}));
        popped = a.pop(queue);
        a.kill();
        b.kill();
        QVERIFY(a.restart());

        QCOMPARE(a.pop(queue).ids(), "");
        VERIFY_FIELDS(a.ack(popped.ackItem("y", "failed")), {"success", true}, {"dlq", true});
        QCOMPARE(a.drain(queue), "z");
    }

    void aPeerTakesOverADeadBrokersLease()
    {
        a.push(queue, "p", "x");
        QCOMPARE(a.pop(queue, "leaseSeconds=1").ids(), "x");
        a.kill();
        QCOMPARE(b.pop(queue, "wait=true&timeout=10000").ids(), "x");
    }
};

LANEWAY_SUITE(KillTest)
#include "tst_kill.moc"
