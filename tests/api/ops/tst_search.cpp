#include "support/cellfixture.h"

using namespace laneway::test;

class SearchTest : public CellFixture
{
    Q_OBJECT

    /// All that a search finds by the time it is complete.
    Json search(const QString &text) const
    {
        std::vector<Json> found;
        Json reply;
        do {
            reply = a.getJson("ops/search?q=" + encoded(text) + "&after=" + reply["next"].text());
            std::ranges::copy(reply["items"].elements(), std::back_inserter(found));
            if (reply["scan"]["complete"] != reply["next"].isNull())
                fail("`complete` and `next` disagree: " + reply.dump());
        } while (reply["next"].isString());
        return found;
    }

    /// The items of every page, one at a time.
    Json pages(const QString &path) const
    {
        std::vector<Json> items;
        Json page;
        do {
            page = a.getJson("ops/" + path + "&limit=1&after=" + page["next"].text());
            std::ranges::copy(page["items"].elements(), std::back_inserter(items));
        } while (page["next"].isString());
        if (page["total"] != int(items.size()))
            fail("The total is not the number of items: " + page.dump());
        return items;
    }

private slots:
    /// It comes first, while no segment has been stored.
    void findsNothingInANewCell()
    {
        QCOMPARE(search("anything").size(), 0);
        QCOMPARE(search("00000000-0000-7000-8000-000000000000").size(), 0);
    }

    void findsNames()
    {
        a.push("Invoices", "order-4471", "a");
        a.push("shipping", "order-4471", "a");
        a.push("shipping", "4471/é &", "a");
        a.pop("shipping", "consumerGroup=invoicer");

        const Json named = search(" invoice ");
        QCOMPARE(named.each("kind"), "queue group");
        QCOMPARE(named.each("place"), "/queue?queue=Invoices /group?queue=shipping&group=invoicer");
        QCOMPARE(search("order-4471").each("queue"), "Invoices shipping");
        const Json partial = search("4471");
        QCOMPARE(partial.each("title"), "4471/é & order-4471 order-4471");
        QCOMPARE(partial[0]["place"], "/partition?queue=shipping&partition=4471%2F%C3%A9%20%26");
        QCOMPARE(search("ORDER-4471").size(), 2);
        QCOMPARE(search("%").size(), 0);
    }

    void neverSaysCompleteBeforeLookingAtIds()
    {
        a.push(queue, "twice", "twice");
        const Json first = a.getJson("ops/search?q=twice");
        QCOMPARE(first["items"].each("kind"), "partition");
        QCOMPARE(first["scan"]["complete"], false);
        QCOMPARE(search("twice").each("kind"), "partition message");
    }

    void findsMessagesByEitherId()
    {
        const Json many = a.push(queue, "p", numberedIds("many", 2500));
        const Json alone = a.push(queue, "q", "alone many7");
        const Json minted = a.push(array({pushItem(queue, "r", "").without("transactionId")}));

        VERIFY_FIELDS(search("many2100")[0], {"kind", "message"},
                      {"place", "/messages?queue=" + queue + "&partition=p&offset=2100"});
        QCOMPARE(search("many7").size(), 2);
        VERIFY_FIELDS(search(many[1500]["message_id"].text())[0], {"offset", 1500});
        VERIFY_FIELDS(search(alone[1]["message_id"].text().toUpper())[0], {"partition", "q"},
                      {"offset", 1});
        QCOMPARE(search(minted[0]["message_id"].text()).each("partition"), "r");
        QCOMPARE(search(unknownUuid).size(), 0);

        // As for a delayed message, whose id is older than its segment.
        database.sql("UPDATE laneway.segments SET created_at = created_at + interval '1 h' "
                     "WHERE first_offset = 2000");
        VERIFY_FIELDS(search(many[2400]["message_id"].text())[0], {"offset", 2400});

        VERIFY_STATUS(a.remove("resources/queues/" + queue), 200);
        QCOMPARE(search("many2100").size(), 0);
    }

    void findsDeadLetters()
    {
        for (const int bytes : {1, 5000}) {
            const QString id = uniqueName("dead");
            const Json pushed =
                a.push(array({pushItem(queue, "p", id).with("payload", QString(bytes, 'x'))}));
            a.ack(a.pop(queue).ackItem(id, "dlq"));
            const Json found = search(id);
            QCOMPARE(found.each("kind"), "message deadLetter");
            QCOMPARE(search(found[1]["id"].text()), array({found[1]}));
            QCOMPARE(search(pushed[0]["message_id"].text()).each("kind"), "deadLetter message");
        }
    }

    void keepsToItsTenant()
    {
        const Json pushed = a.push(queue, "hidden-lane", "hidden-id");
        database.sql("UPDATE laneway.queues SET tenant = gen_random_uuid() WHERE name = $1",
                     {queue});
        for (const QString &text : {QString("hidden"), QString("lane"), QString("hidden-id"),
                                    pushed[0]["message_id"].text()})
            QCOMPARE(search(text).size(), 0);
    }

    void listsTimersSoonestFirst()
    {
        const auto timer = [this](const char *key, int delayMs) {
            return object({{"op", "schedule"},
                           {"queue", queue},
                           {"timerKey", key},
                           {"txn", key},
                           {"delayMs", delayMs},
                           {"payload", QString(QByteArray("[1.10]").toBase64())}});
        };
        a.postJson("timers",
                   array({timer("late", 900'000), timer("a/b", 300'000), timer("same", 300'000)}));
        a.push(array({pushItem(queue, "p", "delayed").with("delayMs", 600'000)}));

        const Json timers = pages("timers?queue=" + queue);
        QCOMPARE(timers.each("transactionId"), "a/b same delayed late");
        VERIFY_FIELDS(timers[2], {"key", nullptr}, {"partition", "p"});
        QCOMPARE(pages("timers?q=LAT&queue=" + queue).each("key"), "late");
        const QString one = "ops/timer?queue=" + queue;
        VERIFY_FIELDS(a.getJson(one + "&key=a%2Fb"), {"payload", "[1.10]"}, {"payloadBytes", 6});
        VERIFY_CONTAINS(a.getJson(one + "&id=" + timers[2]["id"].text())["payload"], "delayed");
        const Json cancel =
            object({{"action", "cancelTimer"}, {"queue", queue}, {"id", timers[2]["id"]}});
        VERIFY_CONTAINS(a.postJson("ops/previews", cancel)["title"], "a delayed message");
        VERIFY_ERROR(a.get(one + "&key=gone"), 404, "has no timer gone");
        VERIFY_ERROR(a.get("ops/timers?after=000000000000000178"), 400, "after must be");
    }

    void listsKeysWithTheirExactValues()
    {
        for (const char *path : {"a/bc", "ab/c", "ab/d%25", "ab/expired"}) {
            VERIFY_STATUS(
                a.call("PUT", QString("kv/") + path, R"({"value":[1.10],"forever":true})"), 200);
        }
        database.sql("UPDATE laneway.kv SET expires_at = now() WHERE key = 'expired'");
        QCOMPARE(pages("kv?q=").each("key"), "bc c d%");
        QCOMPARE(pages("kv?namespace=ab&prefix=d").each("preview"), "[1.10]");
        VERIFY_FIELDS(a.getJson("ops/kv-entry?namespace=a&key=bc"), {"value", "[1.10]"},
                      {"expiresAt", nullptr});
        VERIFY_ERROR(a.get("ops/kv-entry?namespace=ab&key=expired"), 404, "has no key");
    }

    void listsStreamsAndTheirState()
    {
        a.push(queue, "p", "x");
        Json registered;
        for (const char *name : {"idle", "busy"}) {
            registered =
                a.postJson("/streams/v1/queries",
                           object({{"name", name}, {"source_queue", queue}, {"config_hash", "h"}}));
        }
        const auto upsert = [](const char *key, const Json &value) {
            return object({{"type", "upsert"}, {"key", key}, {"value", value}});
        };
        a.postJson("/streams/v1/cycle",
                   object({{"query_id", registered["query_id"]},
                           {"partition_id", a.pop(queue).partitionId()},
                           {"state_ops",
                            array({upsert("w", object({{"windowEnd", 5}})), upsert("n", 1)})}}));

        const Json streams = pages("streams?q=");
        QCOMPARE(streams.each("name"), "busy idle");
        VERIFY_FIELDS(streams[0], {"sourceQueue", queue}, {"stateRows", 2}, {"openWindows", 1});
        const Json state = pages("stream-state?name=busy");
        QCOMPARE(state.each("key"), "n w");
        VERIFY_FIELDS(state[0], {"partition", "p"}, {"preview", "1"});
        VERIFY_ERROR(a.get("ops/stream-state?name=none"), 404, "no stream query");
    }

    void listsTracesByMessageAndByName()
    {
        a.push(queue, "p", "a b");
        const QString partitionId = a.pop(queue).partitionId();
        const auto trace = [&](const char *id, const char *event, const Json &names) {
            const Json body = object({{"transactionId", id},
                                      {"partitionId", partitionId},
                                      {"eventType", event},
                                      {"traceNames", names},
                                      {"data", array({7})}});
            VERIFY_STATUS(a.post("traces", body), 201);
        };
        trace("a", "one", array({"order"}));
        trace("b", "two", array({"order", "user"}));
        trace("a", "three", array({"refund"}));

        const Json ofMessage = pages("traces?partition=p&transactionId=a&queue=" + queue);
        QCOMPARE(ofMessage.each("eventType"), "one three");
        VERIFY_FIELDS(ofMessage[0], {"queue", queue}, {"partition", "p"}, {"data", "[7]"});
        QCOMPARE(pages("traces?name=order").each("transactionId"), "a b");
        const Json names = pages("trace-names?q=");
        QCOMPARE(names.each("name"), "refund user order");
        QCOMPARE(names[2]["traces"], 2);
        VERIFY_ERROR(a.get("ops/traces?name=order&queue=" + queue), 400, "either name");
    }

    void answersAboutTheCallerAndTypedTimes()
    {
        VERIFY_FIELDS(a.getJson("ops/me"), {"authentication", false}, {"canWrite", true},
                      {"apiVersion", 1}, {"whyNot", nullptr});
        const QString time = "ops/time?zone=Europe/Rome&text=";
        QCOMPARE(a.getJson(time + encoded("5 Jan 2027 14:30"))["time"],
                 "2027-01-05T13:30:00.000000Z");
        const Response ambiguous = a.get(time + encoded("2027-10-31 02:30"));
        VERIFY_STATUS(ambiguous, 400);
        VERIFY_FIELDS(ambiguous.json(), {"code", "ambiguous_time"}, {"field", "text"});
        QCOMPARE(ambiguous.json()["readings"].each("time"),
                 "2027-10-31T00:30:00.000Z 2027-10-31T01:30:00.000Z");
    }
};

LANEWAY_SUITE(SearchTest)
#include "tst_search.moc"
