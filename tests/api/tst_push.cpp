#include "support/cellfixture.h"

using namespace laneway::test;

class PushTest : public CellFixture
{
    Q_OBJECT

private slots:
    void answersEachItemInOrder()
    {
        const QString other = uniqueName();
        const Json results = a.push(array(
            {pushItem(queue, "p", "x"), pushItem(other, "p", "y"), pushItem(queue, "r", "z")}));
        QCOMPARE(results.each("index"), "0 1 2");
        QCOMPARE(results.each("transaction_id"), "x y z");
        QCOMPARE(results.each("queueName"), queue + ' ' + other + ' ' + queue);
        QCOMPARE(results.each("status"), "queued queued queued");
        QVERIFY(isUuidV7(results[0]["message_id"]));
        QCOMPARE(b.popPartition(queue, "r").messages()[0]["id"], results[2]["message_id"]);
    }

    void noItemsGiveNoResults() { QCOMPARE(a.push(array()), array()); }

    void defaultsApplyToOmittedAndNullFields()
    {
        const Json bare = object({{"queue", queue}, {"payload", 1}});
        const Json results =
            a.push(array({bare, bare.with("partition", nullptr).with("transactionId", nullptr)}));
        QCOMPARE(results.each("status"), "queued queued");
        QCOMPARE(results.each("transaction_id"), results.each("message_id"));
        QCOMPARE(b.popPartition(queue, "Default").ids(), results.each("message_id"));
    }

    void anEmptyTransactionIdIsUsedLiterally()
    {
        const Json items = array({pushItem(queue, "p", "")});
        VERIFY_FIELDS(a.push(items)[0], {"transaction_id", ""}, {"status", "queued"});
        QCOMPARE(b.push(items).each("status"), "duplicate");
        const Popped popped = b.pop(queue);
        QCOMPARE(popped.messages()[0]["transactionId"], "");
        VERIFY_FIELDS(a.ack(popped.ackItem("")), {"success", true});
    }

    void unknownKeysAndProducerSubAreIgnored()
    {
        const Json item = pushItem(queue, "p", "x").with("producerSub", "root").with("extra", 1);
        VERIFY_STATUS(a.post("push?extra=1", object({{"items", array({item})}, {"extra", 1}})),
                      201);
        VERIFY_FIELDS(a.pop(queue).messages()[0], {"transactionId", "x"}, {"producerSub", nullptr});
    }

    void interleavedItemsKeepTheirOrderInEachPartition()
    {
        std::vector<Json> items;
        for (int i = 0; i < 3000; ++i) {
            items.push_back(pushItem(queue, "even", "e" + QString::number(i)));
            items.push_back(pushItem(queue, "odd", "o" + QString::number(i)));
        }
        a.push(items);
        QCOMPARE(b.popPartition(queue, "even", "batch=5000").ids(), numberedIds("e", 3000));
        QCOMPARE(a.popPartition(queue, "odd", "batch=5000").ids(), numberedIds("o", 3000));
    }

    void concurrentProducersKeepTheirOwnOrder()
    {
        inParallel(6, [&](int producer) {
            for (int i = 0; i < 30; ++i)
                (i % 2 ? a : b).push(queue, "p", QString("w%1-%2").arg(producer).arg(i));
        });
        const QStringList stored = a.drain(queue).split(' ');
        QCOMPARE(stored.size(), 180);
        for (int producer = 0; producer < 6; ++producer) {
            const QString prefix = QString("w%1-").arg(producer);
            QCOMPARE(stored.filter(prefix).join(' '), numberedIds(prefix, 30));
        }
    }

    void labelsComeFromTheName_data()
    {
        QTest::addColumn<QString>("suffix");
        QTest::addColumn<QString>("task");
        QTest::newRow("one part") << ""
                                  << "";
        QTest::newRow("two parts") << ".b"
                                   << "b";
        QTest::newRow("three parts") << ".b.c"
                                     << "b";
    }

    void labelsComeFromTheName()
    {
        QFETCH(QString, suffix);
        QFETCH(QString, task);
        a.push(queue + suffix, "p", "x");
        VERIFY_FIELDS(b.getJson("resources/queues/" + queue + suffix), {"namespace", queue},
                      {"task", task});
    }
};

LANEWAY_SUITE(PushTest)
#include "tst_push.moc"
