#include "support/cellfixture.h"

using namespace laneway::test;

class TransactionTest : public CellFixture
{
    Q_OBJECT

private slots:
    void acksAndPushesInOneCommit()
    {
        const QString output = uniqueName();
        a.push(queue, "p", "x y");
        const Popped popped = a.pop(queue, "batch=1&consumerGroup=g&subscriptionMode=all");
        const Json reply = b.transact(array({ackOperation(popped.ackItem("x").without("leaseId")),
                                             pushOperation(output, "p", "m n")}),
                                      array({popped.leaseId()}));

        VERIFY_FIELDS(reply, {"success", true});
        QVERIFY(isUuidV7(reply["transactionId"]));
        const Json results = reply["results"];
        QCOMPARE(results.each("index"), "0 1 2");
        VERIFY_FIELDS(results[0], {"type", "ack"}, {"success", true}, {"transactionId", "x"},
                      {"error", nullptr}, {"dlq", false});
        VERIFY_FIELDS(results[2], {"type", "push"}, {"success", true}, {"transactionId", "n"},
                      {"queueName", output});
        QCOMPARE(a.pop(output).messages().find("transactionId", "n")["id"],
                 results[2]["messageId"]);
        QCOMPARE(a.drain(queue, "consumerGroup=g"), "y");
    }

    void noOperationsSucceed()
    {
        VERIFY_FIELDS(a.transact(array()), {"success", true}, {"results", array()});
    }

    void pushItemsAreLenient()
    {
        const Json push = object({{"type", "push"}, {"queue", queue}});
        const Json reply = a.transact(array({push.with("data", 1).with("traceId", unknownUuid),
                                             push.with("transactionId", "").with("traceId", "text"),
                                             push.with("payload", nullptr)}));
        const Popped popped = b.popPartition(queue, "Default");
        QCOMPARE(popped.messages().each("data"), "1 {} null");
        QCOMPARE(popped.messages().each("traceId"), QString(unknownUuid) + " null null");
        QCOMPARE(popped.ids(), reply["results"].each("transactionId"));
        QVERIFY(isUuid(reply["results"][1]["transactionId"]));
    }

    void aRepeatInsideTheCallIsStoredOnce()
    {
        const Json results = a.transact(
            array({pushOperation(queue, "p", "x y"), pushOperation(queue, "p", "x")}))["results"];
        VERIFY_FIELDS(results[2], {"success", true}, {"duplicate", true},
                      {"messageId", results[0]["messageId"]});
        QVERIFY(results[0]["duplicate"] != true);
        QCOMPARE(b.drain(queue), "x y");
    }

    void aStoredDuplicateRollsEverythingBack()
    {
        const QString fresh = uniqueName();
        a.push(queue, "p", "x");
        const Popped popped = a.pop(queue);
        const Json reply = b.transact(
            array({ackOperation(popped.ackItem("x", "dlq")), pushOperation(fresh, "p", "m"),
                   pushOperation(queue, "r", "n"), pushOperation(queue, "p", "y x")}));
        const QString error =
            QString(
                R"(QDUP duplicate messages in queue "%1" partition "p"; transaction rolled back)")
                .arg(queue);
        VERIFY_FIELDS(reply, {"success", false}, {"reason", "duplicate"}, {"error", error},
                      {"results", array()});
        QVERIFY(isUuidV7(reply["transactionId"]));

        VERIFY_STATUS(a.get("resources/queues/" + fresh), 404);
        QCOMPARE(a.getJson("resources/queues/" + queue)["partitions"].each("name"), "p");
        QCOMPARE(a.deadLetters(queue), array());
        a.ackAll(popped);
        QCOMPARE(b.push(queue, "p", "y").each("status"), "queued");
        QCOMPARE(b.push(fresh, "p", "m").each("status"), "queued");
        QCOMPARE(a.drain(queue), "y");
    }

    void aResentCallIsADuplicateNotALeaseError()
    {
        a.push(queue, "p", "x");
        const Popped popped = a.pop(queue);
        const Json operations =
            array({ackOperation(popped.ackItem("x")), pushOperation(uniqueName(), "p", "m")});
        VERIFY_FIELDS(a.transact(operations, array({popped.leaseId()})), {"success", true});
        VERIFY_FIELDS(b.transact(operations, array({popped.leaseId()})), {"success", false},
                      {"reason", "duplicate"});
    }

    void aRefusedAckRollsEverythingBack_data()
    {
        QTest::addColumn<QString>("field");
        QTest::addColumn<QString>("value");
        QTest::addColumn<QString>("error");
        QTest::newRow("unknown id") << "transactionId"
                                    << "unknown"
                                    << "unknown transactionId";
        QTest::newRow("before the cursor") << "transactionId"
                                           << "a"
                                           << "rolled back";
        QTest::newRow("at the cursor") << "transactionId"
                                       << "b"
                                       << "rolled back";
        QTest::newRow("beyond the batch") << "transactionId"
                                          << "d"
                                          << "rolled back";
        QTest::newRow("another lease") << "leaseId" << unknownUuid << "invalid or expired lease";
        QTest::newRow("no cursor") << "consumerGroup"
                                   << "stranger"
                                   << "consumer not found";
    }

    void aRefusedAckRollsEverythingBack()
    {
        QFETCH(QString, field);
        QFETCH(QString, value);
        QFETCH(QString, error);
        a.push(queue, "p", "a b c d");
        a.push(queue, "r", "other");
        const Popped other = a.popPartition(queue, "r");
        const Popped popped = a.popPartition(queue, "p", "batch=3");
        a.ack(popped.ackItem("b"));

        const QString fresh = uniqueName();
        const Json reply =
            b.transact(array({pushOperation(fresh, "p", "m"), ackOperation(other.ackItem("other")),
                              ackOperation(popped.ackItem("c").with(field, value))}));
        VERIFY_FIELDS(reply, {"success", false}, {"reason", "ack_rejected"}, {"results", array()});
        QVERIFY2(reply["error"].text().startsWith("QTXN "), reply.dump());
        VERIFY_CONTAINS(reply["error"], error);
        VERIFY_STATUS(a.get("resources/queues/" + fresh), 404);
        VERIFY_FIELDS(a.ack(other.ackItem("other")), {"success", true}, {"noop", false});
        VERIFY_FIELDS(a.ack(popped.ackItem("c")), {"success", true}, {"noop", false});
    }

    void spansGroupsAndLeases()
    {
        a.push(queue, "p", "x y");
        const Popped first = a.pop(queue, "batch=1");
        const Popped second = b.pop(queue, "consumerGroup=g&subscriptionMode=all");
        const Json reply = a.transact(
            array({ackOperation(first.ackItem("x").without("leaseId").with("consumerGroup", "")),
                   ackOperation(second.ackItem("y").without("leaseId"))}),
            array({second.leaseId(), first.leaseId()}));
        VERIFY_FIELDS(reply, {"success", true});
        QCOMPARE(b.drain(queue), "y");
        QCOMPARE(b.drain(queue, "consumerGroup=g"), "");
    }

    void signalsFollowTheAckRules()
    {
        a.configure(queue, object({{"retryLimit", 1}}));
        a.push(queue, "p", "x y z");
        Popped popped = a.pop(queue);
        QCOMPARE(b.transact(array({ackOperation(popped.ackItem("x")),
                                   ackOperation(popped.ackItem("y", "failed"))}))["results"]
                     .each("dlq"),
                 "false false");
        popped = a.pop(queue);
        QCOMPARE(popped.ids(), "y z");
        QCOMPARE(b.transact(array({ackOperation(popped.ackItem("y", "failed").with("error", "why")),
                                   ackOperation(popped.ackItem("z"))}))["results"]
                     .each("dlq"),
                 "true false");
        VERIFY_FIELDS(a.deadLetters(queue)[0], {"transactionId", "y"}, {"errorMessage", "why"});
        QCOMPARE(a.drain(queue), "z");
    }

    void everyRequiredLeaseMustBeLive()
    {
        a.push(queue, "p", "x");
        const Popped popped = a.pop(queue);
        const Json push = array({pushOperation(queue, "r", "m")});
        VERIFY_FIELDS(b.transact(push, array({popped.leaseId(), unknownUuid})), {"success", false},
                      {"reason", "ack_rejected"});
        VERIFY_FIELDS(b.transact(push, array({popped.leaseId(), popped.leaseId()})),
                      {"success", true});
        a.ackAll(popped);
        VERIFY_FIELDS(
            b.transact(array({pushOperation(queue, "r", "n")}), array({popped.leaseId()})),
            {"success", false});
        QCOMPARE(a.drain(queue), "m");
    }

    void anAckedPartitionsLeaseMustBeAmongTheRequired()
    {
        a.push(queue, "p", "x");
        a.push(queue, "r", "y");
        const Popped mine = a.popPartition(queue, "p");
        const Popped theirs = a.popPartition(queue, "r");
        const Json ack = array({ackOperation(theirs.ackItem("y").without("leaseId"))});
        VERIFY_FIELDS(b.transact(ack, array({mine.leaseId()})), {"success", false},
                      {"reason", "ack_rejected"});
        // With no lease named anywhere there is no check.
        VERIFY_FIELDS(b.transact(ack), {"success", true});
    }

    void aWorkerWhoseLeaseExpiredCannotCommit()
    {
        a.push(queue, "p", "x");
        const Popped slow = a.pop(queue, "leaseSeconds=1");
        const Popped next = b.pop(queue, "wait=true&timeout=10000");
        const Json operations = array(
            {ackOperation(slow.ackItem("x").without("leaseId")), pushOperation(queue, "out", "m")});
        VERIFY_FIELDS(a.transact(operations, array({slow.leaseId()})), {"success", false},
                      {"reason", "ack_rejected"});
        VERIFY_FIELDS(a.transact(operations, array({next.leaseId()})), {"success", true});
    }

    void oneOfRacingCallsCommits()
    {
        a.push(queue, "p", "x");
        const Json ack = ackOperation(a.pop(queue).ackItem("x"));
        std::vector<Json> replies(8);
        inParallel(8, [&](int i) {
            replies[i] =
                (i % 2 ? a : b)
                    .transact(array({ack, pushOperation(queue, "out", QString::number(i))}));
        });
        QCOMPARE(Json(replies).each("success").count("true"), 1);
        QCOMPARE(a.drain(queue),
                 Json(replies).find("success", true)["results"][1]["transactionId"].text());
    }

    void opposedOrdersNeverShowADeadlock()
    {
        std::atomic<int> committed = 0;
        inParallel(6, [&](int worker) {
            for (int i = 0; i < 20; ++i) {
                const QString id = uniqueName("m");
                const Json p = pushOperation(queue, "p", id);
                const Json r = pushOperation(queue, "r", id);
                committed += (worker % 2 ? a : b)
                                 .transact(worker < 3 ? array({p, r}) : array({r, p}))["success"]
                             == true;
            }
        });
        QCOMPARE(committed.load(), 120);
        const Popped popped = a.popPartition(queue, "p");
        QCOMPARE(popped.messages().size(), 120);
        QCOMPARE(b.popPartition(queue, "r").ids(), popped.ids());
    }

    void anEmptyQueueNameRollsBack()
    {
        const Json reply =
            a.transact(array({pushOperation(queue, "p", "x"), pushOperation("", "p", "y")}));
        VERIFY_FIELDS(reply, {"success", false}, {"reason", "ack_rejected"});
        VERIFY_CONTAINS(reply["error"], "QTXN");
        QCOMPARE(a.drain(queue), "");
    }

    void badRequests_data()
    {
        QTest::addColumn<Json>("operation");
        QTest::addColumn<QString>("error");
        QTest::newRow("no operations")
            << Json()
            << "transaction requires an operations array (or a top-level kv/timers array)";
        QTest::newRow("no type") << object()
                                 << "every transaction operation needs a `type` of push or ack";
        QTest::newRow("unknown type")
            << object({{"type", "x"}}) << "supports only push and ack operations, got `x`";
        QTest::newRow("malformed partitionId")
            << object({{"type", "ack"}, {"transactionId", "x"}, {"partitionId", "p"}})
            << "partitionId";
    }

    void badRequests()
    {
        QFETCH(Json, operation);
        QFETCH(QString, error);
        const Json operations =
            operation.isMissing() ? Json() : array({pushOperation(queue, "p", "x"), operation});
        const Response response = a.post("transaction", object({{"operations", operations}}));
        VERIFY_ERROR(response, 400, error);
        VERIFY_FIELDS(response.json(), {"success", false}, {"reason", "bad_request"});
        VERIFY_STATUS(a.get("resources/queues/" + queue), 404);
    }
};

LANEWAY_SUITE(TransactionTest)
#include "tst_transaction.moc"
