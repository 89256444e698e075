#include "support/cellfixture.h"

#include <QMutex>
#include <QSet>

using namespace laneway::test;

class PopTest : public CellFixture
{
    Q_OBJECT

private slots:
    void deliversEveryField()
    {
        const Json pushed = a.push(queue, "p", "x y");
        const Popped popped = b.pop(queue, "consumerGroup=g&subscriptionMode=all");
        VERIFY_FIELDS(popped.body, {"success", true}, {"queue", queue}, {"partition", "p"},
                      {"consumerGroup", "g"}, {"partitionsClaimed", 1});
        QVERIFY(isUuid(popped.partitionId()));
        QVERIFY(isUuidV7(popped.leaseId()));

        const Json message = popped.messages()[1];
        VERIFY_FIELDS(message, {"id", pushed[1]["message_id"]}, {"transactionId", "y"},
                      {"traceId", nullptr}, {"data", object({{"id", "y"}})},
                      {"producerSub", nullptr}, {"partitionId", popped.partitionId()},
                      {"partition", "p"}, {"leaseId", popped.leaseId()}, {"consumerGroup", "g"});
        QVERIFY(isTime(message["createdAt"], 6));
        QVERIFY(qAbs(secondsUntil(message["createdAt"])) < 60);
        QCOMPARE(popped.messages()[0]["createdAt"], message["createdAt"]);
    }

    void noGroupMeansQueueMode()
    {
        a.push(queue, "p", "x");
        QCOMPARE(a.pop(queue).group(), queueModeGroup);
        QCOMPARE(b.pop(queue, QString("consumerGroup=") + queueModeGroup).ids(), "");
    }

    void anEmptyPopHasNoBodyAndNoLength()
    {
        HttpConnection connection = a.begin("GET", "pop/queue/" + queue);
        const Response response = connection.receive();
        VERIFY_STATUS(response, 204);
        QVERIFY(!response.headers.contains("content-length"));
        QVERIFY(!response.headers.contains("transfer-encoding"));
        connection.sendRequest("GET", "/status");
        VERIFY_STATUS(connection.receive(), 200);
    }

    void onlyTheQueueRouteCreatesAnything()
    {
        QCOMPARE(a.popPartition(queue, "p").ids(), "");
        VERIFY_STATUS(a.get("resources/queues/" + queue), 404);
        QCOMPARE(a.pop(queue).ids(), "");
        QCOMPARE(a.popPartition(queue, "p").ids(), "");
        QCOMPARE(b.getJson("resources/queues/" + queue)["partitions"], array());
    }

    void thePartitionRouteKeepsToItsPartition()
    {
        a.push(queue, "p", "x");
        a.push(queue, "r", "y");
        QCOMPARE(b.popPartition(queue, "r", "partitions=0").ids(), "y");
        QCOMPARE(b.popPartition(queue, "r").ids(), "");
    }

    void queueRoutesIgnoreOtherParameters()
    {
        a.push(queue, "p", "x y");
        const QString query = "namespace=other&task=other&autopilot=true&batch=1&autoAck=true";
        QCOMPARE(a.pop(queue, query).ids(), "x");
        QCOMPARE(a.popPartition(queue, "p", query).ids(), "y");
    }

    void discoveryMatchesEveryGivenFilter()
    {
        const QString task = uniqueName("task");
        a.push(queue + '.' + task, "p", "both");
        a.push(queue + ".other", "p", "namespace");
        a.push(uniqueName() + '.' + task, "p", "task");

        const auto found = [&](const QString &filter) {
            const Popped popped = b.discover(
                filter + "&partitions=0&subscriptionMode=all&consumerGroup=" + uniqueName("g"));
            QStringList ids = popped.ids().split(' ');
            ids.sort();
            return ids.join(' ');
        };
        QCOMPARE(found("namespace=" + queue), "both namespace");
        QCOMPARE(found("task=" + task), "both task");
        QCOMPARE(found("namespace=" + queue + "&task=" + task), "both");
        QCOMPARE(found("namespace=" + queue + "&task=none"), "");
    }

    void discoverySharesCursorsWithTheQueueRoute()
    {
        a.push(queue + ".t", "p", "x y");
        const Popped popped = b.discover("batch=1&namespace=" + queue);
        VERIFY_FIELDS(popped.body, {"queue", ""}, {"partition", "p"});
        QCOMPARE(a.pop(queue + ".t").ids(), "");
        a.ackAll(popped);
        QCOMPARE(a.pop(queue + ".t").ids(), "y");
    }

    void discoveryNeedsAFilter()
    {
        const Response response = a.get("pop");
        VERIFY_STATUS(response, 400);
        VERIFY_FIELDS(response.json(), {"success", false},
                      {"error", "namespace or task is required"}, {"messages", array()});
    }

    void batchBoundsTheReply_data()
    {
        QTest::addColumn<QString>("query");
        QTest::addColumn<int>("count");
        QTest::newRow("200 by default") << "" << 200;
        QTest::newRow("as asked") << "batch=7" << 7;
        QTest::newRow("zero counts as one") << "batch=0" << 1;
        QTest::newRow("negative counts as one") << "batch=-5" << 1;
        QTest::newRow("more than there is") << "batch=2000000000" << 250;
    }

    void batchBoundsTheReply()
    {
        QFETCH(QString, query);
        QFETCH(int, count);
        a.push(queue, "p", numberedIds("m", 250));
        QCOMPARE(b.pop(queue, query).ids(), numberedIds("m", count));
    }

    void aBatchSpansPushes()
    {
        a.push(queue, "p", "a b c");
        b.push(queue, "p", "d");
        a.push(queue, "p", "e f g");
        QCOMPARE(a.pop(queue, "batch=2&autoAck=true").ids(), "a b");
        QCOMPARE(b.pop(queue, "batch=4&autoAck=true").ids(), "c d e f");
        QCOMPARE(a.pop(queue).ids(), "g");
    }

    void claimsPartitionsOneAfterAnother_data()
    {
        QTest::addColumn<QString>("query");
        QTest::addColumn<int>("claimed");
        QTest::addColumn<QString>("ids");
        QTest::newRow("one by default") << "" << 1 << "x y";
        QTest::newRow("as asked") << "partitions=2" << 2 << "x y x y";
        QTest::newRow("zero is unlimited") << "partitions=0" << 3 << "x y x y x y";
        QTest::newRow("negative is unlimited") << "partitions=-1" << 3 << "x y x y x y";
        QTest::newRow("batch is a total") << "partitions=3&batch=3" << 2 << "x y x";
    }

    void claimsPartitionsOneAfterAnother()
    {
        QFETCH(QString, query);
        QFETCH(int, claimed);
        for (const char *partition : {"p", "r", "s"})
            a.push(queue, partition, "x y");

        const Popped popped = a.pop(queue, query);
        QTEST(popped.ids(), "ids");
        const Json first = popped.messages()[0];
        VERIFY_FIELDS(popped.body, {"partitionsClaimed", claimed},
                      {"partition", first["partition"]}, {"partitionId", first["partitionId"]});
        QCOMPARE(popped.messages().each("leaseId").count(popped.leaseId()),
                 popped.messages().size());
        QCOMPARE(a.drain(queue).count('x'), 3 - claimed);
    }

    void autoAckMovesTheCursorAndTakesNoLease()
    {
        a.push(queue, "p", "x y");
        const Popped popped = a.pop(queue, "autoAck=true&batch=1");
        QCOMPARE(popped.body["leaseId"], "");
        VERIFY_FIELDS(popped.messages()[0], {"transactionId", "x"}, {"leaseId", ""});
        QCOMPARE(b.pop(queue).ids(), "y");
    }

    void aLeaseHoldsThePartitionForItsGroupOnly()
    {
        a.push(queue, "p", "x y");
        QCOMPARE(a.pop(queue, "batch=1").ids(), "x");
        QCOMPARE(b.pop(queue).ids(), "");
        QCOMPARE(b.pop(queue, "autoAck=true").ids(), "");
        QCOMPARE(a.popPartition(queue, "p").ids(), "");
        QCOMPARE(b.pop(queue, "consumerGroup=g&subscriptionMode=all").ids(), "x y");
    }

    void busyPartitionsDoNotStarveOthers()
    {
        constexpr int partitions = 10;
        for (int i = 0; i < partitions; ++i)
            a.push(queue, QString::number(i), numberedIds("m", 100));

        QSet<QString> served;
        for (int i = 0; i < 5 * partitions; ++i) {
            const Popped popped = a.pop(queue, "batch=1");
            served << popped.body["partition"].text();
            a.ackAll(popped);
            a.push(queue, "0", uniqueName("hot"));
        }
        QCOMPARE(served.size(), partitions);
    }

    void aBusyQueueDoesNotStarveDiscovery()
    {
        for (const char *task : {"a", "b", "c"})
            a.push(queue + '.' + task, task, numberedIds("m", 100));
        QSet<QString> served;
        for (int i = 0; i < 30; ++i)
            served
                << a.discover("batch=1&autoAck=true&namespace=" + queue).body["partition"].text();
        QCOMPARE(served.size(), 3);
    }

    void competingConsumersGetEachMessageOnceAndInOrder()
    {
        constexpr int partitions = 6;
        constexpr int each = 60;
        for (int i = 0; i < partitions; ++i)
            a.push(queue, QString::number(i), numberedIds("m", each));

        QMutex mutex;
        QMap<QString, QStringList> seen;
        std::atomic<int> count = 0;
        const Stopwatch watch;
        inParallel(8, [&](int i) {
            while (count < partitions * each && watch.elapsed() < patience) {
                const Popped popped =
                    (i % 2 ? a : b).pop(queue, "batch=7&partitions=2&wait=true&timeout=50");
                for (const Json &message : popped.messages().elements()) {
                    const QMutexLocker lock(&mutex);
                    seen[message["partition"].text()] << message["transactionId"].text();
                    ++count;
                }
                if (!popped.isEmpty())
                    (i % 3 ? a : b).ackAll(popped);
            }
        });
        for (int i = 0; i < partitions; ++i)
            QCOMPARE(seen[QString::number(i)].join(' '), numberedIds("m", each));
    }

    void aReplyStopsNear16MiB_data()
    {
        QTest::addColumn<int>("partitions");
        QTest::newRow("in one partition") << 1;
        QTest::newRow("across partitions") << 8;
    }

    void aReplyStopsNear16MiB()
    {
        QFETCH(int, partitions);
        const QString payload(1 << 20, 'x');
        std::vector<Json> items;
        for (int i = 0; i < 24; ++i)
            items.push_back(pushItem(queue, QString::number(i % partitions), QString::number(i))
                                .with("payload", payload));
        a.push(items);

        const Popped first = a.pop(queue, "partitions=0");
        const int count = first.messages().size();
        QVERIFY2(count >= 12 && count <= 18, qPrintable(first.ids()));
        a.ackAll(first);
        QCOMPARE(a.pop(queue, "partitions=0").messages().size(), 24 - count);
    }

    void aMessageAboveTheReplyCapIsDeliveredAlone()
    {
        const QString payload(20 << 20, 'x');
        a.push(array(
            {pushItem(queue, "p", "big").with("payload", payload), pushItem(queue, "p", "next")}));
        const Popped popped = b.pop(queue, "autoAck=true");
        QCOMPARE(popped.ids(), "big");
        QVERIFY(popped.messages()[0]["data"] == payload);
        QCOMPARE(b.drain(queue), "next");
    }
};

LANEWAY_SUITE(PopTest)
#include "tst_pop.moc"
