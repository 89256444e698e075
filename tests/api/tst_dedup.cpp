#include "support/cellfixture.h"

using namespace laneway::test;

namespace {

constexpr const char *zeroUuid = "00000000-0000-0000-0000-000000000000";

} // namespace

class DedupTest : public CellFixture
{
    Q_OBJECT

private slots:
    void aRepeatReportsTheFirstMessage()
    {
        const Json first = a.push(queue, "p", "x")[0];
        for (const BrokerProcess *broker : {&a, &b}) {
            const Json again = broker->push(array({pushItem(queue, "p", "x").with("payload", 2)}));
            VERIFY_FIELDS(again[0], {"status", "duplicate"}, {"message_id", first["message_id"]},
                          {"transaction_id", "x"}, {"queueName", queue});
        }
        QCOMPARE(a.pop(queue).messages().each("data"), R"({"id":"x"})");
    }

    void freshItemsAroundDuplicatesKeepTheirOrder()
    {
        a.push(queue, "p", "b d");
        QCOMPARE(b.push(queue, "p", "a b c d e").each("status"),
                 "queued duplicate queued duplicate queued");
        QCOMPARE(a.drain(queue), "b d a c e");
    }

    void keysArePerPartitionAndExact()
    {
        a.push(queue, "p", "x");
        QCOMPARE(a.push(queue, "r", "x").each("status"), "queued");
        QCOMPARE(a.push(uniqueName(), "p", "x").each("status"), "queued");
        QCOMPARE(a.push(queue, "p", "X xx").each("status"), "queued queued");
    }

    void aConsumedMessageIsStillADuplicate()
    {
        a.push(queue, "p", "x");
        a.ackAll(a.pop(queue));
        QCOMPARE(b.push(queue, "p", "x").each("status"), "duplicate");
    }

    void aRepeatInOneRequestIsADuplicate_data()
    {
        QTest::addColumn<int>("window");
        QTest::newRow("dedup on") << 3600;
        QTest::newRow("dedup off") << 0;
    }

    void aRepeatInOneRequestIsADuplicate()
    {
        QFETCH(int, window);
        a.configure(queue, object({{"dedupWindowSeconds", window}}));
        const Json results = a.push(queue, "p", "x y x");
        QCOMPARE(results.each("status"), "queued queued duplicate");
        QCOMPARE(results[2]["message_id"], results[0]["message_id"]);
        QCOMPARE(a.drain(queue), "x y");
    }

    void everyRepeatOfAStoredKeyReportsTheStoredMessage()
    {
        const QString id = a.push(queue, "p", "x").each("message_id");
        QCOMPARE(b.push(queue, "p", "x x").each("message_id"), id + ' ' + id);
    }

    void windowZeroStoresEveryPush()
    {
        a.configure(queue, object({{"dedupWindowSeconds", 0}}));
        inParallel(8, [&](int i) { (i % 2 ? a : b).push(queue, "p", "x"); });
        QCOMPARE(a.drain(queue), "x x x x x x x x");
    }

    void exactlyOneRacerIsQueued()
    {
        constexpr int racers = 8;
        for (int round = 0; round < 30; ++round) {
            // Every third round also races to create the partition.
            const QString partition = "p" + QString::number(round / 3);
            const QString id = "m" + QString::number(round);
            std::vector<Json> results(racers);
            inParallel(racers,
                       [&](int i) { results[i] = (i % 2 ? a : b).push(queue, partition, id)[0]; });

            const Json all = results;
            QCOMPARE(all.each("status").count("queued"), 1);
            QCOMPARE(all.each("status").count("duplicate"), racers - 1);
            const QString winner = all.find("status", "queued")["message_id"].text();
            QCOMPARE(all.each("message_id").count(winner), racers);
            QCOMPARE(a.drain(queue), id);
        }
    }

    void oldKeysAmongManyAreFoundByEitherBroker()
    {
        for (int i = 0; i < 20; ++i)
            (i % 2 ? a : b).push(queue, "p", numberedIds(QString("r%1-").arg(i), 500));
        for (int i = 0; i < 20; ++i) {
            const QString ids = QString("r%1-0 r%1-499 r%1-500").arg(i);
            QCOMPARE((i % 3 ? a : b).push(queue, "p", ids).each("status"),
                     "duplicate duplicate queued");
        }
    }

    void aKeyIsFreeAfterTheWindow()
    {
        a.configure(queue, object({{"dedupWindowSeconds", 2}}));
        const Stopwatch watch;
        a.push(queue, "p", "x");
        Json result;
        // Were a duplicate to renew the window, this would never end.
        QVERIFY(eventually(
            [&] { return (result = b.push(queue, "p", "x")[0])["status"] == "queued"; }));
        QVERIFY(watch.elapsed() >= 2s);
        VERIFY_FIELDS(a.push(queue, "p", "x")[0], {"status", "duplicate"},
                      {"message_id", result["message_id"]});
        QCOMPARE(a.drain(queue), "x x");
    }

    void aKeyOutlivesItsMessage()
    {
        a.configure(queue, object({{"retentionEnabled", true}, {"retentionSeconds", 1}}));
        a.push(queue, "p", "x");
        QVERIFY(eventually(
            [&] { return a.getJson("resources/queues/" + queue)["totals"]["total"] == 0; }));
        for (const BrokerProcess *broker : {&a, &b})
            VERIFY_FIELDS(broker->push(queue, "p", "x")[0], {"status", "duplicate"},
                          {"message_id", zeroUuid});
    }

    void deletingTheQueueForgetsItsKeys()
    {
        a.push(queue, "p", "x");
        VERIFY_STATUS(b.remove("resources/queues/" + queue), 200);
        QCOMPARE(a.push(queue, "p", "x").each("status"), "queued");
        QCOMPARE(b.drain(queue), "x");
    }
};

LANEWAY_SUITE(DedupTest)
#include "tst_dedup.moc"
