#include "actionfixture.h"

using namespace laneway::test;

/// The actions on pauses, heads, holds, leases and retained messages.
class ActionsTest : public ActionFixture
{
    Q_OBJECT

    [[nodiscard]] Json onCursor(const QString &action) const
    {
        return request(action, object({{"group", "g"}, {"partition", "p"}}));
    }

    static Json onLease(const QString &action, const Popped &popped)
    {
        return object({{"action", action}, {"leaseId", popped.leaseId()}});
    }

private slots:
    void aPauseStopsItsScopeUntilItIsResumed_data()
    {
        QTest::addColumn<QByteArray>("scope");
        QTest::addColumn<int>("waiting");
        QTest::addColumn<QString>("meanwhile");
        const auto row = [](const char *scope, int waiting, const char *meanwhile) {
            QTest::newRow(scope) << QByteArray(scope) << waiting << meanwhile;
        };
        row(R"({})", 3, "");
        row(R"({"partition":"p"})", 2, "z");
        row(R"({"group":"g"})", 3, "");
        row(R"({"group":"g","partition":"p"})", 2, "z");
    }

    void aPauseStopsItsScopeUntilItIsResumed()
    {
        QFETCH(QByteArray, scope);
        QFETCH(int, waiting);
        a.push(queue, "p", "first");
        b.drain(queue, as("g"));
        a.push(queue, "p", "x y");
        a.push(queue, "other", "z");
        QCOMPARE(preview(request("resume", Json::parse(scope)))["count"], 0);

        QCOMPARE(effect(act(request("pause", Json::parse(scope))), "lag"), waiting);
        QTEST(drained("g"), "meanwhile");
        HttpConnection pop = parked("g");
        act(request("resume", Json::parse(scope)));
        QVERIFY(!toPopped(pop.receive()).isEmpty());
    }

    void aResumeWarnsOfThePausesThatRemain()
    {
        a.push(queue, "p", "x");
        b.drain(queue, as("g"));
        act(request("pause"));
        act(onCursor("pause"));
        const Json found = preview(onCursor("resume"))["warnings"];
        QCOMPARE(found.size(), 1);
        QCOMPARE(found[0]["fix"]["request"], request("resume"));
    }

    void aPausedGroupStartsAgainAtItsDepth()
    {
        a.push(queue, "p", "x");
        b.drain(queue, as("g"));
        VERIFY_ERROR(a.post("ops/previews", onCursor("pause").with("resumeAtDepth", 2)), 400,
                     "whole group");
        act(request("pause", object({{"group", "g"}, {"resumeAtDepth", 2}})));
        a.push(queue, "p", "y");
        HttpConnection pop = parked("g");
        a.push(queue, "p", "z");
        QCOMPARE(toPopped(pop.receive()).ids(), "y z");
    }

    void theHeadBecomesADeadLetterWithItsBytesAndItsError()
    {
        const QByteArray payload = R"({"n":9007199254740993,"x":1.10})";
        a.push(queue, "p", "done");
        b.drain(queue, as("g"));
        a.call("POST", "push",
               R"({"items":[{"queue":")" + queue.toUtf8()
                   + R"(","partition":"p","transactionId":"bad","payload":)" + payload + "}]}");
        a.push(queue, "p", "x y");
        b.ack(b.pop(queue, as("g")).ackItem("bad", "failed").with("error", "no card 17"));
        const Popped held = b.pop(queue, as("g", "batch=2&worker=w1"));
        HttpConnection pop = parked("g");

        const Json previewed = preview(onCursor("deadLetterHead"));
        VERIFY_CONTAINS(previewed["summary"], "bad at offset 1");
        VERIFY_CONTAINS(warnings(previewed), "w1 is working on 2 messages");
        QCOMPARE(effect(previewed, "behind"), 2);
        VERIFY_STATUS(start(previewed), 200);
        VERIFY_STATUS(start(previewed), 200);

        QCOMPARE(toPopped(pop.receive()).ids(), "x y");
        VERIFY_FIELDS(b.ack(held.ackItem("x")), {"success", false});
        QCOMPARE(a.deadLetters(queue).size(), 1);
        VERIFY_FIELDS(a.deadLetters(queue)[0], {"transactionId", "bad"}, {"consumerGroup", "g"},
                      {"errorMessage", "no card 17"}, {"attempts", 2}, {"worker", "w1"});
        QVERIFY(a.get("dlq?queue=" + queue).body.contains(payload));
        QCOMPARE(database.sql("SELECT sum(dead_lettered) FROM laneway.traffic t "
                              "JOIN laneway.queues q ON q.id = t.queue_id "
                              "WHERE q.name = $1 AND step_s = 0 AND group_id <> 0",
                              {queue}),
                 "1");
        VERIFY_STATUS(a.remove("messages/" + held.partitionId() + "/bad"), 200);
    }

    void aHeadThatHasChangedIsLeftAlone()
    {
        a.push(queue, "p", "x y");
        const Popped popped = b.pop(queue, as("g", "batch=1"));
        const Json previewed = preview(onCursor("skipHead"));
        b.ackAll(popped);
        const Response refused = start(previewed);
        VERIFY_STATUS(refused, 409);
        QCOMPARE(refused.json()["code"], "preview_stale");
        QCOMPARE(audit().size(), 0);
        QCOMPARE(drained("g"), "y");
        VERIFY_ERROR(a.post("ops/previews", onCursor("skipHead")), 409, "no message waiting");
    }

    void skippingTheHeadEndsItsHoldAndKeepsNoLetter()
    {
        a.configure(queue, object({{"retryLimit", 0}, {"onExhausted", "hold"}}));
        a.push(queue, "p", "x y");
        VERIFY_FIELDS(b.ack(b.pop(queue, as("g")).ackItem("x", "failed")), {"held", true});
        VERIFY_CONTAINS(warnings(preview(onCursor("releaseHold"))), "failed before");
        QCOMPARE(preview(onCursor("skipHead"))["confirm"], "p");
        act(onCursor("skipHead"));
        QCOMPARE(drained("g"), "y");
        QCOMPARE(a.deadLetters(queue).size(), 0);
    }

    void aHoldLastsUntilItIsReleased()
    {
        a.push(queue, "p", "x");
        const Popped popped = b.pop(queue, as("g"));
        VERIFY_ERROR(a.post("ops/previews", onCursor("releaseHold")), 409, "not held");
        act(onCursor("hold"));
        VERIFY_FIELDS(b.ack(popped.ackItem("x")), {"success", false});
        QCOMPARE(drained("h"), "x");

        HttpConnection pop = parked("g");
        const Json late = preview(onCursor("releaseHold"));
        act(onCursor("releaseHold"));
        QCOMPARE(toPopped(pop.receive()).ids(), "x");
        VERIFY_ERROR(start(late), 409, "hold has ended");
    }

    void aHoldAtTheHeadHasNoMessageToSkip()
    {
        a.push(queue, "p", "x");
        b.drain(queue, as("g"));
        act(onCursor("hold"));
        a.postJson("consumer-groups/g/queues/" + queue + "/partitions/p/release",
                   object({{"action", "skip"}}));
        a.push(queue, "p", "y");
        QCOMPARE(drained("g"), "y");
    }

    void aReleasedLeasesMessagesGoToTheNextWorker()
    {
        a.push(queue, "p", "x y");
        a.push(queue, "q", "z");
        const Popped popped = b.pop(queue, as("g", "batch=10&partitions=2&worker=w1"));
        QCOMPARE(popped.messages().size(), 3);
        const Json late = preview(onLease("releaseLease", popped));
        QCOMPARE(effect(late, "partitions"), 2);

        VERIFY_FIELDS(act(onLease("releaseLease", popped)), {"done", 3});
        VERIFY_FIELDS(b.ack(popped.ackItem("y")), {"success", false});
        QCOMPARE(drained("g"), "x y z");
        VERIFY_ERROR(start(late), 409, "lease has ended");
        VERIFY_ERROR(a.post("ops/previews", onLease("releaseLease", popped)), 404, "no such lease");
    }

    void anExtendedLeaseHasItsNewTimeAndCanBeAcked()
    {
        a.push(queue, "p", "x");
        const Popped popped = b.pop(queue, as("g", "leaseSeconds=30"));
        act(onLease("extendLease", popped).with("seconds", 3600));
        const Json settings = b.getJson("consumer-groups/g/queues/" + queue + "/settings");
        QVERIFY(secondsUntil(settings["leases"][0]["expiresAt"]) > 3500);
        b.ackAll(popped);
    }

    void aPurgeDeletesOnlyWhatWasPreviewed()
    {
        a.push(queue, "p", "a b c");
        a.push(queue, "q", "d");
        b.ackAll(b.pop(queue, as("g", "batch=1")));
        QCOMPARE(drained("h"), "a b c d");
        QCOMPARE(effect(preview(request("purge", object({{"partition", "q"}}))), "messages"), 1);

        const Json previewed = preview(request("purge"));
        VERIFY_FIELDS(previewed, {"count", 4}, {"confirm", queue}, {"destructive", true});
        VERIFY_CONTAINS(warnings(previewed), "g has not finished 3 of them");
        QCOMPARE(previewed["warnings"].size(), 1);
        a.push(queue, "p", "e");
        a.push(queue, "new", "f");
        VERIFY_FIELDS(apply(previewed), {"state", "done"}, {"done", 4}, {"undoable", false});
        QCOMPARE(drained("g"), "e f");
        QCOMPARE(drained("late"), "e f");
        QCOMPARE(a.push(queue, "p", "a").each("status"), "duplicate");
    }

    void aPurgeGoesOnInAPartitionWithMoreSegmentsThanAStepTakes()
    {
        a.push(queue, "p", "x");
        database.sql(R"(
            WITH grown AS (
                UPDATE laneway.partitions SET head = 4500, segment_count = 4500
                WHERE queue_id = (SELECT id FROM laneway.queues WHERE name = $1) RETURNING id)
            INSERT INTO laneway.segments
                (partition_id, first_offset, end_offset, created_at, raw_bytes, id_hashes, body)
            SELECT partition_id, n, n + 1, created_at, raw_bytes, id_hashes, body
            FROM grown JOIN laneway.segments ON partition_id = id, generate_series(1, 4499) n)",
                     {queue});
        VERIFY_FIELDS(act(request("purge")), {"done", 4500}, {"total", 4500});
        QCOMPARE(drained("g"), "");
    }
};

LANEWAY_SUITE(ActionsTest)
#include "tst_actions.moc"
