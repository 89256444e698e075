#include "support/cellfixture.h"

#include <random>

using namespace laneway::test;

class MessagesTest : public CellFixture
{
    Q_OBJECT

    Response get(const QString &route, const QString &query) const
    {
        return a.get("ops/" + route + "?queue=" + queue + "&" + query);
    }

    /// The transaction ids of every page of a scan.
    QString scan(const QString &query) const
    {
        QStringList ids;
        Json page;
        do {
            page = a.getJson("ops/messages?queue=" + queue + "&" + query
                             + "&after=" + page["next"].text());
            ids += page["items"].each("transactionId").split(' ', Qt::SkipEmptyParts);
        } while (page["next"].isString());
        if (page["scan"]["complete"] != true || page["scan"]["scanned"] != page["scan"]["of"])
            fail("The last page does not account for all: " + page["scan"].dump());
        return ids.join(' ');
    }

    void pushRaw(const QString &id, const QByteArray &payload, const QByteArray &more = {}) const
    {
        VERIFY_STATUS(a.call("POST", "push",
                             R"({"items":[{"partition":"p","queue":")" + queue.toUtf8()
                                 + R"(","transactionId":")" + id.toUtf8() + R"(","payload":)"
                                 + payload + more + "}]}"),
                      201);
    }

    QString databaseTime() const
    {
        return encoded(database.sql("SELECT laneway.timer_time(clock_timestamp())"));
    }

private slots:
    void pagesThroughRandomPushesInOrderOfTime()
    {
        std::mt19937 random(qEnvironmentVariableIntValue("LANEWAY_TEST_SEED"));
        QStringList pushed;
        QStringList times;
        QList<qsizetype> pushedBy;
        for (int push = 0; push < 40; ++push) {
            times += databaseTime();
            pushedBy += pushed.size();
            const QString ids = numberedIds(QString("m%1-").arg(push), 1 + int(random() % 6));
            a.push(queue, "p" + QString::number(random() % 12), ids);
            pushed += ids.split(' ');
        }
        for (const int limit : {1, 4, 7, 500}) {
            const auto first = qsizetype(random() % 15);
            const auto last = qsizetype(25 + random() % 15);
            QStringList within = pushed.mid(pushedBy[first], pushedBy[last] - pushedBy[first]);
            const QString query =
                QString("limit=%1&from=").arg(limit) + times[first] + "&to=" + times[last];
            QCOMPARE(scan(query + "&order=asc"), within.join(' '));
            std::ranges::reverse(within);
            QCOMPARE(scan(query), within.join(' '));
        }
        QCOMPARE(scan("order=asc&limit=9"), pushed.join(' '));
    }

    void pagesThroughPartitionsWrittenAtOneTime()
    {
        for (const char *partition : {"x", "y", "z"})
            a.push(queue, partition, numberedIds(partition, 3));
        const QString partitions = "SELECT p.id FROM laneway.partitions p JOIN laneway.queues q "
                                   "ON q.id = p.queue_id WHERE q.name = $1";
        database.sql("UPDATE laneway.segments SET created_at = '2020-01-01' "
                     "WHERE partition_id IN ("
                         + partitions + ")",
                     {queue});
        database.sql("UPDATE laneway.partitions SET oldest_at = '2020-01-01', "
                     "newest_at = '2020-01-01' WHERE id IN ("
                         + partitions + ")",
                     {queue});
        QCOMPARE(scan("limit=2&order=asc"), "x0 x1 x2 y0 y1 y2 z0 z1 z2");
        QCOMPARE(scan("limit=2"), "z2 z1 z0 y2 y1 y0 x2 x1 x0");
    }

    void startsAtAnOffsetAndIgnoresLaterPushes()
    {
        a.push(queue, "p", "a b c");
        a.push(queue, "other", "x");
        a.push(queue, "p", "d e");
        QCOMPARE(scan("partition=p&limit=2"), "e d c b a");
        QCOMPARE(scan("partition=p&offset=2"), "c d e");
        QCOMPARE(scan("partition=p&offset=3&order=desc&limit=1"), "d c b a");
        QCOMPARE(scan("partition=p&offset=99"), "");

        const Json first = get("messages", "partition=p&order=asc&limit=3").json();
        a.push(queue, "p", "late");
        const Json rest =
            get("messages", "partition=p&order=asc&limit=2&after=" + first["next"].text()).json();
        QCOMPARE(rest["items"].each("transactionId"), "d e");
        QVERIFY(rest["next"].isNull());
    }

    void goesOnPastManyPartitionsThatHoldNothingWanted()
    {
        std::vector<Json> items;
        for (int partition = 0; partition < 5100; ++partition)
            items.push_back(pushItem(queue, "p" + QString::number(partition), "old"));
        a.push(items);
        const QString since = databaseTime();
        a.push(queue, "z", "new");
        QCOMPARE(scan("q=id&from=" + since), "new");
        QCOMPARE(scan("q=new"), "new");
    }

    void searchesContent_data()
    {
        QTest::addColumn<QString>("query");
        QTest::addColumn<QString>("found");
        QTest::newRow("text in any case") << "q=rOSSI"
                                          << "plain";
        QTest::newRow("text however it is escaped") << "q=" + encoded("Zoë") << "plain escaped";
        QTest::newRow("text with a quote") << "q=" + encoded("5\" nail") << "escaped";
        QTest::newRow("text in a header") << "q=acme"
                                          << "labelled";
        QTest::newRow("text in the id") << "q=labell"
                                        << "labelled";
        QTest::newRow("a whole number") << "field=order.id&value=4471"
                                        << "plain";
        QTest::newRow("a large number") << "field=n&value=9007199254740993"
                                        << "escaped";
        QTest::newRow("not its neighbour") << "field=n&value=9007199254740992"
                                           << "";
        QTest::newRow("an escaped string") << "field=name&value=" + encoded("Zoë") << "escaped";
        QTest::newRow("any element") << "field=lines.sku&value=B"
                                     << "plain";
        QTest::newRow("one element") << "field=lines.0.sku&value=B"
                                     << "";
        QTest::newRow("inside data") << "field=data.value.x&value=true"
                                     << "labelled";
        QTest::newRow("a header") << "field=headers.a.b&value=ACME"
                                  << "labelled";
        QTest::newRow("any value") << "field=order.id"
                                   << "plain escaped";
        QTest::newRow("text and field") << "field=order.id&q=nail"
                                        << "escaped";
    }

    void searchesContent()
    {
        QFETCH(QString, query);
        pushRaw("plain",
                R"({"order":{"id":4471},"name":"Zoë Rossi","lines":[{"sku":"A"},{"sku":"B"}]})");
        pushRaw("escaped", "{\"order\":{\"id\":44710},\"name\":\"Zo\\u00EB\","
                           "\"what\":\"5\\\" nail\",\"n\":9007199254740993}");
        pushRaw("labelled", R"({"data":{"value":{"x":true}}})", R"(,"headers":{"a.b":"ACME"})");
        QTEST(scan("order=asc&limit=1&" + query), "found");
    }

    void showsAMessageWithItsBytes()
    {
        const QByteArray payload =
            "[1.10, 9007199254740993,\"" + QString(300, u'é').toUtf8() + "\"]";
        pushRaw("a", payload, R"(,"headers":{"k":"v"},"ttlSeconds":600,"traceId":"t")");
        const Json message = get("message", "partition=p&offset=0").json();
        VERIFY_FIELDS(message, {"payload", QString(payload)}, {"payloadBytes", int(payload.size())},
                      {"preview", QString(payload).left(200)}, {"audience", nullptr});
        VERIFY_FIELDS(message["envelope"], {"headers", object({{"k", "v"}})}, {"traceId", "t"});
        QVERIFY(secondsUntil(message["envelope"]["expiresAt"]) > 500);
        VERIFY_ERROR(get("message", "partition=p&offset=1"), 404, "No message has been pushed");
    }

    void tellsWhatEachGroupMadeOfAMessage()
    {
        a.push(queue, "p", "a b");
        const QString all = "subscriptionMode=all&consumerGroup=";
        a.drain(queue, all + "done");
        a.pop(queue, all + "busy&batch=1");
        a.ack(a.pop(queue, all + "failed").ackItem("a", "dlq"));
        a.pop(queue, "consumerGroup=late");
        a.postJson("consumer-groups/picky/queues/" + queue + "/settings",
                   object({{"filter", object({{"headers", object({{"k", "v"}})}})}}));
        a.pop(queue, all + "picky");

        const Json groups = get("message", "partition=p&offset=0").json()["groups"];
        QCOMPARE(groups.each("group"), "busy done failed late picky");
        QCOMPARE(groups.each("state"), "leased consumed deadLettered passed passed");
        QCOMPARE(get("message", "partition=p&offset=1").json()["groups"].each("state"),
                 "waiting consumed waiting passed passed");
    }

    void tailsWithoutALease()
    {
        a.push(queue, "p", "before");
        Json tail = get("tail", "").json();
        const Json unborn = get("tail", "partition=q").json();
        QCOMPARE(tail["items"].size(), 0);
        b.push(queue, "p", "a b");
        b.push(queue, "q", "c");
        tail = get("tail", "after=" + tail["next"].text()).json();
        QCOMPARE(tail["items"].each("transactionId"), "a b c");
        QCOMPARE(tail["skipped"], 0);
        QCOMPARE(get("tail", "partition=q&after=" + unborn["next"].text())
                     .json()["items"]
                     .each("transactionId"),
                 "c");

        b.push(queue, "p", "d e f g h");
        tail = get("tail", "limit=2&after=" + tail["next"].text()).json();
        QCOMPARE(tail["items"].each("transactionId"), "g h");
        QCOMPARE(tail["skipped"], 3);
        QCOMPARE(a.pop(queue, "batch=99").ids().left(10), "before a b");
    }

    void tailMissesNothingOfASlowCommit()
    {
        a.push(queue, "slow", "before");
        const QString start = get("tail", "").json()["next"].text();
        // Holds the commit after it has given its message a time.
        database.sql("CREATE FUNCTION laneway.stall() RETURNS trigger LANGUAGE plpgsql AS "
                     "'BEGIN PERFORM pg_advisory_xact_lock_shared(7); RETURN NEW; END'");
        database.sql("CREATE TRIGGER stall AFTER INSERT ON laneway.segments "
                     "FOR EACH ROW EXECUTE FUNCTION laneway.stall()");
        SqlSession holder(database.connectionString());
        holder.run("SELECT pg_advisory_lock(7)");
        HttpConnection push =
            b.begin("POST", "push", object({{"items", pushItems(queue, "slow", "a")}}).dump());
        QVERIFY(eventually([&] {
            return holder.run("SELECT count(*) FROM pg_locks WHERE objid = 7 AND NOT granted")
                   == "1";
        }));
        const Json during = get("tail", "after=" + start).json();
        holder.run("SELECT pg_advisory_unlock(7)");
        VERIFY_STATUS(push.receive(), 201);
        database.sql("DROP FUNCTION laneway.stall CASCADE");

        QCOMPARE(during["items"].size(), 0);
        QCOMPARE(
            get("tail", "after=" + during["next"].text()).json()["items"].each("transactionId"),
            "a");
    }

    void refusesBadInput()
    {
        VERIFY_ERROR(get("messages", ""), 404, "There is no queue");
        VERIFY_ERROR(get("tail", ""), 404, "There is no queue");
        a.push(queue, "p", "a");
        VERIFY_ERROR(get("messages", "partition=q"), 404, "no partition q");
        VERIFY_ERROR(get("messages", "offset=1"), 400, "offset needs a partition");
        VERIFY_ERROR(get("messages", "value=1"), 400, "value needs a field");
        VERIFY_ERROR(get("messages", "from=soon"), 400, "from must be a time");
        VERIFY_ERROR(get("messages", "from=2021-01-02&to=2021-01-01"), 400, "is earlier than from");
        for (const char *after : {"x", "1.2.", "0.0.0.0.0.0.0.00", "0.0.1.0.-1.0.0.70"}) {
            VERIFY_ERROR(get("messages", QString("after=") + after), 400, "after must be");
            VERIFY_ERROR(get("tail", QString("after=") + after), 400, "after must be");
        }
    }
};

LANEWAY_SUITE(MessagesTest)
#include "tst_messages.moc"
