#include "actionfixture.h"

#include <mutex>

using namespace laneway::test;

class SeekTest : public ActionFixture
{
    Q_OBJECT

    [[nodiscard]] Json seek(const Json &inputs) const
    {
        return request("seek", inputs.with("group", "g"));
    }

    [[nodiscard]] Json undo(const Json &operation) const
    {
        return object({{"action", "undo"}, {"operationId", operation["id"]}});
    }

    /// Later than all that has been pushed, and earlier than all that will be.
    [[nodiscard]] QString clockTime() const
    {
        return database.sql("SELECT to_char(clock_timestamp() AT TIME ZONE 'UTC', "
                            "'YYYY-MM-DD\"T\"HH24:MI:SS.US\"Z\"')");
    }

    void consume(const QString &group, const QString &partition, int count) const
    {
        b.ackAll(b.popPartition(queue, partition, as(group, "batch=" + QString::number(count))));
    }

private slots:
    void itLandsOnTheExactMessageAndCanBeUndone_data()
    {
        QTest::addColumn<QByteArray>("inputs");
        QTest::addColumn<int>("again");
        QTest::addColumn<int>("skipped");
        QTest::addColumn<QString>("delivered");
        const auto row = [](const char *name, const char *inputs, int again, int skipped,
                            const char *delivered) {
            QTest::newRow(name) << QByteArray(inputs) << again << skipped << delivered;
        };
        row("start", R"({"to":"start"})", 4, 0, "a b c d w x y z");
        row("end", R"({"to":"end"})", 0, 4, "");
        row("offset", R"({"to":"offset","offset":2})", 1, 1, "c d y z");
        row("past the head", R"({"to":"offset","offset":99})", 0, 4, "");
        row("back", R"({"to":"back","count":2})", 3, 0, "b c d w x y z");
        row("forward", R"({"to":"forward","count":2})", 0, 3, "z");
        row("another group", R"({"to":"group","fromGroup":"h"})", 2, 2, "b c d z");
        row("a pattern", R"({"to":"start","pattern":"eu?*"})", 3, 0, "a b c d x y z");
        row("a pattern's literal", R"({"to":"start","pattern":"e_*"})", 0, 0, "d x y z");
        row("one partition", R"({"to":"start","partition":"us-1"})", 1, 0, "d w x y z");
    }

    void itLandsOnTheExactMessageAndCanBeUndone()
    {
        QFETCH(QByteArray, inputs);
        QFETCH(int, again);
        QFETCH(int, skipped);
        a.push(queue, "eu-1", "a b c d");
        a.push(queue, "us-1", "w x y z");
        consume("g", "eu-1", 3);
        consume("g", "us-1", 1);
        consume("h", "eu-1", 1);
        consume("h", "us-1", 3);

        const Json previewed = preview(seek(Json::parse(inputs)));
        QCOMPARE(effect(previewed, "deliveredAgain"), again);
        QCOMPARE(effect(previewed, "skipped"), skipped);
        const Json operation = apply(previewed);
        QCOMPARE(effect(operation, "deliveredAgain"), again);
        QCOMPARE(effect(operation, "skipped"), skipped);
        QCOMPARE(operation["done"], previewed["count"]);

        act(undo(operation));
        QCOMPARE(preview(seek(Json::parse(inputs)))["summary"], previewed["summary"]);
        act(seek(Json::parse(inputs)));
        QTEST(drained("g"), "delivered");
        QCOMPARE(drained("h"), "b c d z");
    }

    void aTimeFindsItsMessageAmongFewSegmentsOrMany()
    {
        for (int i = 0; i < 40; ++i)
            a.push(queue, "many", "m" + QString::number(i));
        a.push(queue, "few", "a");
        a.push(queue, "before", "v");
        const QString time = clockTime();
        a.push(queue, "many", "n");
        a.push(queue, "few", "b c");
        a.push(queue, "after", "x");
        b.drain(queue, as("g"));

        const Json previewed = preview(seek(object({{"time", time}})));
        VERIFY_FIELDS(previewed, {"count", 3}, {"confirm", "g"}, {"undoable", true});
        VERIFY_CONTAINS(previewed["summary"], "4 messages are delivered again");
        apply(previewed);
        QCOMPARE(drained("g"), "b c n x");
    }

    void aTimeInsideVeryManyPartitionsIsFoundInEach()
    {
        constexpr int partitions = 2100;
        fillPartitions(partitions, "old");
        const QString time = clockTime();
        fillPartitions(partitions, "new");
        a.postJson("consumer-groups/g/queues/" + queue + "/seek", object({{"toEnd", true}}));
        QCOMPARE(effect(act(seek(object({{"time", time}}))), "deliveredAgain"), partitions);
        QCOMPARE(b.popPartition(queue, "p2099", as("g")).ids(), "new");
    }

    void theTimeToCatchUpComesFromTheGroupsBestRate()
    {
        a.push(queue, "p", numberedIds("m", 100));
        a.postJson("consumer-groups/g/queues/" + queue + "/seek", object({{"toEnd", true}}));
        const Json start = seek(object({{"to", "start"}}));
        VERIFY_FIELDS(preview(start)["effects"].find("name", "catchUpSeconds"), {"value", nullptr},
                      {"text", "unknown"});
        database.sql(R"(
            INSERT INTO laneway.traffic (tenant, queue_id, group_id, bucket, step_s, consumed)
            SELECT q.tenant, q.id, g.id, now() - interval '5 min', 1, 100000
            FROM laneway.queues q JOIN laneway.groups g ON g.queue_id = q.id WHERE q.name = $1)",
                     {queue});
        QCOMPARE(effect(preview(start), "catchUpSeconds"), 1);
    }

    void whatArrivedAfterThePreviewIsNotSkipped()
    {
        a.push(queue, "p", "a b");
        consume("g", "p", 1);
        b.pop(queue, as("g", "batch=1"));
        const Json previewed = preview(seek(object({{"to", "end"}})));
        a.push(queue, "p", "c");
        a.push(queue, "new", "x");
        apply(previewed);
        QCOMPARE(drained("g"), "c x");
    }

    void aSeekToTheEndNeverGoesBack()
    {
        a.push(queue, "p", "a b");
        consume("g", "p", 1);
        const Json previewed = preview(seek(object({{"to", "end"}})));
        a.push(queue, "p", "c");
        QCOMPARE(drained("g"), "b c");
        VERIFY_FIELDS(apply(previewed), {"state", "done"}, {"done", 0});
        QCOMPARE(drained("g"), "");
    }

    void aCursorThatLeavesItsTargetAfterThePreviewIsBroughtBack()
    {
        a.push(queue, "p", "a b c");
        consume("g", "p", 1);
        const Json previewed = preview(seek(object({{"to", "offset"}, {"offset", 1}})));
        QCOMPARE(previewed["count"], 0);
        QCOMPARE(drained("g"), "b c");
        QCOMPARE(effect(apply(previewed), "deliveredAgain"), 2);
        QCOMPARE(drained("g"), "b c");
    }

    void aWorkersLateAckCannotUndoItAndAWaitingPopIsWoken()
    {
        a.push(queue, "p", "a b c");
        consume("g", "p", 1);
        const Popped held = b.pop(queue, as("g", "batch=2"));
        HttpConnection waiting = parked("g");

        const Json previewed = preview(seek(object({{"to", "start"}})));
        QCOMPARE(effect(previewed, "leasesRevoked"), 1);
        VERIFY_CONTAINS(warnings(previewed), "acks");
        apply(previewed);
        QCOMPARE(toPopped(waiting.receive()).ids(), "a b c");
        VERIFY_FIELDS(b.ack(held.ackItem("c")), {"success", false});
    }

    void busyWorkersGetEachPartitionAgainFromItsTarget()
    {
        constexpr int partitions = 6;
        constexpr int length = 40;
        constexpr int target = 3;
        for (int i = 0; i < partitions; ++i)
            a.push(queue, QString::number(i), numberedIds("m", length));
        const Popped first = b.pop(queue, as("g", "batch=1"));
        b.ackAll(first);

        QMap<QString, QList<qint64>> offsets;
        std::mutex mutex;
        Json operation;
        std::atomic<int> delivered = 0;
        std::atomic<bool> hasSought = false;
        inParallel(4, [&](int worker) {
            if (worker == 0) {
                std::ignore = eventually([&] { return delivered > partitions * length / 2; });
                operation = act(seek(object({{"to", "offset"}, {"offset", target}})));
                hasSought = true;
                return;
            }
            const BrokerProcess &broker = worker == 1 ? a : b;
            for (bool isLast = false; !isLast;) {
                const bool wasSought = hasSought;
                const Popped popped = broker.pop(queue, as("g", "batch=1"));
                isLast = wasSought && popped.isEmpty();
                if (popped.isEmpty())
                    continue;
                ++delivered;
                const Json result = broker.ack(popped.ackItem(popped.ids()));
                const std::lock_guard lock(mutex);
                if (result["success"] == true)
                    offsets[popped.partitionId()] << popped.messages()[0]["offset"].integer();
            }
        });

        QCOMPARE(offsets.size(), partitions);
        qint64 acks = first.messages().size();
        for (const QList<qint64> &acked : std::as_const(offsets)) {
            for (qint64 offset = target; offset < length; ++offset)
                QVERIFY(acked.contains(offset));
            acks += acked.size();
        }
        QVERIFY(effect(operation, "deliveredAgain") > 0);
        QCOMPARE(acks, partitions * length + effect(operation, "deliveredAgain")
                           - effect(operation, "skipped"));
    }

    void aReplayPausesAgainAtItsEndUntilItIsResumed_data()
    {
        QTest::addColumn<bool>("hasFilter");
        QTest::newRow("plain") << false;
        QTest::newRow("sifted") << true;
    }

    void aReplayPausesAgainAtItsEndUntilItIsResumed()
    {
        QFETCH(bool, hasFilter);
        const Json headers = object({{"k", "v"}});
        const auto push = [&](const QString &partition, const QString &id) {
            a.push(array({pushItem(queue, partition, id).with("headers", headers)}));
        };
        push("p", "a");
        push("p", "b");
        const QString until = clockTime();
        push("p", "c");
        b.drain(queue, as("g"));
        if (hasFilter) {
            a.postJson("consumer-groups/g/queues/" + queue + "/settings",
                       object({{"filter", object({{"headers", headers}})}}));
        }
        const Json group = object({{"group", "g"}});
        act(request("pause", group));

        const Json previewed = preview(seek(object({{"to", "start"}, {"until", until}})));
        QCOMPARE(effect(previewed, "beforePause"), 2);
        VERIFY_CONTAINS(previewed["summary"], "after 2 messages");
        apply(previewed);
        act(previewed["warnings"].elements().back()["fix"]["request"]);
        push("new", "x");
        QCOMPARE(drained("g"), "a b");
        QCOMPARE(drained("h"), "a b c x");

        VERIFY_CONTAINS(act(request("resume", group))["summary"], "replay");
        QCOMPARE(drained("g"), "c x");
    }

    void theEndOfAReplayCoversOnlyItsPartitionsAndGoesWithAnUndo()
    {
        a.push(queue, "p_", "a");
        const QString until = clockTime();
        b.drain(queue, as("g"));
        const Json operation =
            act(seek(object({{"to", "start"}, {"partition", "p_"}, {"until", until}})));
        a.push(queue, "p_", "b");
        a.push(queue, "p1", "x");
        QCOMPARE(drained("g"), "a x");
        act(undo(operation));
        QCOMPARE(drained("g"), "b");
    }

    void anOffsetPastTheEndIsWarnedOf()
    {
        a.push(queue, "short", "a");
        a.push(queue, "long", "x y z");
        b.drain(queue, as("g"));
        VERIFY_CONTAINS(warnings(preview(seek(object({{"to", "offset"}, {"offset", 3}})))),
                        "past the end of 1 partition");
    }

    void messagesForOtherGroupsAreNotCounted()
    {
        a.push(queue, "p", "a");
        const Popped popped = a.pop(queue, as("h"));
        a.ack(popped.ackItem("a", "dlq"));
        a.postJson("messages/" + popped.partitionId() + "/a/retry", object());
        a.push(queue, "p", "b");
        QCOMPARE(drained("g"), "a b");
        QCOMPARE(effect(act(seek(object({{"to", "start"}}))), "deliveredAgain"), 2);
    }

    void anUndoActsOnceAndStopsAtWhatIsRetained()
    {
        a.push(queue, "p", "a b");
        consume("g", "p", 1);
        const Json operation = act(seek(object({{"to", "end"}})));
        VERIFY_FIELDS(operation, {"undoable", true}, {"undoneBy", nullptr});
        act(request("purge"));

        const Json first = preview(undo(operation));
        const Json second = preview(undo(operation));
        VERIFY_CONTAINS(warnings(first), "have been deleted in 1 partition");
        QCOMPARE(effect(first, "deliveredAgain"), 0);
        apply(first);
        VERIFY_ERROR(start(second), 409, "undone already");
        VERIFY_ERROR(a.post("ops/previews", undo(operation)), 409, "undone already");
        VERIFY_ERROR(a.post("ops/previews", undo(first)), 409, "cannot be undone");
        VERIFY_FIELDS(ended(b, operation["id"]), {"undoable", false}, {"undoneBy", first["id"]});
    }

    void badInputNamesItsField_data()
    {
        QTest::addColumn<QByteArray>("inputs");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("field");
        const auto row = [](const char *inputs, int status, const char *field) {
            QTest::newRow(inputs) << QByteArray(inputs) << status << field;
        };
        row(R"({})", 400, "time");
        row(R"({"to":"sideways"})", 400, "to");
        row(R"({"to":"back"})", 400, "count");
        row(R"({"to":"end","offset":3})", 400, "offset");
        row(R"({"to":"forward","count":9223372036854775807})", 400, "count");
        row(R"({"to":"end","partition":"p","pattern":"*"})", 400, "pattern");
        row(R"({"time":"2020-01-02T00:00:00Z","until":"2020-01-01T00:00:00Z"})", 400, "until");
        row(R"({"to":"group","fromGroup":"g"})", 400, "fromGroup");
        row(R"({"to":"group","fromGroup":"nobody"})", 404, "fromGroup");
        row(R"({"to":"end","partition":"nowhere"})", 404, "partition");
    }

    void badInputNamesItsField()
    {
        QFETCH(QByteArray, inputs);
        QFETCH(int, status);
        a.push(queue, "p", "a");
        consume("g", "p", 1);
        const Response response = a.post("ops/previews", seek(Json::parse(inputs)));
        VERIFY_STATUS(response, status);
        QTEST(response.json()["field"].text(), "field");
    }
};

LANEWAY_SUITE(SeekTest)
#include "tst_seek.moc"
