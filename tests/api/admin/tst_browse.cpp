#include "adminfixture.h"

#include <QRandomGenerator>

using namespace laneway::test;

class BrowseTest : public AdminFixture
{
    Q_OBJECT

    [[nodiscard]] QString ids(const QString &query) const
    {
        return browse(query)["messages"].each("transactionId");
    }

private slots:
    void listsNewestFirstWithNoDefaultWindow()
    {
        const Json pushed = a.push(queue, "p1", "a b");
        age(7200);
        a.push(queue, "p2", "c");
        const Json reply = browse();
        QCOMPARE(reply["messages"].each("transactionId"), "c b a");
        VERIFY_FIELDS(reply, {"total", 3}, {"truncated", false},
                      {"mode", object({{"type", "none"}})});
        VERIFY_FIELDS(reply["messages"][1], {"id", pushed[1]["message_id"]}, {"offset", 1},
                      {"queuePath", queue + "/p1"}, {"status", "pending"}, {"traceId", nullptr},
                      {"data", object({{"id", "b"}})}, {"payload", object({{"id", "b"}})});

        QCOMPARE(ids("partition=p1"), "b a");
        QCOMPARE(ids("ns=" + queue), "c b a");
        QCOMPARE(ids("namespace=other"), "");
        QCOMPARE(ids("task=other"), "");
        QCOMPARE(ids("from=" + reply["messages"][0]["createdAt"].text()), "c");
        const QString oldMinute = reply["messages"][1]["createdAt"].text().left(16) + ":00Z";
        QCOMPARE(ids("to=" + oldMinute), "b a");
        QCOMPARE(ids("from=2999-01-01&to=2000-01-01"), "");
        VERIFY_FIELDS(browse("limit=0"), {"total", 3}, {"messages", array()});
        VERIFY_FIELDS(browse("offset=9223372036854775807"), {"total", 3}, {"messages", array()});
        QCOMPARE(browse("limit=99999")["pagination"]["limit"], 10000);
    }

    void everyPageIsASliceOfTheWhole()
    {
        QRandomGenerator random(7);
        QStringList newestFirst;
        for (int push = 0; push < 60; ++push) {
            const QString batch = numberedIds(QString("m%1-").arg(push), random.bounded(1, 4));
            // Most pushes go to one partition, so that a page must reach deep into it.
            a.push(queue, QString::number(qMax(random.bounded(-12, 6), 0)), batch);
            for (const QString &id : batch.split(' '))
                newestFirst.prepend(id);
        }
        for (int page = 0; page < 60; ++page) {
            const int limit = random.bounded(1, 25);
            const int offset = random.bounded(page % 2 ? 5 : int(newestFirst.size()));
            const Json reply = browse(QString("limit=%1&offset=%2").arg(limit).arg(offset));
            QCOMPARE(reply["messages"].each("transactionId"),
                     newestFirst.mid(offset, limit).join(' '));
            QCOMPARE(reply["total"].integer(), newestFirst.size());
        }
    }

    void derivesAndFiltersByStatus()
    {
        a.push(queue, "p", "a b c d e");
        consume("g", "p", 1);
        deadLetter("g");
        consume("g", "p", 1);
        QCOMPARE(browse()["messages"].each("status"),
                 "pending pending completed dead_letter completed");
        QCOMPARE(ids("status=completed"), "c a");
        QCOMPARE(ids("status=completed&offset=1"), "a");
        QCOMPARE(ids("status=dead_letter"), "b");
        QCOMPARE(ids("status=pending"), "e d");
        QCOMPARE(ids("status=processing"), "");
        QCOMPARE(ids("status=odd"), "");
        VERIFY_FIELDS(browse()["mode"], {"type", "bus"}, {"busGroupsCount", 1});

        QCOMPARE(a.pop(queue, "batch=1").ids(), "a");
        QCOMPARE(ids("status=pending"), "");
        const Json processing = browse("status=processing&limit=1");
        VERIFY_FIELDS(processing, {"total", 2}, {"mode", object({{"type", "hybrid"}})});
        VERIFY_FIELDS(processing["messages"][0], {"status", "processing"},
                      {"busStatus", object({{"consumedBy", 0}, {"totalGroups", 1}})});
        QVERIFY(isTime(processing["messages"][0]["leaseExpiresAt"], 3));
    }

    void describesOneMessage()
    {
        const Json pushed = a.push(queue, "p", "a b/c");
        const QString dead = deadLetter("g", "smtp down");
        const QString partitionId = a.pop(queue, fromStart("g")).partitionId();
        VERIFY_FIELDS(b.getJson(dead), {"status", "dead_letter"}, {"errorMessage", "smtp down"});

        const Json message = b.getJson("messages/" + partitionId + "/b/c");
        VERIFY_FIELDS(message, {"id", pushed[1]["message_id"]}, {"transactionId", "b/c"},
                      {"offset", 1}, {"partitionId", partitionId}, {"queuePath", queue + "/p"},
                      {"namespace", queue}, {"status", "processing"}, {"errorMessage", nullptr},
                      {"retryCount", 0}, {"payload", object({{"id", "b/c"}})},
                      {"queueConfig", object({{"leaseTime", 60}})});
        VERIFY_FIELDS(message["consumerGroups"][0], {"name", "g"}, {"consumed", false});
        QVERIFY(isTime(message["consumerGroups"][0]["leaseExpiresAt"], 3));
        VERIFY_ERROR(b.get(address(partitionId, "z")), 404, "Message not found");
        VERIFY_ERROR(b.get(address(unknownUuid, "a")), 404, "Message not found");
    }

    void hidesMessagesThatRetentionTookFromASegment()
    {
        a.configure(queue, object({{"retentionEnabled", true}, {"completedRetentionSeconds", 1}}));
        a.push(queue, "p", "a b c");
        const QString dead = deadLetter("g");
        QVERIFY(eventually([this] { return browse()["total"] == 2; }));
        QCOMPARE(ids(""), "c b");
        VERIFY_STATUS(b.get(dead), 404);
        VERIFY_FIELDS(detail()["totals"], {"total", 2}, {"deadLetter", 1}, {"completed", 0});
        QCOMPARE(b.deadLetters(queue)[0]["data"], object({{"id", "a"}}));
    }

    void returnsPayloadsExactly()
    {
        const QByteArray payload = R"({"z": 1.50, "a":[12345678901234567890123,"\u0000"]})";
        VERIFY_STATUS(a.call("POST", "push",
                             R"({"items":[{"queue":")" + queue.toUtf8() + R"(","payload":)"
                                 + payload + "}]}"),
                      201);
        const QString dead = deadLetter("g");
        for (const QString &path :
             QStringList{dead, "messages?queue=" + queue, "dlq?queue=" + queue})
            QVERIFY2(b.get(path).body.contains("\"data\":" + payload), qUtf8Printable(path));
    }

    void endsAPageThatGrowsTooLarge()
    {
        for (const char *id : {"a", "b", "c", "d"}) {
            a.push(array({pushItem(queue, "p", id).with("payload", QString(3 << 20, 'x'))}));
            deadLetter("g");
        }
        for (const QString &path : QStringList{"messages?queue=" + queue, "dlq?queue=" + queue}) {
            const Json page = b.getJson(path);
            QCOMPARE(page["messages"].each("transactionId"), "d c b");
            VERIFY_FIELDS(page, {"total", 4}, {"truncated", true});
            VERIFY_CONTAINS(page["note"], "offset 3");
            const Json rest = b.getJson(path + "&offset=3");
            QCOMPARE(rest["messages"].each("transactionId"), "a");
            QCOMPARE(rest["truncated"], false);
        }
    }
};

LANEWAY_SUITE(BrowseTest)
#include "tst_browse.moc"
