#include "controlfixture.h"

#include <QCryptographicHash>

using namespace laneway::test;

namespace {

constexpr const char *traceparent = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

Json fullEnvelope()
{
    return object({{"headers", object({{"region", "eu"}, {"q\"uote", "é\n\\"}, {"empty", ""}})},
                   {"traceId", unknownUuid},
                   {"traceparent", traceparent},
                   {"ttlSeconds", 3600},
                   {"priority", 7}});
}

} // namespace

class EnvelopeTest : public ControlFixture
{
    Q_OBJECT

private slots:
    void aPopGivesWhatWasSetAndNothingElse()
    {
        pushWith("p", "x", fullEnvelope());
        a.push(queue, "p", "y");
        QVERIFY(restartBoth());
        const Json messages = b.pop(queue).messages();
        QCOMPARE(messages[0].mismatch(fullEnvelope()), "");
        VERIFY_FIELDS(messages[0], {"queue", queue}, {"offset", 0}, {"deliveryAttempt", 1});
        VERIFY_FIELDS(messages[1], {"queue", queue}, {"offset", 1}, {"traceId", nullptr});
        for (const char *field : {"headers", "traceparent", "ttlSeconds", "priority"})
            QVERIFY2(messages[1][field].isMissing(), field);
    }

    void aTransactionCarriesTheEnvelope()
    {
        const Json operation = fullEnvelope().with("type", "push").with("queue", queue);
        VERIFY_FIELDS(a.transact(array({operation})), {"success", true});
        QCOMPARE(b.pop(queue).messages()[0].mismatch(fullEnvelope()), "");
    }

    void discoveryNamesEachMessagesQueue()
    {
        a.push(queue + ".one", "p", "x");
        a.push(queue + ".two", "p", "y");
        const Json messages = b.discover("partitions=0&namespace=" + queue).messages();
        QCOMPARE(messages.find("transactionId", "x")["queue"], queue + ".one");
        QCOMPARE(messages.find("transactionId", "y")["queue"], queue + ".two");
    }

    void attemptsAreCountedForEachMessageAndGroup()
    {
        a.push(queue, "p", "w x y z");
        reject(a.pop(queue, as("g", "batch=1")), "retry");
        reject(b.pop(queue, as("g", "batch=3")), "retry");
        reject(a.pop(queue, as("g", "batch=2")), "retry");
        QVERIFY(restartBoth());

        const Popped popped = b.pop(queue, as("g"));
        QCOMPARE(popped.messages().each("deliveryAttempt"), "4 3 2 1");
        a.ackBatch(array({popped.ackItem("w"), popped.ackItem("x", "failed")}));
        QCOMPARE(a.pop(queue, as("g", "autoAck=true")).messages().each("deliveryAttempt"), "4 3 2");
        QCOMPARE(b.pop(queue, as("h")).messages().each("deliveryAttempt"), "1 1 1 1");
    }

    void aSeekStartsTheAttemptsAgain()
    {
        a.push(queue, "p", "x");
        reject(a.pop(queue, as("g")), "failed");
        a.postJson(groupPath("g") + "/seek", object({{"timestamp", "1970-01-01"}}));
        QCOMPARE(b.pop(queue, as("g")).messages().each("deliveryAttempt"), "1");
    }

    void aDeadLetterSaysWhatHappenedAndKeepsTheEnvelope()
    {
        a.push(queue, "p", "x");
        pushWith("p", "y", fullEnvelope());
        a.ackAll(a.pop(queue, "batch=1"));
        reject(a.pop(queue), "failed");
        reject(b.pop(queue, "worker=mailer-7"), "dlq", object({{"error", "smtp down"}}));

        const Json letter = b.deadLetters(queue)[0];
        QCOMPARE(letter.mismatch(fullEnvelope()), "");
        VERIFY_FIELDS(letter, {"errorMessage", "smtp down"}, {"attempts", 2},
                      {"worker", "mailer-7"}, {"offset", 1});
        QVERIFY(isTime(letter["pushedAt"], 3));

        order("messages/" + letter["partitionId"].text() + "/y/retry");
        QCOMPARE(b.pop(queue).messages()[0].mismatch(fullEnvelope()), "");
    }

    void theWorkerDefaultsToThePeersAddress()
    {
        a.push(queue, "p", "x");
        reject(b.pop(queue), "dlq");
        VERIFY_CONTAINS(a.deadLetters(queue)[0]["worker"], "127.0.0.1");
    }

    void theBrowserShowsTheEnvelope()
    {
        pushWith("p", "x", fullEnvelope());
        const Json listed = b.getJson("messages?queue=" + queue)["messages"][0];
        QCOMPARE(listed.mismatch(fullEnvelope()), "");
        const QString address = "messages/" + listed["partitionId"].text() + "/x";
        QCOMPARE(b.getJson(address).mismatch(fullEnvelope()), "");
    }

    void contentStandsInForAMissingTransactionId()
    {
        a.configure(queue, object({{"dedupByContent", true}}));
        const Json item = object({{"queue", queue}, {"payload", array({1, 2})}});
        const QString hash = QCryptographicHash::hash("[1,2]", QCryptographicHash::Sha256).toHex();

        VERIFY_FIELDS(b.push(array({item}))[0], {"status", "queued"}, {"transaction_id", hash});
        const Json results =
            a.push(array({item, item.with("payload", 3), item.with("payload", 3),
                          item.with("transactionId", "own"), item.with("partition", "other")}));
        QCOMPARE(results.each("status"), "duplicate queued duplicate queued queued");
        VERIFY_FIELDS(b.transact(array({item.with("type", "push")})), {"reason", "duplicate"});

        a.configure(queue, object({{"dedupByContent", false}}));
        QCOMPARE(a.push(array({item, item})).each("status"), "queued queued");
    }
};

LANEWAY_SUITE(EnvelopeTest)
#include "tst_envelope.moc"
