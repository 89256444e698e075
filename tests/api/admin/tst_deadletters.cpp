#include "adminfixture.h"

using namespace laneway::test;

class DeadLettersTest : public AdminFixture
{
    Q_OBJECT

    [[nodiscard]] Json list(const QString &query) const
    {
        return b.getJson("dlq?queue=" + queue + "&" + query);
    }

private slots:
    void describesAnEntry()
    {
        a.configure(queue, object({{"retryLimit", 1}}));
        const Json pushed = a.push(queue, "p", "a b");
        consume("g", "p", 1);
        const QString error = QString("smtp") + QChar(0) + "down";
        for (int attempt = 0; attempt < 2; ++attempt)
            a.ack(a.pop(queue, fromStart("g")).ackItem("b", "failed").with("error", error));

        const Json entry = list("")["messages"][0];
        VERIFY_FIELDS(entry, {"transactionId", "b"}, {"queue", queue}, {"partition", "p"},
                      {"consumerGroup", "g"}, {"errorMessage", error}, {"retryCount", 1},
                      {"attempts", 2}, {"offset", 1}, {"messageId", pushed[1]["message_id"]},
                      {"data", object({{"id", "b"}})}, {"createdAt", entry["failedAt"]},
                      {"pushedAt", browse()["messages"][0]["createdAt"]});
        QVERIFY(isUuid(entry["id"]) && entry["worker"].isString() && entry["error"].isMissing());
    }

    void filtersAndPages()
    {
        a.push(queue, "p1", "a");
        deadLetter("g");
        deadLetter("h");
        database.sql("UPDATE laneway.dead_letters SET failed_at = failed_at - interval '5 s'");
        a.push(queue, "p2", "b");
        deadLetter("g");

        const Json all = list("")["messages"];
        QCOMPARE(all.each("consumerGroup"), "g h g");
        QCOMPARE(list("consumerGroup=g")["messages"].each("transactionId"), "b a");
        QCOMPARE(list("partition=p1")["messages"].each("consumerGroup"), "h g");
        QCOMPARE(list("from=" + all[0]["failedAt"].text())["total"], 1);
        QCOMPARE(list("to=" + all[1]["failedAt"].text())["total"], 2);
        VERIFY_FIELDS(list("partition=none"), {"total", 0}, {"messages", array()});
        VERIFY_FIELDS(list("limit=1&offset=1"), {"total", 3}, {"messages", array({all[1]})},
                      {"truncated", false}, {"pagination", object({{"limit", 1}, {"offset", 1}})});
        QCOMPARE(b.getJson("dlq")["messages"][0], all[0]);
    }

    void deletesEveryGroupsEntryButNoLiveMessage()
    {
        a.push(queue, "p", "a b");
        deadLetter("g");
        const QString dead = deadLetter("h");
        VERIFY_ERROR(b.remove(dead.chopped(1) + "b"), 404, "Message not found");
        VERIFY_FIELDS(b.remove(dead).json(), {"success", true}, {"transactionId", "a"});
        QCOMPARE(list("")["total"], 0);
        VERIFY_FIELDS(b.remove(dead).json(), {"success", false}, {"error", "Message not found"});
        QCOMPARE(browse()["total"], 2);
    }

    void retryReachesOnlyTheGroupsThatFailed()
    {
        a.push(queue, "p", "a");
        QCOMPARE(a.drain(queue, fromStart("fine")), "a");
        deadLetter("g");
        const QString dead = deadLetter("h");
        HttpConnection waiting = b.park("pop/queue/" + queue + "?timeout=60000&" + fromStart("g"));

        const Json reply = a.postJson(dead + "/retry", object());
        VERIFY_FIELDS(reply, {"success", true}, {"queue", queue}, {"partition", "p"},
                      {"dlqRowRemoved", true}, {"consumerGroups", array({"g", "h"})});
        const Json replayed = reply["replayedAs"];
        VERIFY_FIELDS(replayed, {"index", 0}, {"queueName", queue}, {"status", "queued"});
        const Popped popped = toPopped(waiting.receive());
        VERIFY_FIELDS(popped.messages()[0], {"id", replayed["message_id"]},
                      {"transactionId", replayed["transaction_id"]},
                      {"data", object({{"id", "a"}})});
        QCOMPARE(list("")["total"], 0);
        QCOMPARE(groupEntry("fine")["totalLag"], 0);
        QCOMPARE(groupEntry("h")["totalLag"], 1);
        VERIFY_ERROR(b.post(dead + "/retry", object()), 404, "Message not found");

        a.push(queue, "p", "b");
        QCOMPARE(b.drain(queue, fromStart("fine")), "b");
        QCOMPARE(b.drain(queue, fromStart("h")), popped.ids() + " b");
        QCOMPARE(b.drain(queue, fromStart("newcomer")), "a b");
    }

    void aRetryIsCompletedOnceItsOwnGroupsAre()
    {
        a.push(queue, "p", "a b");
        consume("slow", "p", 1);
        const QString id =
            a.postJson(deadLetter("g") + "/retry", object())["replayedAs"]["transaction_id"].text();
        QCOMPARE(groupEntry("slow")["totalLag"], 1);
        QCOMPARE(browse("status=pending")["messages"].each("transactionId"), id + " b");
        QCOMPARE(a.drain(queue, fromStart("g")), "b " + id);
        const Json completed = browse("status=completed")["messages"];
        QCOMPARE(completed.each("transactionId"), id + " a");
        VERIFY_FIELDS(completed[0], {"status", "completed"},
                      {"busStatus", object({{"consumedBy", 1}, {"totalGroups", 1}})});
    }

    void racingRetriesActOnce()
    {
        a.push(queue, "p", "with/slash");
        const QString path = deadLetter("g").replace("%2F", "/") + "/retry";
        std::vector<int> statuses(8);
        inParallel(8, [&](int i) {
            statuses[std::size_t(i)] = (i % 2 ? a : b).post(path, object()).status;
        });
        QCOMPARE(std::ranges::count(statuses, 200), 1);
        QCOMPARE(std::ranges::count(statuses, 404), 7);
        QCOMPARE(browse()["total"], 2);
    }
};

LANEWAY_SUITE(DeadLettersTest)
#include "tst_deadletters.moc"
