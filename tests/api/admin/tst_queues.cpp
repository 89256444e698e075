#include "adminfixture.h"

using namespace laneway::test;

class QueuesTest : public AdminFixture
{
    Q_OBJECT

private slots:
    void countsMessagesInTheDetailAndTheList()
    {
        a.push(queue, "p2", "x");
        a.push(queue, "p1", "a b");
        a.push(queue, "p1", "c d e");
        consume("g", "p1", 2);
        const Popped leased = a.popPartition(queue, "p1", fromStart("g", 1));

        const Json reply = detail();
        QCOMPARE(reply["partitions"].each("name"), "p1 p2");
        const Json first = reply["partitions"][0];
        // The broker made the pop's UUID, and the database this one.
        QCOMPARE(first["id"], Json(leased.partitionId()));
        VERIFY_FIELDS(first["stats"], {"total", 5}, {"pending", 3}, {"processing", 1},
                      {"waiting", 2}, {"completed", 2}, {"failed", nullptr}, {"deadLetter", 0});
        QVERIFY(isTime(first["oldestMessage"], 3));
        QCOMPARE(first["oldestMessage"], first["newestMessage"]);
        VERIFY_FIELDS(reply["totals"], {"total", 6}, {"pending", 4}, {"processing", 1});
        VERIFY_FIELDS(reply["segments"], {"segments", 3}, {"messages", 6});
        QVERIFY(reply["retainedBytes"].integer() > 0);

        const Json listed = b.getJson("resources/queues")["queues"][0];
        VERIFY_FIELDS(listed, {"name", queue}, {"id", reply["id"]}, {"partitions", 2},
                      {"leaseTime", 60});
        VERIFY_FIELDS(listed["messages"], {"total", 6}, {"pending", 3}, {"processing", 1},
                      {"waiting", 3});

        const Json paged = b.getJson("resources/queues/" + queue + "?limit=1&offset=1");
        QCOMPARE(paged["partitions"].each("name"), "p2");
        VERIFY_FIELDS(paged, {"partitionCount", 2}, {"totals", reply["totals"]});
    }

    void pendingFollowsTheSlowestNamedGroup()
    {
        a.push(queue, "p", "a b c d");
        consume(queueModeGroup, "p", 1);
        VERIFY_FIELDS(detail()["totals"], {"pending", 3}, {"queueModePending", 3});
        consume("fast", "p", 4);
        VERIFY_FIELDS(detail()["totals"], {"pending", 0}, {"queueModePending", 3});
        QVERIFY(detail()["partitions"][0]["oldestMessage"].isNull());
        consume("slow", "p", 2);
        VERIFY_FIELDS(detail()["totals"], {"pending", 2}, {"completed", 2});
    }

    void givesTheDepthOfAGroup()
    {
        a.push(queue, "p1", "a b");
        a.push(queue, "p2", "c d e");
        consume("g", "p1", 2);
        const QString depth = "resources/queues/" + queue + "/depth";
        VERIFY_FIELDS(b.getJson(depth), {"queue", queue}, {"group", nullptr}, {"pending", 3});
        const Json own = b.getJson(depth + "?group=g");
        VERIFY_FIELDS(own, {"group", "g"}, {"pending", 3}, {"partitionsPending", 1},
                      {"conflation", false}, {"effectivePending", 3});
        VERIFY_FIELDS(own["partitions"][0], {"partition", "p1"}, {"pending", 0});
        VERIFY_FIELDS(b.getJson(depth + "?group=other"), {"pending", 5}, {"partitionsPending", 2});
    }

    void tellsAnEmptyQueueFromAnUnknownOne()
    {
        VERIFY_ERROR(a.get("resources/queues/" + queue), 404, "Queue not found");
        VERIFY_ERROR(a.get("resources/queues/" + queue + "/depth"), 404, "Queue not found");
        a.configure(queue, object());
        VERIFY_FIELDS(detail(), {"name", queue}, {"partitions", array()}, {"retainedBytes", 0});
        VERIFY_FIELDS(detail()["totals"], {"total", 0}, {"pending", 0});
    }

    void filtersPagesAndSumsByLabel()
    {
        const QString task = uniqueName("t");
        a.push(queue + "." + task, "p", "a");
        a.push(queue + ".two", "p", "b c");
        a.push(queue + ".two", "q", "d");
        a.push(queue + "x." + task, "p", "e");

        const QString list = "resources/queues?namespace=" + queue;
        QCOMPARE(b.getJson(list)["queues"].each("task"), "two " + task);
        QCOMPARE(b.getJson(list + "&task=two")["queues"].each("name"), queue + ".two");
        const Json page = b.getJson(list + "&limit=1&offset=1");
        QCOMPARE(page["queues"].each("task"), task);
        QCOMPARE(page["total"], 2);

        VERIFY_FIELDS(b.getJson("resources/namespaces")["namespaces"].find("namespace", queue),
                      {"queues", 2}, {"partitions", 3},
                      {"messages", object({{"total", 4}, {"pending", 4}})});
        const Json tasks = b.getJson("resources/tasks")["tasks"];
        VERIFY_FIELDS(tasks.find("task", task), {"queues", 2}, {"namespaceCount", 2});
        QVERIFY(tasks.find("task", "").isMissing());
    }

    void overviewCoversEveryQueue()
    {
        const Json before = b.getJson("resources/overview");
        a.push(queue, "p", numberedIds("m", 50));
        consume("g", "p", 10);
        age(5000);
        const Json after = b.getJson("resources/overview");
        const auto growth = [&](const char *counter) {
            return after["messages"][counter].integer() - before["messages"][counter].integer();
        };
        QCOMPARE(after["queues"].integer(), before["queues"].integer() + 1);
        QCOMPARE(growth("total"), 50);
        QCOMPARE(growth("pending"), 40);
        QCOMPARE(growth("completed"), 10);
        QCOMPARE(after["lag"]["offset"]["max"], 40);
        QVERIFY(after["lag"]["time"]["max"].integer() >= 5000);
    }

    void overviewAveragesFiveMinutesOfTraffic()
    {
        const QString tenant = unknownUuid;
        database.sql("INSERT INTO laneway.traffic "
                     "(tenant, queue_id, group_id, step_s, bucket, pushed, consumed) "
                     "VALUES ($1, 0, 0, 1, now() - interval '1 min', 600, 150), "
                     "($1, 0, 0, 1, now() - interval '6 min', 9000, 9000)",
                     {tenant});
        const Json overview =
            Json::parse(database.sql("SELECT laneway.overview($1)", {tenant}).toUtf8());
        VERIFY_FIELDS(overview["throughput"], {"ingestedPerSecond", 2},
                      {"processedPerSecond", 0.5});
    }

    void deletingAQueueLeavesNothingForItsSuccessor()
    {
        a.push(queue, "p", "a b");
        const QString dead = deadLetter("g");
        VERIFY_FIELDS(b.remove("resources/queues/" + queue).json(), {"deleted", true},
                      {"existed", true}, {"queue", queue});
        VERIFY_STATUS(a.get("resources/queues/" + queue), 404);
        VERIFY_STATUS(a.get(dead), 404);
        VERIFY_STATUS(a.post(dead + "/retry", object()), 404);
        QVERIFY(groupEntry("g").isMissing());
        const Response again = b.remove("resources/queues/" + queue);
        QCOMPARE(again.status, 200);
        VERIFY_FIELDS(again.json(), {"deleted", false}, {"existed", false});

        QCOMPARE(a.push(queue, "p", "a").each("status"), "queued");
        QCOMPARE(a.drain(queue, fromStart("g")), "a");
        QCOMPARE(a.deadLetters(queue).size(), 0);
    }
};

LANEWAY_SUITE(QueuesTest)
#include "tst_queues.moc"
