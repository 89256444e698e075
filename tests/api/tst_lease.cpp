#include "support/cellfixture.h"

#include <QDateTime>

using namespace laneway::test;

namespace {

/// A one-second extension shortens nothing, so it tells when a longer lease ends.
double secondsLeft(const ApiClient &broker, const QString &leaseId)
{
    return secondsUntil(broker.extend(leaseId, 1)["expiresAt"]);
}

bool isAbout(double seconds, int expected)
{
    return seconds > expected - 15 && seconds < expected + 1;
}

bool awaitExpiry(const ApiClient &broker, const Popped &popped)
{
    return eventually([&] {
        return broker.ack(popped.ackItem("never pushed"))["error"] == "invalid or expired lease";
    });
}

} // namespace

class LeaseTest : public CellFixture
{
    Q_OBJECT

private slots:
    void itsLength_data()
    {
        QTest::addColumn<Json>("options");
        QTest::addColumn<QString>("query");
        QTest::addColumn<int>("seconds");
        const Json configured = object({{"leaseTime", 1000}});
        QTest::newRow("a queue made by a push") << Json() << "" << 60;
        QTest::newRow("a queue made by configure") << object() << "" << 300;
        QTest::newRow("leaseTime") << configured << "" << 1000;
        QTest::newRow("leaseSeconds wins") << configured << "leaseSeconds=500" << 500;
        QTest::newRow("zero is absent") << configured << "leaseSeconds=0" << 1000;
        QTest::newRow("negative is absent") << configured << "leaseSeconds=-1" << 1000;
    }

    void itsLength()
    {
        QFETCH(Json, options);
        QFETCH(QString, query);
        QFETCH(int, seconds);
        if (!options.isMissing())
            a.configure(queue, options);
        a.push(queue, "p", "x");
        const double left = secondsLeft(b, a.pop(queue, query).leaseId());
        QVERIFY2(isAbout(left, seconds), QByteArray::number(left));
    }

    void discoveryUsesEachQueuesLeaseTime()
    {
        for (const int seconds : {1, 1000}) {
            const QString name = uniqueName();
            a.configure(name, object({{"namespace", queue}, {"leaseTime", seconds}}));
            a.push(name, "p", QString::number(seconds));
        }
        const QString query = "partitions=2&namespace=" + queue;
        QCOMPARE(a.discover(query).messages().size(), 2);
        QCOMPARE(b.discover(query + "&wait=true&timeout=10000").ids(), "1");
    }

    void expiryRedeliversTheRemainderAtNoCost()
    {
        a.configure(queue, object({{"retryLimit", 1}}));
        a.push(queue, "p", "x y z");
        const Popped first = a.pop(queue, "leaseSeconds=2");
        VERIFY_FIELDS(a.ack(first.ackItem("x")), {"success", true});
        QVERIFY(awaitExpiry(a, first));

        const Popped second = b.pop(queue);
        QCOMPARE(second.ids(), "y z");
        QVERIFY(second.leaseId() != first.leaseId());
        VERIFY_FIELDS(a.ack(first.ackItem("z")), {"success", false},
                      {"error", "invalid or expired lease"});
        VERIFY_FIELDS(a.ack(second.ackItem("y", "failed")), {"success", true}, {"dlq", false});
    }

    void anExpiredBatchStillTakesAcksWithoutALeaseId()
    {
        a.push(queue, "p", "x y z");
        const Popped popped = a.pop(queue, "leaseSeconds=1&batch=2");
        QVERIFY(awaitExpiry(b, popped));
        VERIFY_CONTAINS(b.ack(popped.ackItem("z").without("leaseId"))["error"], "unresolvable");
        VERIFY_FIELDS(b.ack(popped.ackItem("y").without("leaseId")), {"success", true});
        QCOMPARE(a.pop(queue).ids(), "z");
    }

    void extendAnswersWithThreeEqualTimes()
    {
        a.push(queue, "p", "x");
        a.push(queue, "r", "y");
        const Popped popped = a.pop(queue, "partitions=2");
        const Json reply = b.extend(popped.leaseId(), 500);
        VERIFY_FIELDS(reply, {"leaseId", popped.leaseId()}, {"success", true}, {"renewed", 2},
                      {"newExpiresAt", reply["expiresAt"]},
                      {"lease_expires_at", reply["expiresAt"]});
        QVERIFY(isTime(reply["expiresAt"], 6));
        QVERIFY(isAbout(secondsUntil(reply["expiresAt"]), 500));

        a.ack(popped.ackItem("x"));
        VERIFY_FIELDS(a.extend(popped.leaseId(), 100), {"renewed", 1},
                      {"expiresAt", reply["expiresAt"]});
    }

    void extendDefaultsToAMinute_data()
    {
        QTest::addColumn<QByteArray>("body");
        QTest::newRow("no body") << QByteArray();
        QTest::newRow("empty object") << QByteArray("{}");
        QTest::newRow("not JSON") << QByteArray("seconds=500");
        QTest::newRow("null") << object({{"seconds", nullptr}}).dump();
    }

    void extendDefaultsToAMinute()
    {
        QFETCH(QByteArray, body);
        a.push(queue, "p", "x");
        const Response response =
            b.call("POST", "lease/" + a.pop(queue, "leaseSeconds=30").leaseId() + "/extend", body);
        QVERIFY2(isAbout(secondsUntil(response.json()["expiresAt"]), 60), response.body);
    }

    void lessThanASecondMeansOne()
    {
        a.push(queue, "p", "x");
        const Popped popped = a.pop(queue, "leaseSeconds=2");
        Stopwatch().waitUntil(1100ms);
        const QDateTime before = QDateTime::currentDateTimeUtc();
        const Json reply = a.extend(popped.leaseId(), -5);
        const qint64 gained =
            before.msecsTo(QDateTime::fromString(reply["expiresAt"].text(), Qt::ISODateWithMs));
        QVERIFY2(gained >= 999 && gained < 10'000, reply.dump());
    }

    void anExtendedLeaseOutlivesItsFirstTerm()
    {
        a.push(queue, "p", "x");
        const Popped popped = a.pop(queue, "leaseSeconds=2");
        VERIFY_FIELDS(b.extend(popped.leaseId(), 100), {"success", true});
        QCOMPARE(a.pop(queue, "wait=true&timeout=2500").ids(), "");
        VERIFY_FIELDS(a.ack(popped.ackItem("x")), {"success", true});
    }

    void onlyALiveLeaseIsExtended()
    {
        a.push(queue, "p", "x y");
        const Popped released = a.pop(queue, "batch=1");
        a.ackAll(released);
        const Popped expired = a.pop(queue, "leaseSeconds=1");
        QVERIFY(awaitExpiry(a, expired));

        for (const QString &id :
             QStringList{released.leaseId(), expired.leaseId(), unknownUuid, "not a uuid"}) {
            VERIFY_FIELDS(b.extend(id, 100), {"leaseId", id}, {"success", false}, {"renewed", 0},
                          {"newExpiresAt", nullptr}, {"expiresAt", nullptr},
                          {"lease_expires_at", nullptr});
        }
        QCOMPARE(a.pop(queue).ids(), "y");
    }
};

LANEWAY_SUITE(LeaseTest)
#include "tst_lease.moc"
