#include "letterfixture.h"
#include "support/sqlsession.h"

using namespace laneway::test;

class RedriveTest : public LetterFixture
{
    Q_OBJECT

    [[nodiscard]] Json redrive(const Json &filter = object()) const
    {
        return onLetters("redrive", filter);
    }

    [[nodiscard]] Json operation(const Json &previewed) const
    {
        return b.getJson("ops/operations/" + previewed["id"].text());
    }

    /// The raw reply to a pop, in which a payload still has its bytes.
    [[nodiscard]] Response rawPop(const QString &group) const
    {
        return b.get("pop/queue/" + queue + '?' + as(group, "autoAck=true"));
    }

    static constexpr const char *oddPayload =
        "{ \"z\":9007199254740993,\"a\":1.10,\"n\":\"\\u0000é\"}";

private slots:
    void reachesOnlyTheGroupThatFailedAndLinksBack()
    {
        const Json pushed = a.push(queue, "p", "a b");
        QCOMPARE(drained("fine"), "a b");
        failAll("g");
        const Json previewed = preview(redrive());
        VERIFY_FIELDS(previewed, {"count", 2}, {"warnings", array()});
        a.push(queue, "p", "late");
        failAll("g");

        VERIFY_FIELDS(apply(previewed), {"state", "done"}, {"done", 2});
        apply(previewed);
        const Popped popped = b.pop(queue, as("g", "batch=10"));
        QCOMPARE(popped.ids(), "a b");
        VERIFY_FIELDS(popped.messages()[1]["origin"], {"action", "redrive"}, {"queue", queue},
                      {"partition", "p"}, {"offset", 1}, {"messageId", pushed[1]["message_id"]},
                      {"operationId", previewed["id"]});
        QCOMPARE(drained("fine"), "late");
        QCOMPARE(letterIds(), "late");
    }

    void aSampleThatFailsAgainKeepsItsPlace()
    {
        a.push(queue, "p1", "a b c");
        a.push(queue, "p2", "x y");
        failAll("g");
        QCOMPARE(effect(act(redrive().with("sample", 2)), "left"), 3);
        QCOMPARE(failAll("g", "again"), 2);
        QCOMPARE(letterIds("q=again&partition=p1"), "a");
        QCOMPARE(letterIds("q=again&partition=p2"), "x");

        act(redrive());
        QCOMPARE(b.popPartition(queue, "p1", as("g", "batch=10")).ids(), "a b c");
        QCOMPARE(b.popPartition(queue, "p2", as("g", "batch=10")).ids(), "x y");
    }

    void warnsOfLaterMessagesAlreadyProcessed()
    {
        a.push(queue, "p", "a b");
        failAll("g");
        a.push(queue, "p", "c d e");
        QCOMPARE(drained("g"), "c d e");
        VERIFY_CONTAINS(warnings(preview(redrive())), "3 later messages in 1 partition");
    }

    void goesToAnotherQueue()
    {
        const QString other = uniqueName();
        a.push(queue, "p", "a b");
        failAll("g");
        QCOMPARE(a.post("ops/previews", redrive().with("toQueue", other)).json()["field"],
                 "toQueue");
        a.configure(other, object());
        act(redrive().with("toQueue", other));
        const Popped popped = b.popPartition(other, "p", as("anyone", "batch=10"));
        QCOMPARE(popped.ids(), "a b");
        VERIFY_FIELDS(popped.messages()[0]["origin"], {"action", "move"}, {"queue", queue});
        QCOMPARE(drained("g"), "");
    }

    void keepsTheLettersOfADeletedGroup()
    {
        a.push(queue, "p", "a");
        const QString gone = uniqueName("g");
        failAll(gone);
        failAll("g");
        QCOMPARE(a.remove("consumer-groups/" + gone).status, 200);
        const Json previewed = preview(redrive());
        VERIFY_CONTAINS(warnings(previewed), "1 dead letter whose group was deleted");
        apply(previewed);
        QCOMPARE(letters()["items"].each("group"), gone);
    }

    void anEditedPayloadKeepsItsBytes()
    {
        a.push(queue, "p", "a b");
        failAll("g");
        const Json one = redrive(object({{"ids", array({letters()["items"][0]["id"]})}}));
        QCOMPARE(a.post("ops/previews", one.with("payload", "{oops")).json()["field"], "payload");
        QCOMPARE(a.post("ops/previews", redrive().with("payload", "1")).status, 400);

        act(one.with("payload", oddPayload));
        const Response popped = rawPop("g");
        QVERIFY2(popped.body.contains(oddPayload), popped.body);
        VERIFY_FIELDS(popped.json()["messages"][0]["origin"], {"edited", true}, {"offset", 1});
        QCOMPARE(letterIds(), "a");
    }

    void passesOverLettersThatAreGoneOrDamaged()
    {
        a.push(queue, "p", "a b c d");
        failAll("g");
        const Json previewed = preview(redrive());
        const Json rows = letters("order=asc")["items"];
        act(onLetters("discard", object({{"ids", array({rows[0]["id"]})}})));
        database.sql("UPDATE laneway.dead_letters SET body = 'x' WHERE public_id = $1",
                     {rows[2]["id"].text()});
        const Json ended = apply(previewed);
        VERIFY_FIELDS(ended, {"state", "done"}, {"done", 2});
        VERIFY_CONTAINS(ended["detail"], "2 passed over");
        QCOMPARE(drained("g"), "b d");
        VERIFY_FIELDS(letters()["items"][0], {"id", rows[2]["id"]}, {"damaged", true});
    }

    void keepsToItsRate()
    {
        a.push(queue, "p", numberedIds("m", 22));
        failAll("g");
        const Stopwatch clock;
        act(redrive().with("rate", 20));
        QVERIFY(clock.elapsed() >= 950ms);
        QCOMPARE(b.drain(queue, as("g")), numberedIds("m", 22));
    }

    void stopsWhenFailuresReturn()
    {
        failPartitions(200, "g");
        const Json previewed = preview(redrive().with("rate", 10).with("stopAfterFailures", 3));
        QCOMPARE(start(previewed).status, 200);
        QVERIFY(eventually([&] {
            failAll("g");
            return operation(previewed)["state"] != "running";
        }));
        const Json stopped = operation(previewed);
        QCOMPARE(stopped["state"], "stopped");
        VERIFY_CONTAINS(stopped["detail"], "failed again");
        failAll("g");
        QCOMPARE(letters()["total"], 200);
    }

    void aCancelLeavesTheRest()
    {
        failPartitions(200, "g");
        const Json previewed = preview(redrive().with("rate", 10));
        QCOMPARE(start(previewed).status, 200);
        b.postJson("ops/operations/" + previewed["id"].text() + "/cancel", object());
        QVERIFY(eventually([&] {
            return operation(previewed)["done"].integer() + letters()["total"].integer() == 200;
        }));
        QCOMPARE(operation(previewed)["state"], "cancelled");
        QVERIFY(letters()["total"].integer() > 0);
    }

    void eachLetterGoesOnceThoughTheBrokerIsKilled()
    {
        constexpr int count = 600;
        failPartitions(count, "g");
        QVERIFY(b.stop());
        const Json previewed = preview(redrive().with("rate", 400));

        // With the operation's row locked, a step can push but cannot record that it did.
        SqlSession session(database.connectionString());
        session.run("BEGIN");
        const QString id = previewed["id"].text();
        const HttpConnection request =
            a.begin("POST", "ops/operations", object({{"previewId", id}}).dump());
        QVERIFY(eventually([&] {
            session.run("ROLLBACK");
            session.run("BEGIN");
            return session.run("SELECT steps > 0 AND due_at > now() + interval '5 s' FROM "
                               "laneway.operations WHERE id = $1 FOR UPDATE",
                               {id})
                   == "t";
        }));
        const QString unrecorded =
            "SELECT count(*) FROM laneway.operations o, laneway.redrive_batch(o.tenant, o.plan) "
            "WHERE o.id = $1";
        QVERIFY(eventually([&] { return database.sql(unrecorded, {id}) == "0"; }));
        a.kill();
        database.sql("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
                     "WHERE wait_event_type = 'Lock'");
        session.run("UPDATE laneway.operations SET due_at = now() WHERE id = $1", {id});
        session.run("COMMIT");

        QVERIFY(b.restart());
        VERIFY_FIELDS(ended(b, id), {"state", "done"}, {"done", count});
        QCOMPARE(letters()["total"], 0);
        QCOMPARE(database.sql("SELECT count(*) FROM laneway.partitions_view "
                              "WHERE queue = $1 AND end_offset = 2",
                              {queue}),
                 QString::number(count));
    }

    void pushesOneMessage()
    {
        const Json push = request("push", object({{"payload", oddPayload},
                                                  {"transactionId", "t"},
                                                  {"headers", object({{"k", "v"}})}}));
        const Json previewed = preview(push);
        VERIFY_CONTAINS(warnings(previewed), "creates it");
        QCOMPARE(apply(previewed)["state"], "done");
        const Response popped = rawPop("g");
        QVERIFY2(popped.body.contains(oddPayload), popped.body);
        VERIFY_FIELDS(popped.json()["messages"][0], {"transactionId", "t"},
                      {"partition", "Default"}, {"headers", object({{"k", "v"}})});

        const Json repeat = preview(push);
        VERIFY_CONTAINS(warnings(repeat), "duplicate");
        QCOMPARE(apply(repeat)["state"], "stopped");
        QCOMPARE(drained("g"), "");

        QCOMPARE(a.post("ops/previews", push.with("payload", "1,2")).status, 400);
        QCOMPARE(a.post("ops/previews", push.with("headers", object({{"k", 1}}))).status, 400);
    }

    void delaysAPush()
    {
        const Stopwatch clock;
        act(request("push",
                    object({{"payload", "null"}, {"transactionId", "t"}, {"delayMs", 500}})));
        QVERIFY(eventually([&] { return drained("g") == "t"; }));
        QVERIFY(clock.elapsed() >= 500ms);
    }

    void resendsAStoredMessage()
    {
        const Json pushed = a.push(queue, "p", "a b");
        QCOMPARE(drained("g"), "a b");
        QCOMPARE(drained("h"), "a b");
        const Json resend = request("resend", object({{"partition", "p"}, {"offset", 1}}));
        act(resend.with("group", "g"));
        const Json copy = rawPop("g").json()["messages"][0];
        QCOMPARE(copy["data"], object({{"id", "b"}}));
        VERIFY_FIELDS(copy["origin"], {"action", "resend"}, {"offset", 1},
                      {"messageId", pushed[1]["message_id"]});
        QCOMPARE(drained("h"), "");

        act(resend.with("toPartition", "other").with("payload", oddPayload));
        const Response edited = rawPop("h");
        QVERIFY2(edited.body.contains(oddPayload), edited.body);
        QCOMPARE(edited.json()["messages"][0]["partition"], "other");

        QCOMPARE(a.post("ops/previews", resend.with("offset", 9)).status, 404);
        QCOMPARE(a.post("ops/previews", resend.with("group", "typo")).status, 404);
    }
};

LANEWAY_SUITE(RedriveTest)
#include "tst_redrive.moc"
