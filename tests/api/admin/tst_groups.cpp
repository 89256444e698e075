#include "adminfixture.h"

using namespace laneway::test;

class GroupsTest : public AdminFixture
{
    Q_OBJECT

    [[nodiscard]] QString seekPath(const QString &group, const QString &partition = {}) const
    {
        return "consumer-groups/" + group + "/queues/" + queue
               + (partition.isEmpty() ? QString() : "/partitions/" + partition) + "/seek";
    }

    const Json toStart = object({{"timestamp", "1970-01-01T00:00:00Z"}});
    const Json toEnd = object({{"toEnd", true}});

private slots:
    void countsCursorsThatASubscriptionOnlyImplies()
    {
        a.push(queue, "p1", "a b");
        const Popped popped = a.pop(queue, fromStart(queue));
        a.push(queue, "p2", "c");
        VERIFY_FIELDS(groupEntry(queue), {"topics", array({queue})}, {"members", 2},
                      {"partitionsWithLag", 2}, {"totalLag", 3}, {"state", "Dead"},
                      {"subscriptionMode", "all"});
        const Json partitions = b.getJson("consumer-groups/" + queue)[queue]["partitions"];
        VERIFY_FIELDS(partitions[0], {"partition", "p1"}, {"workerId", popped.leaseId()},
                      {"leaseActive", true}, {"offsetLag", 2});
        VERIFY_FIELDS(partitions[1], {"partition", "p2"}, {"workerId", nullptr},
                      {"leaseActive", false}, {"offsetLag", 1});

        a.ackAll(popped);
        VERIFY_FIELDS(groupEntry(queue), {"partitionsWithLag", 1}, {"totalLag", 1},
                      {"state", "Stable"});
        QCOMPARE(b.getJson("consumer-groups/" + queue)[queue]["partitions"][0]["totalConsumed"], 2);
        QCOMPARE(b.getJson("consumer-groups/nobody"), object());
    }

    void listsLaggingCursorsWorstFirst()
    {
        a.push(queue, "worse", "a b c");
        age(1800);
        a.push(queue, "bad", "d e");
        age(5400);
        consume("g", "worse", 1);
        consume("g", "bad", 1);
        QCOMPARE(groupEntry("g")["state"], "Lagging");
        const Json lagging = b.getJson("consumer-groups/lagging");
        QCOMPARE(lagging.each("partition_name"), "worse bad");
        VERIFY_FIELDS(lagging[1], {"consumer_group", "g"}, {"queue_name", queue}, {"offset_lag", 1},
                      {"worker_id", nullptr});
        QVERIFY(qAbs(lagging[1]["lag_hours"].number() - 1.5) < 0.02);
        QCOMPARE(b.getJson("consumer-groups/lagging?minLagSeconds=7000").each("partition_name"),
                 "worse");
    }

    void seeksToATimeOrToTheEnd()
    {
        a.push(queue, "p", "a b");
        age(10);
        a.push(queue, "p", "c d");
        QCOMPARE(a.drain(queue, fromStart("g")), "a b c d");
        const Json time = browse()["messages"][0]["createdAt"];
        const Json reply = a.postJson(seekPath("g"), object({{"timestamp", time}}));
        VERIFY_FIELDS(reply, {"success", true}, {"seekToEnd", false}, {"targetTimestamp", time},
                      {"partitionsUpdated", 1});
        QVERIFY(reply["warning"].isMissing());
        QCOMPARE(a.drain(queue, fromStart("g")), "c d");

        a.push(queue, "p", "e");
        VERIFY_FIELDS(a.postJson(seekPath("g"), toStart.with("toEnd", true)), {"seekToEnd", true},
                      {"targetTimestamp", nullptr});
        a.push(queue, "p", "f");
        a.postJson(seekPath("g"), object({{"timestamp", "2999-01-01"}}));
        a.push(queue, "p", "g");
        QCOMPARE(a.drain(queue, fromStart("g")), "g");
    }

    void seeksOnePartition()
    {
        a.push(queue, "p1", "a");
        a.push(queue, "p2", "b");
        a.drain(queue, fromStart("g"));
        VERIFY_FIELDS(a.postJson(seekPath("g", "p2"), toStart), {"partitionName", "p2"},
                      {"updated", true});
        QCOMPARE(a.drain(queue, fromStart("g")), "b");
        a.push(queue, "p1", "c");
        a.push(queue, "p2", "d");
        VERIFY_FIELDS(a.call("POST", seekPath("g", "p1")).json(), {"seekToEnd", true});
        QCOMPARE(a.drain(queue, fromStart("g")), "d");
    }

    void seekWakesAPopOnAnotherBroker_data()
    {
        QTest::addColumn<QString>("partition");
        QTest::newRow("queue route") << "";
        QTest::newRow("partition route") << "p";
    }

    void seekWakesAPopOnAnotherBroker()
    {
        QFETCH(QString, partition);
        a.push(queue, "p", "a b");
        QCOMPARE(b.drain(queue, fromStart("g")), "a b");
        HttpConnection waiting = b.park("pop/queue/" + queue + "?timeout=60000&" + fromStart("g"));
        a.postJson(seekPath("g", partition), toStart);
        QCOMPARE(toPopped(waiting.receive()).ids(), "a b");
    }

    void seekReleasesTheLeaseAndFencesItsAcks()
    {
        a.push(queue, "p", "a b");
        const Popped popped = a.pop(queue, fromStart("g"));
        b.postJson(seekPath("g"), toStart);
        QCOMPARE(a.ack(popped.ackItem("b"))["success"], false);
        QCOMPARE(a.ack(popped.ackItem("b").without("leaseId"))["success"], false);
        QCOMPARE(b.pop(queue, fromStart("g")).ids(), "a b");
    }

    void seekRestoresTheRetries()
    {
        a.configure(queue, object({{"retryLimit", 1}}));
        a.push(queue, "p", "a");
        for (int round = 0; round < 3; ++round) {
            a.ack(a.pop(queue, fromStart("g")).ackItem("a", "failed"));
            a.postJson(seekPath("g"), toStart);
        }
        QCOMPARE(a.deadLetters(queue).size(), 0);
    }

    void seekWarnsOfANewGroupAndMakesNoneOnA404()
    {
        VERIFY_ERROR(a.post(seekPath("g"), toEnd), 404, "Queue not found or has no partitions");
        a.configure(queue, object());
        VERIFY_FIELDS(a.post(seekPath("g"), toEnd).json(), {"success", false},
                      {"partitionsUpdated", 0});
        a.push(queue, "p", "a");
        VERIFY_ERROR(a.post(seekPath("g", "other"), toEnd), 404, "Partition not found");
        VERIFY_CONTAINS(a.postJson(seekPath("g"), toStart)["warning"], "created the group");
        VERIFY_FIELDS(groupEntry("g"), {"totalLag", 1}, {"subscriptionMode", nullptr});
        QCOMPARE(b.drain(queue, "consumerGroup=g&subscriptionMode=new"), "a");
    }

    void aNewSubscriptionTimeMovesNoCursor()
    {
        const QString path = "consumer-groups/" + queue + "/subscription";
        const Json future = object({{"subscriptionTimestamp", "2999-01-01T00:00:00Z"}});
        VERIFY_FIELDS(a.postJson(path, future), {"success", true}, {"rowsUpdated", 0});
        a.push(queue, "p1", "a");
        a.drain(queue, fromStart(queue));
        a.push(queue, "implied", "b");

        const Json reply = a.postJson(path, future);
        VERIFY_FIELDS(reply, {"rowsUpdated", 1}, {"newTimestamp", "2999-01-01T00:00:00Z"});
        VERIFY_CONTAINS(reply["note"], "No cursor moved");
        QCOMPARE(groupEntry(queue)["subscriptionTimestamp"], "2999-01-01T00:00:00.000Z");
        a.push(queue, "later", "c");
        QCOMPARE(a.drain(queue, fromStart(queue)), "b");
    }

    void aDeletedGroupSubscribesAfresh()
    {
        a.push(queue, "p", "a");
        QCOMPARE(a.drain(queue, "consumerGroup=" + queue + "&subscriptionMode=new"), "");
        a.push(queue, "p", "b");
        deadLetter(queue);
        VERIFY_FIELDS(b.remove("consumer-groups/" + queue).json(), {"success", true},
                      {"deletedPartitions", 1}, {"metadataDeleted", true});
        QVERIFY(groupEntry(queue).isMissing());
        QCOMPARE(a.deadLetters(queue).size(), 1);
        QCOMPARE(b.drain(queue, fromStart(queue)), "a b");
        QCOMPARE(b.remove("consumer-groups/nobody").json()["deletedPartitions"], 0);
    }

    void aKeptSubscriptionRestartsFromItsTimeOnOneQueue()
    {
        const QString other = uniqueName();
        a.push(other, "p", "x");
        a.drain(other, fromStart("g"));
        a.push(queue, "p", "a");
        a.drain(queue, "consumerGroup=g&subscriptionMode=new");
        a.push(queue, "p", "b");
        const Popped leased = a.pop(queue, fromStart("g"));
        VERIFY_FIELDS(a.remove("consumer-groups/g/queues/" + queue + "?deleteMetadata=no").json(),
                      {"queueName", queue}, {"deletedPartitions", 1}, {"metadataDeleted", false});
        QCOMPARE(a.ack(leased.ackItem("b"))["success"], false);
        QCOMPARE(a.drain(queue, fromStart("g")), "b");
        QCOMPARE(a.drain(other, fromStart("g")), "");
    }

    void deletingAGroupForgetsWhenItFirstAsked()
    {
        const QString query = "consumerGroup=g&subscriptionMode=new&namespace=" + queue;
        QVERIFY(a.discover(query).isEmpty());
        a.push(queue, "p", "a");
        VERIFY_STATUS(a.remove("consumer-groups/g/queues/" + queue), 200);
        QVERIFY(b.discover(query).isEmpty());
    }
};

LANEWAY_SUITE(GroupsTest)
#include "tst_groups.moc"
