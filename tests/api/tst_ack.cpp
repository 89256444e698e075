#include "support/cellfixture.h"

using namespace laneway::test;

namespace {

/// Acks written as "a=completed b=failed".
Json acks(const Popped &popped, const QString &instructions)
{
    std::vector<Json> items;
    for (const QString &instruction : instructions.split(' '))
        items.push_back(
            popped.ackItem(instruction.section('=', 0, 0), instruction.section('=', 1)));
    return items;
}

} // namespace

class AckTest : public CellFixture
{
    Q_OBJECT

private slots:
    void answersWithEveryField()
    {
        a.push(queue, "p", "x");
        const Json item =
            a.pop(queue).ackItem("x").with("error", nullptr).with("consumerGroup", nullptr);
        VERIFY_FIELDS(b.ack(item), {"index", 0}, {"transactionId", "x"}, {"success", true},
                      {"error", nullptr}, {"leaseReleased", true}, {"dlq", false}, {"noop", false});
        QCOMPARE(a.pop(queue).ids(), "");
    }

    void statuses_data()
    {
        QTest::addColumn<Json>("status");
        QTest::addColumn<QString>("next");
        QTest::addColumn<bool>("deadLettered");
        QTest::addColumn<bool>("warns");
        QTest::newRow("absent completes") << Json() << "y" << false << false;
        QTest::newRow("null completes") << Json(nullptr) << "y" << false << false;
        for (const char *word : {"completed", "success", "acked", "ok", "Completed", "OK"})
            QTest::addRow("%s completes", word) << Json(word) << "y" << false << false;
        for (const char *word : {"retry", "Retry"})
            QTest::addRow("%s redelivers", word) << Json(word) << "x y" << false << false;
        for (const char *word : {"failed", "FAILED", "dlq", "DLQ"})
            QTest::addRow("%s dead-letters", word) << Json(word) << "y" << true << false;
        QTest::newRow("any other fails with a warning") << Json("done") << "y" << true << true;
    }

    void statuses()
    {
        QFETCH(Json, status);
        QFETCH(bool, deadLettered);
        a.configure(queue, object({{"retryLimit", 0}}));
        a.push(queue, "p", "x y");
        const Json result = a.ack(a.pop(queue, "batch=1").ackItem("x").with("status", status));
        VERIFY_FIELDS(result, {"success", true}, {"leaseReleased", true}, {"dlq", deadLettered});
        QTEST(result["warning"].isString(), "warns");
        QTEST(b.pop(queue).ids(), "next");
    }

    void aSetIsResolvedAsAWhole_data()
    {
        QTest::addColumn<QString>("instructions");
        QTest::addColumn<QString>("next");
        QTest::addColumn<QString>("dlqFlags");
        QTest::newRow("the last completes all") << "d=ok"
                                                << "e"
                                                << "false";
        QTest::newRow("order is free") << "d=ok a=ok"
                                       << "e"
                                       << "false false";
        QTest::newRow("completed below a signal") << "b=ok c=failed"
                                                  << "c d e"
                                                  << "false false";
        QTest::newRow("completed above a signal") << "b=failed d=ok"
                                                  << "a b c d e"
                                                  << "false false";
        QTest::newRow("a gap below a signal is not completed") << "a=ok c=retry"
                                                               << "b c d e"
                                                               << "false false";
        QTest::newRow("the lowest signal wins") << "c=dlq a=ok b=retry"
                                                << "b c d e"
                                                << "false false false";
        QTest::newRow("a signal outranks completed") << "a=ok a=retry"
                                                     << "a b c d e"
                                                     << "false false";
        QTest::newRow("dlq passes one message") << "a=ok b=dlq c=ok"
                                                << "c d e"
                                                << "false true false";
        QTest::newRow("only the lowest dlq counts") << "b=dlq a=dlq"
                                                    << "b c d e"
                                                    << "false true";
    }

    void aSetIsResolvedAsAWhole()
    {
        QFETCH(QString, instructions);
        a.push(queue, "p", "a b c d e");
        const Json results = b.ackBatch(acks(a.pop(queue, "batch=4"), instructions));
        QCOMPARE(results.each("success").count("true"), instructions.count('='));
        QTEST(results.each("dlq"), "dlqFlags");
        QTEST(a.pop(queue).ids(), "next");
    }

    void tiesGoToDlqThenFailed()
    {
        a.configure(queue, object({{"retryLimit", 1}}));
        a.push(queue, "p", "x y z");
        a.ackBatch(acks(a.pop(queue), "x=retry x=dlq x=failed"));
        a.ackBatch(acks(a.pop(queue), "y=retry y=failed"));
        QCOMPARE(a.deadLetters(queue).each("transactionId"), "x");
        a.ackBatch(acks(a.pop(queue), "y=failed y=retry"));
        QCOMPARE(a.deadLetters(queue).each("transactionId"), "y x");
    }

    void aPartialAckKeepsTheLease()
    {
        a.push(queue, "p", "a b c d");
        const Popped popped = a.pop(queue, "batch=3");
        VERIFY_FIELDS(b.ack(popped.ackItem("b")), {"success", true}, {"leaseReleased", false});
        QCOMPARE(a.pop(queue).ids(), "");
        VERIFY_FIELDS(a.ack(popped.ackItem("c")), {"success", true}, {"leaseReleased", true});
        QCOMPARE(b.pop(queue).ids(), "d");
    }

    void atOrBeforeTheCursor()
    {
        a.push(queue, "p", "a b c");
        const Popped popped = a.pop(queue);
        a.ack(popped.ackItem("b"));
        for (const char *id : {"a", "b"}) {
            VERIFY_FIELDS(b.ack(popped.ackItem(id)), {"success", true}, {"noop", true},
                          {"leaseReleased", false});
            for (const char *status : {"failed", "retry", "dlq"}) {
                VERIFY_FIELDS(
                    b.ack(popped.ackItem(id, status)), {"success", false}, {"dlq", false},
                    {"error",
                     "already committed: the cursor moved past this message before this ack"});
            }
        }
        VERIFY_FIELDS(a.ack(popped.ackItem("c")), {"success", true}, {"noop", false});
    }

    void anUnresolvableIdFailsAloneAndTheLeaseSurvives()
    {
        a.push(queue, "p", "a b beyond");
        const Popped popped = a.pop(queue, "batch=2");
        const Json results = b.ackBatch(acks(popped, "unknown=failed a=ok beyond=ok"));
        QCOMPARE(results.each("index"), "0 1 2");
        QCOMPARE(results.each("success"), "false true false");
        QCOMPARE(results.each("leaseReleased"), "false false false");
        VERIFY_CONTAINS(results[0]["error"], "unresolvable");
        VERIFY_CONTAINS(results[2]["error"], "unresolvable");
        VERIFY_FIELDS(a.ack(popped.ackItem("b")), {"success", true}, {"leaseReleased", true});
    }

    void aGroupWithNoCursorIsNotFound()
    {
        a.push(queue, "p", "x");
        const Json item = a.pop(queue).ackItem("x");
        VERIFY_FIELDS(b.ack(item.with("consumerGroup", "stranger")), {"success", false},
                      {"error", "consumer not found"});
        VERIFY_FIELDS(b.ack(item.with("partitionId", unknownUuid)), {"success", false},
                      {"error", "consumer not found"});
    }

    void aLeaseIdMustBeTheLiveOne()
    {
        a.push(queue, "p", "x");
        const Json item = a.pop(queue).ackItem("x");
        for (const char *leaseId : {unknownUuid, "not-a-uuid"})
            VERIFY_FIELDS(b.ack(item.with("leaseId", leaseId)), {"success", false},
                          {"leaseReleased", false}, {"error", "invalid or expired lease"});
        VERIFY_FIELDS(b.ack(item), {"success", true});
        VERIFY_FIELDS(a.ack(item), {"success", false}, {"noop", false},
                      {"error", "invalid or expired lease"});
        VERIFY_FIELDS(a.ack(item.without("leaseId")), {"success", true}, {"noop", true},
                      {"leaseReleased", false});
    }

    void withoutALeaseIdThereIsNoCheck()
    {
        a.push(queue, "p", "x y z");
        VERIFY_FIELDS(b.ack(a.pop(queue, "batch=1").ackItem("x").without("leaseId")),
                      {"success", true}, {"leaseReleased", true});
        VERIFY_FIELDS(b.ack(a.pop(queue, "batch=1").ackItem("y").with("leaseId", "")),
                      {"success", true}, {"leaseReleased", true});
        QCOMPARE(a.pop(queue).ids(), "z");
    }

    void withNoBatchOutstandingOnlyCompletionHasAnEffect()
    {
        a.push(queue, "p", "a b c d");
        const Popped popped = a.pop(queue, "batch=1&autoAck=true");
        VERIFY_FIELDS(b.ack(popped.ackItem("b", "dlq")), {"dlq", false}, {"leaseReleased", false});
        QCOMPARE(a.deadLetters(queue), array());
        VERIFY_FIELDS(b.ack(popped.ackItem("c")), {"success", true}, {"noop", false});
        QCOMPARE(a.pop(queue).ids(), "d");
    }

    void aSeekFencesAcksUntilTheNextPop()
    {
        a.push(queue, "p", "x y");
        const QString group = "consumerGroup=g&subscriptionMode=all";
        const Json item = a.pop(queue, group).ackItem("y");
        b.postJson("consumer-groups/g/queues/" + queue + "/seek",
                   object({{"timestamp", "1970-01-01T00:00:00Z"}}));
        VERIFY_FIELDS(a.ack(item), {"success", false}, {"error", "invalid or expired lease"});
        VERIFY_FIELDS(a.ack(item.without("leaseId")), {"success", false});
        QCOMPARE(a.pop(queue, group).ids(), "x y");
        VERIFY_FIELDS(b.ack(item.without("leaseId")), {"success", true});
    }

    void setsAreIndependent()
    {
        a.push(queue, "p", "x");
        a.push(queue, "r", "y");
        a.push(queue, "s", "z");
        const Popped popped = a.pop(queue, "partitions=3");
        const Json results = b.ackBatch(
            array({popped.ackItem("x", "retry"), popped.ackItem("y").with("leaseId", unknownUuid),
                   popped.ackItem("z")}));
        QCOMPARE(results.each("transactionId"), "x y z");
        QCOMPARE(results.each("success"), "true false true");
        QCOMPARE(a.drain(queue), "x");
    }

    void missingAndMalformedIdsFailPerItem()
    {
        a.push(queue, "p", "x");
        const Json item = a.pop(queue).ackItem("x");
        const Json results =
            a.ackBatch(array({item.without("transactionId"), item.without("partitionId"),
                              item.with("partitionId", "'; --"), object(), item}));
        QCOMPARE(results.each("success"), "false false false false true");
        for (int i = 0; i < 4; ++i) {
            QVERIFY(!results[i]["error"].text().isEmpty());
            QVERIFY(results[i]["transactionId"].isString());
        }
    }

    void aBatchReadsItsGroupAtTheTopOnly()
    {
        a.push(queue, "p", "x");
        const Json item = a.pop(queue, "consumerGroup=g&subscriptionMode=all").ackItem("x");
        QCOMPARE(
            a.postJson("ack/batch", object({{"acknowledgments", array({item})}})).each("success"),
            "false");
        const Json body = object({{"consumerGroup", "g"},
                                  {"acknowledgments", array({item.with("consumerGroup", "h")})}});
        QCOMPARE(a.postJson("ack/batch", body).each("success"), "true");
    }

    void aBatchWithoutAcknowledgmentsIsEmpty()
    {
        QCOMPARE(a.postJson("ack/batch", object()), array());
    }

    void aRepeatedIdMeansItsNextOccurrence()
    {
        a.configure(queue, object({{"dedupWindowSeconds", 0}}));
        for (const char *ids : {"x", "x y", "x z"})
            a.push(queue, "p", ids);
        a.ackBatch(acks(a.pop(queue), "x=ok x=retry"));
        const Popped popped = b.pop(queue);
        QCOMPARE(popped.ids(), "x y x z");
        a.ackBatch(acks(popped, "x=ok x=ok z=retry"));
        QCOMPARE(a.pop(queue).ids(), "z");
    }

    void anIdOutlivesTheDedupWindow()
    {
        a.configure(queue, object({{"dedupWindowSeconds", 1}}));
        a.push(queue, "p", "x y");
        QVERIFY(eventually([&] { return a.push(queue, "p", "y").each("status") == "queued"; }));
        VERIFY_FIELDS(b.ack(a.pop(queue).ackItem("x", "dlq")), {"success", true}, {"dlq", true});
    }

    void oneOfRacingAcksEndsTheLease()
    {
        a.push(queue, "p", "x");
        const Json item = a.pop(queue).ackItem("x", "dlq");
        std::vector<Json> results(8);
        inParallel(8, [&](int i) { results[i] = (i % 2 ? a : b).ack(item); });
        QCOMPARE(Json(results).each("success").count("true"), 1);
        QCOMPARE(a.deadLetters(queue).size(), 1);
    }
};

LANEWAY_SUITE(AckTest)
#include "tst_ack.moc"
