#include "support/cellfixture.h"

using namespace laneway::test;

namespace {

/// Pops and answers the first message with `status`, `times` times. Gives each result's dlq flag.
QString reject(const ApiClient &broker, const QString &queue, const QString &status, int times,
               const QString &query = {})
{
    std::vector<Json> results;
    for (int i = 0; i < times; ++i) {
        const Popped popped = broker.pop(queue, query);
        results.push_back(broker.ack(popped.ackItem(popped.ids().section(' ', 0, 0), status)));
    }
    return Json(results).each("dlq");
}

} // namespace

class RetriesTest : public CellFixture
{
    Q_OBJECT

private slots:
    void theFourthFailureDeadLettersAndZeroesTheCounter()
    {
        a.push(queue, "p", "x y z");
        QCOMPARE(reject(a, queue, "failed", 2), "false false");
        QCOMPARE(reject(b, queue, "failed", 2), "false true");
        VERIFY_FIELDS(a.deadLetters(queue)[0], {"transactionId", "x"}, {"retryCount", 3},
                      {"errorMessage", "Retries exhausted"}, {"data", object({{"id", "x"}})});
        QCOMPARE(reject(a, queue, "failed", 4), "false false false true");
        QCOMPARE(a.drain(queue), "z");
    }

    void retryNeitherCostsNorRefunds()
    {
        a.configure(queue, object({{"retryLimit", 1}}));
        a.push(queue, "p", "x");
        QCOMPARE(reject(a, queue, "retry", 3), "false false false");
        QCOMPARE(reject(a, queue, "failed", 1), "false");
        QCOMPARE(reject(a, queue, "retry", 1), "false");
        QCOMPARE(reject(a, queue, "failed", 1), "true");
    }

    void aSetCostsOneRetry()
    {
        a.configure(queue, object({{"retryLimit", 2}}));
        a.push(queue, "p", "x y");
        const Popped popped = a.pop(queue);
        a.ackBatch(array({popped.ackItem("x", "failed"), popped.ackItem("y", "failed")}));
        QCOMPARE(reject(a, queue, "failed", 2), "false true");
    }

    void onlyAFinishedBatchZeroesTheCounter()
    {
        a.configure(queue, object({{"retryLimit", 1}}));
        a.push(queue, "p", "a b c d");
        reject(a, queue, "failed", 1);
        a.ackAll(a.pop(queue, "batch=1"));
        QCOMPARE(reject(a, queue, "failed", 1), "false");

        const Popped popped = a.pop(queue);
        a.ack(popped.ackItem("b"));
        VERIFY_FIELDS(a.ack(popped.ackItem("c", "failed")), {"dlq", true});
    }

    void eachGroupHasItsOwnCounter()
    {
        a.configure(queue, object({{"retryLimit", 1}}));
        a.push(queue, "p", "x");
        QCOMPARE(reject(a, queue, "failed", 1), "false");
        QCOMPARE(reject(a, queue, "failed", 2, "consumerGroup=g&subscriptionMode=all"),
                 "false true");
        QCOMPARE(a.deadLetters(queue).each("consumerGroup"), "g");
        QCOMPARE(a.drain(queue), "x");
    }

    void aNewLimitKeepsTheCounter()
    {
        a.push(queue, "p", "x");
        reject(a, queue, "failed", 2);
        a.configure(queue, object({{"retryLimit", 2}}));
        QCOMPARE(reject(a, queue, "failed", 1), "true");
    }

    void theDlqIsOffOnlyWithBothFlags_data()
    {
        QTest::addColumn<bool>("deadLetterQueue");
        QTest::addColumn<bool>("afterMaxRetries");
        QTest::addColumn<QString>("status");
        QTest::addColumn<bool>("kept");
        QTest::newRow("only deadLetterQueue") << true << false << "failed" << true;
        QTest::newRow("only dlqAfterMaxRetries") << false << true << "failed" << true;
        QTest::newRow("neither drops") << false << false << "failed" << false;
        QTest::newRow("dlq overrides") << false << false << "dlq" << true;
    }

    void theDlqIsOffOnlyWithBothFlags()
    {
        QFETCH(bool, deadLetterQueue);
        QFETCH(bool, afterMaxRetries);
        QFETCH(QString, status);
        QFETCH(bool, kept);
        a.configure(queue, object({{"retryLimit", 0},
                                   {"deadLetterQueue", deadLetterQueue},
                                   {"dlqAfterMaxRetries", afterMaxRetries}}));
        a.push(queue, "p", "x y");
        const Json result = a.ack(a.pop(queue).ackItem("x", status));
        VERIFY_FIELDS(result, {"success", true}, {"dlq", kept}, {"leaseReleased", true});
        QCOMPARE(result["dropped"] == true, !kept);
        QCOMPARE(a.deadLetters(queue).each("transactionId"), kept ? "x" : "");
        QCOMPARE(b.drain(queue), "y");
    }

    void theReason_data()
    {
        QTest::addColumn<Json>("own");
        QTest::addColumn<Json>("neighbours");
        QTest::addColumn<QString>("reason");
        QTest::newRow("the item's own") << Json("own") << Json("neighbour") << "own";
        QTest::newRow("else a failed neighbour's") << Json() << Json("neighbour") << "neighbour";
        QTest::newRow("never a completed one's") << Json() << Json() << "Retries exhausted";
    }

    void theReason()
    {
        QFETCH(Json, own);
        QFETCH(Json, neighbours);
        a.push(queue, "p", "x y z");
        const Popped popped = a.pop(queue);
        b.ackBatch(array({popped.ackItem("x").with("error", "completed"),
                          popped.ackItem("z", "failed").with("error", neighbours),
                          popped.ackItem("y", "dlq").with("error", own)}));
        QTEST(a.deadLetters(queue).each("errorMessage"), "reason");
    }
};

LANEWAY_SUITE(RetriesTest)
#include "tst_retries.moc"
