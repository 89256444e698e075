#include "api/state/statefixture.h"

using namespace laneway::test;

class RidersTest : public StateFixture
{
    Q_OBJECT

    /// Schedules the payload `1` on the test's queue.
    Json timer(const QString &key, int delayMs = 3'600'000) const
    {
        return object({{"op", "schedule"},
                       {"queue", queue},
                       {"timerKey", key},
                       {"delayMs", delayMs},
                       {"txn", key},
                       {"payload", "MQ=="}});
    }

    Json cancel(const QString &key) const
    {
        return object({{"op", "cancel"}, {"queue", queue}, {"timerKey", key}});
    }

    bool isPending(const QString &key) const
    {
        return b.getJson("timers/" + queue + '/' + key)["found"] == true;
    }

    static Json body(const Json &operations, const Json &kv, const Json &timers = {})
    {
        return object({{"operations", operations}, {"kv", kv}, {"timers", timers}});
    }

private slots:
    void everyPartCommitsTogether()
    {
        const QString output = uniqueName();
        a.push(queue, "p", "x");
        const Popped popped = a.pop(queue);
        const Json reply = b.postJson(
            "transaction",
            body(array({ackOperation(popped.ackItem("x")), pushOperation(output, "p", "m n")}),
                 array({put("k", 1), op("delete", "none"), op("get", "k")}),
                 array({timer("t"), cancel("none")})));

        VERIFY_FIELDS(reply, {"success", true});
        const Json results = reply["results"];
        QCOMPARE(results.each("type"), "ack push push kv kv kv timer timer");
        QCOMPARE(results.each("index"), "0 1 2 3 4 5 6 7");
        VERIFY_FIELDS(results[3], {"opIndex", 0}, {"op", "put"}, {"applied", true}, {"value", 1});
        VERIFY_FIELDS(results[4], {"opIndex", 1}, {"applied", false}, {"reason", "absent"});
        VERIFY_FIELDS(results[5], {"found", true}, {"version", get("k")["version"]});
        VERIFY_FIELDS(results[6], {"opIndex", 0}, {"ok", true}, {"status", "scheduled"},
                      {"timerKey", "t"});
        VERIFY_FIELDS(results[7], {"opIndex", 1}, {"ok", false}, {"status", "absent"});
        QVERIFY(isPending("t"));
        QCOMPARE(a.drain(output), "m n");
        VERIFY_FIELDS(a.ack(popped.ackItem("x").without("leaseId")), {"noop", true});
    }

    void ridersNeedNoOperations()
    {
        for (const Json &operations : {Json(), Json(nullptr), array()}) {
            VERIFY_FIELDS(
                a.postJson("transaction", body(operations, array({incr("n", 1)}), nullptr)),
                {"success", true});
        }
        QCOMPARE(
            a.postJson("transaction", body({}, array({op("get", "n")})))["results"].each("value"),
            "3");
        VERIFY_ERROR(a.post("transaction", body({}, array(), array())), 400,
                     "requires an operations");
    }

    void aTimerThatRodeFires()
    {
        const Json result =
            a.postJson("transaction", body({}, {}, array({timer("t", 50)})))["results"][0];
        const Popped popped = b.pop(queue, "wait=true&timeout=20000");
        VERIFY_FIELDS(popped.messages()[0], {"transactionId", "t"}, {"data", 1},
                      {"id", result["messageId"]});
    }

    void anyFailureRollsEveryPartBack_data()
    {
        QTest::addColumn<QString>("reason");
        for (const char *reason : {"kv_precondition", "duplicate", "ack_rejected", "lost lease",
                                   "kv_disabled", "timers_disabled"})
            QTest::newRow(reason) << reason;
    }

    void anyFailureRollsEveryPartBack()
    {
        QFETCH(QString, reason);
        const QString output = uniqueName();
        a.push(queue, "p", "x");
        a.push(output, "p", "old");
        const Json version = one(put("held", "w2"))["version"];
        a.postJson("timers", array({timer("pending")}));
        const Popped popped = a.pop(queue);
        const Json ack = popped.ackItem("x");

        const Json request =
            body(
                array({ackOperation(reason == "ack_rejected" ? ack.with("leaseId", unknownUuid)
                                                             : ack),
                       pushOperation(output, "p", reason == "duplicate" ? "m old" : "m n")}),
                array({put("a", 1),
                       put("held", 1, "'expect':0").with("required", reason == "kv_precondition")}),
                array({timer("t"), cancel("pending")}))
                .with("requiredLeases",
                      reason == "lost lease" ? array({popped.leaseId(), unknownUuid}) : array());
        a.postJson("system/kv-timers", object({{"kv", reason != "kv_disabled"},
                                               {"timersSchedule", reason != "timers_disabled"}}));
        const Response reply = b.post("transaction", request);
        a.postJson("system/kv-timers", json("{'kv':true,'timersSchedule':true}"));

        VERIFY_STATUS(reply, reason.endsWith("disabled") ? 403 : 200);
        VERIFY_FIELDS(reply.json(), {"success", false}, {"results", array()},
                      {"reason", reason == "lost lease" ? "ack_rejected" : reason});
        QVERIFY(!reply.error().isEmpty());
        if (reason == "kv_precondition") {
            VERIFY_FIELDS(reply.json(), {"ok", false}, {"failedIndex", 4}, {"kvReason", "exists"},
                          {"version", version}, {"value", "w2"});
        }
        VERIFY_FIELDS(get("a"), {"found", false});
        QVERIFY(!isPending("t") && isPending("pending"));
        QCOMPARE(a.drain(output), "old");
        VERIFY_FIELDS(b.transact(array({ackOperation(ack)})), {"success", true});
    }

    void aResentTransactionSaysDuplicate()
    {
        const Json request = body(array({pushOperation(queue, "p", "x")}),
                                  array({put("once", 1, "'expect':0,'required':true")}));
        VERIFY_FIELDS(a.postJson("transaction", request), {"success", true});
        VERIFY_FIELDS(b.postJson("transaction", request), {"reason", "duplicate"});
    }

    void aCancelPassesWhileSchedulingIsOff()
    {
        a.postJson("timers", array({timer("t")}));
        a.postJson("system/kv-timers", json("{'kv':false,'timersSchedule':false}"));
        const Json reply = b.postJson("transaction", body({}, {}, array({cancel("t")})));
        a.postJson("system/kv-timers", json("{'kv':true,'timersSchedule':true}"));
        QCOMPARE(reply["results"].each("status"), "cancelled");
    }

    void badRiders_data()
    {
        QTest::addColumn<QString>("rider");
        QTest::addColumn<Json>("list");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("reason");
        const auto row = [](const char *title, const char *rider, const Json &list, int status,
                            const char *reason = "bad_request") {
            QTest::newRow(title) << rider << list << status << reason;
        };
        const Json write = put("k", 1).with("ns", "n");
        const Json read = write.with("op", "get");
        const Json due = timer("t").with("queue", "q");
        row("kv is no array", "kv", object(), 400);
        row("kv op is no object", "kv", array({1}), 400);
        row("65 kv ops", "kv", std::vector<Json>(65, read), 400);
        row("257 keys", "kv",
            array({read.with("op", "getMany").with("keys", std::vector<Json>(257, "k"))}), 400);
        row("getPrefix", "kv", array({read.with("op", "getPrefix").with("prefix", "k")}), 400);
        row("no expiry", "kv", array({write.without("forever")}), 200);
        row("bad namespace", "kv", array({write.with("ns", "N")}), 200);
        row("repeated key", "kv", array({write, write}), 200);
        row("unknown kv op", "kv", array({write.with("op", "swap")}), 200);
        row("large value", "kv", array({write.with("value", QString(65'535, 'x'))}), 413,
            "payload_too_large");
        row("long key", "kv", array({write.with("key", QString(513, 'k'))}), 200,
            "payload_too_large");
        row("timers is no array", "timers", "t", 400);
        row("timer op is no object", "timers", array({1}), 400);
        row("257 timer ops", "timers", std::vector<Json>(257, due), 400);
        row("forbidden field", "timers", array({due.with("messageId", unknownUuid)}), 400);
        row("no queue", "timers", array({due.without("queue")}), 400);
        row("no delay", "timers", array({due.without("delayMs")}), 400);
        row("bad payload", "timers", array({due.with("payload", "?")}), 400);
        row("no txn", "timers", array({due.without("txn")}), 200);
        row("no timerKey", "timers", array({due.without("timerKey")}), 200);
        row("repeated timer", "timers", array({due, due}), 200);
        row("unknown timer op", "timers", array({due.with("op", "ring")}), 200);
        row("large payload", "timers",
            array({due.with("payload", QString("MTEx").repeated(400'000))}), 413,
            "payload_too_large");
        row("past the horizon", "timers", array({due.with("delayMs", 8e9)}), 403,
            "timer_horizon_exceeded");
    }

    void badRiders()
    {
        QFETCH(QString, rider);
        QFETCH(Json, list);
        QFETCH(int, status);
        QFETCH(QString, reason);
        const Response reply = a.post(
            "transaction", body(array({pushOperation(queue, "p", "x")}), {}).with(rider, list));
        VERIFY_STATUS(reply, status);
        VERIFY_FIELDS(reply.json(), {"success", false}, {"reason", reason}, {"results", array()});
        QVERIFY(b.pop(queue).isEmpty());
    }

    void racingConditionalWritesEachPushOnce()
    {
        one(put("n", 0));
        inParallel(6, [&](int i) {
            for (int won = 0, tries = 0; won < 10 && tries < 2000; ++tries) {
                const Json seen = get("n");
                const qint64 next = seen["value"].integer() + 1;
                const Json write =
                    put("n", next, "'required':true").with("expect", seen["version"]);
                const Json push = pushOperation(queue, QString::number(i), QString::number(next));
                const Json reply =
                    either(i).postJson("transaction", body(array({push}), array({write})));
                won += reply["success"] == true;
                if (reply["success"] != true && reply["kvReason"] != "version")
                    fail(reply.dump());
            }
        });
        QCOMPARE(get("n")["value"], 60);
        QStringList ids = a.drain(queue).split(' ');
        QCOMPARE(ids.size(), 60);
        QCOMPARE(ids.removeDuplicates(), 0);
    }

    void ridersAndCallsLoseNoIncrement()
    {
        inParallel(8, [&](int i) {
            const Json ops = array({incr(i < 4 ? "x" : "y", 1), incr(i < 4 ? "y" : "x", 1)});
            for (int n = 0; n < 30; ++n) {
                if (n % 3 == 0)
                    kv(either(i), ops);
                else
                    either(i).postJson("transaction", body({}, ops, array({timer("t")})));
            }
        });
        QCOMPARE(get("x")["value"], 240);
        QCOMPARE(get("y")["value"], 240);
    }

    void aLockedKeyHoldsUpOnlyItsOwnTransaction()
    {
        SqlSession holder(database.connectionString());
        holder.run("BEGIN");
        holder.run(
            "SELECT laneway.lock_state(ARRAY['00000000-0000-0000-0000-000000000001' || $1], true)",
            {queue + "/k"});
        HttpConnection waiting =
            a.begin("POST", "transaction",
                    body(array({pushOperation(queue, "p", "x")}), array({put("k", 1)})).dump());
        QVERIFY(!waiting.answersWithin(300ms));
        a.push(queue, "other", "y");
        QCOMPARE(a.drain(queue), "y");
        holder.run("COMMIT");
        VERIFY_FIELDS(waiting.receive().json(), {"success", true});
        QCOMPARE(b.drain(queue), "x");
    }
};

LANEWAY_SUITE(RidersTest)
#include "tst_riders.moc"
