#include "timerfixture.h"

#include <zstd.h>

using namespace laneway::test;

class TimerRoutesTest : public TimerFixture
{
    Q_OBJECT

    static QByteArray packed(const QByteArray &text)
    {
        QByteArray bytes(qsizetype(ZSTD_compressBound(std::size_t(text.size()))), 0);
        bytes.resize(qsizetype(ZSTD_compress(bytes.data(), std::size_t(bytes.size()), text.data(),
                                             std::size_t(text.size()), 1)));
        return bytes;
    }

    static QByteArray jsonOfSize(int bytes) { return '"' + QByteArray(bytes - 2, 'x') + '"'; }

private slots:
    void schedulesPeeksAndCancels()
    {
        const Json op = timer("order/7 é", farOffMs).without("partition").with("txn", "t");
        const Json scheduled = apply(a, array({op}))[0];
        VERIFY_FIELDS(scheduled, {"ok", true}, {"status", "scheduled"}, {"queue", queue},
                      {"timerKey", "order/7 é"}, {"txn", "t"});
        QVERIFY(isUuidV7(scheduled["messageId"]) && isTime(scheduled["deliverAt"], 6));
        QVERIFY(qAbs(secondsUntil(scheduled["deliverAt"]) - 3600) < 60);
        VERIFY_STATUS(a.get("resources/queues/" + queue), 404);

        const QString path = pathOf("order/" + encoded("7 é"));
        const Json peeked = b.getJson(path);
        VERIFY_FIELDS(peeked, {"found", true}, {"queue", queue}, {"timerKey", "order/7 é"},
                      {"partition", "Default"}, {"deliverAt", scheduled["deliverAt"]}, {"txn", "t"},
                      {"messageId", scheduled["messageId"]}, {"payloadZstd", false},
                      {"encrypted", false}, {"producerSub", nullptr}, {"attempts", 0},
                      {"lastError", nullptr}, {"claimed", false}, {"payload", op["payload"]},
                      {"updatedAt", peeked["createdAt"]});

        VERIFY_FIELDS(b.remove(path + "?txn=mine").json(), {"ok", true}, {"status", "cancelled"},
                      {"txn", "t"}, {"timerKey", "order/7 é"});
        VERIFY_FIELDS(a.remove(path + "?txn=mine").json(), {"ok", false}, {"status", "absent"},
                      {"txn", "mine"});
        VERIFY_FIELDS(a.remove(path).json(), {"status", "absent"}, {"txn", nullptr});
        QCOMPARE(a.getJson(path),
                 object({{"found", false}, {"queue", queue}, {"timerKey", "order/7 é"}}));
    }

    void answersInRequestOrder()
    {
        const Json first = apply(a, array({timer("m", farOffMs), timer("z", farOffMs)}))[0];
        const Json again = timer("m", 2 * farOffMs).with("op", "reschedule");
        const Json results = b.postJson("timers", array({cancelOf("z"), again, cancelOf("x"),
                                                         timer("a", farOffMs)}))["results"];
        QCOMPARE(results.each("timerKey"), "z m x a");
        QCOMPARE(results.each("status"), "cancelled rescheduled absent scheduled");
        QVERIFY(results[1]["messageId"] != first["messageId"]);
        const Json peeked = a.getJson(pathOf("m"));
        QCOMPARE(peeked["deliverAt"], results[1]["deliverAt"]);
        QVERIFY(peeked["updatedAt"].text() > peeked["createdAt"].text());
        QCOMPARE(apply(a, array()), array());
    }

    void listsByKeyInPages()
    {
        apply(a, array({timer("b", farOffMs), timer("é", farOffMs), timer("B", farOffMs),
                        timer("a", farOffMs), timer("c", farOffMs).with("queue", queue + "x")}));
        a.push(array({pushItem(queue, "p", "delayed").with("delayMs", farOffMs)}));
        const Json first = b.getJson("timers/" + queue + "?limit=2");
        QCOMPARE(first["rows"].each("timerKey"), "B a");
        VERIFY_FIELDS(first, {"truncated", true}, {"nextAfter", "a"});
        QVERIFY(first["rows"][0]["payload"].isMissing());
        const Json second = b.getJson("timers/" + queue + "?limit=2&after=a");
        QCOMPARE(second["rows"].each("timerKey"), "b é");
        VERIFY_FIELDS(second, {"truncated", false}, {"nextAfter", nullptr});
        QCOMPARE(b.getJson("timers/" + queue + "?limit=0")["rows"].size(), 1);
        QCOMPARE(b.getJson("timers/" + queue)["rows"].size(), 4);
    }

    void deliversThePayloadsBytes_data()
    {
        QTest::addColumn<QByteArray>("payload");
        QTest::addColumn<bool>("isZstd");
        const QByteArray odd = R"({"b": 1.50,"a":1e400,"nul":"\u0000","s":"???>>>"})";
        QTest::newRow("plain") << odd << false;
        QTest::newRow("zstd") << odd << true;
        QTest::newRow("plain at the limit") << jsonOfSize(1 << 20) << false;
        QTest::newRow("zstd at the limit") << jsonOfSize(1 << 20) << true;
    }

    void deliversThePayloadsBytes()
    {
        QFETCH(QByteArray, payload);
        QFETCH(bool, isZstd);
        const Json op = timer("k", 0)
                            .with("payload", base64(isZstd ? packed(payload) : payload))
                            .with("payloadZstd", isZstd);
        // Some JSON writers escape every slash.
        VERIFY_STATUS(a.call("POST", "timers", array({op}).dump().replace("/", "\\/")), 200);
        QVERIFY(b.get("pop/queue/" + queue + "?wait=true").body.contains("\"data\":" + payload));
    }

    void refusesTheWholeCall_data()
    {
        QTest::addColumn<Json>("changes");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("reason");
        const auto row = [](const char *name, const QString &field, const Json &value,
                            const QString &reason, int status = 400) {
            QTest::newRow(name) << object({{field, value}}) << status << reason;
        };
        row("unknown op", "op", "fire", "timers_bad_op");
        row("no queue", "queue", nullptr, "timers_queue_required");
        row("long queue", "queue", QString(513, 'q'), "timers_queue_required");
        row("empty key", "timerKey", "", "QTIMER timerKey of timer op 1");
        row("NUL in key", "timerKey", QString("a") + QChar(0), "QTIMER timerKey");
        row("repeated key", "timerKey", "good", "QTIMER timerKey of timer op 1 repeats");
        row("no txn", "txn", nullptr, "QTIMER txn");
        row("empty partition", "partition", "", "QTIMER partition");
        row("no delay", "delayMs", nullptr, "timers_delay_required");
        row("delay as text", "delayMs", "5", "timers_delay_required");
        row("past the horizon", "delayMs", 7'776'000'001.0, "QTIMER delayMs", 403);
        row("huge delay", "delayMs", 1e300, "QTIMER delayMs", 403);
        row("no payload", "payload", nullptr, "timers_payload_required");
        row("payload as object", "payload", object(), "timers_payload_required");
        row("not base64", "payload", "e3!=", "timers_payload_not_base64");
        row("unpadded", "payload", "e30", "timers_payload_not_base64");
        row("not JSON", "payload", base64(R"({"a":tru})"),
            "QTIMER payload of timer op 1 is not JSON");
        row("not UTF-8", "payload", base64("\"\xff\""), "QTIMER payload of timer op 1 is not JSON");
        row("too large", "payload", base64(jsonOfSize((1 << 20) + 1)), "QTIMER payload", 413);
        row("not zstd", "payloadZstd", true, "QTIMER payload of timer op 1 is not zstd");
        row("flag as text", "payloadZstd", "yes", "QTIMER payloadZstd");
        for (const char *owned : {"_x", "messageId", "deliver_at", "tenant", "attempts"})
            row(owned, owned, 1, "timers_server_owned_field");
        QTest::newRow("expands too far")
            << object({{"payload", base64(packed(jsonOfSize(64 << 20)))}, {"payloadZstd", true}})
            << 413 << "QTIMER payload";
        QTest::newRow("ciphertext")
            << object({{"payload", base64("\x01\x02")}, {"encrypted", true}}) << 400
            << "timers_encrypted_conflict";
    }

    void refusesTheWholeCall()
    {
        QFETCH(Json, changes);
        QFETCH(int, status);
        QFETCH(QString, reason);
        Json op = timer("bad", farOffMs);
        for (const QString &field : changes.keys())
            op = op.with(field, changes[field]);

        const Response response = a.post("timers", array({timer("good", farOffMs), op}));
        const QMap<int, QString> codes{{400, "timers_bad_request"},
                                       {403, "timer_horizon_exceeded"},
                                       {413, "payload_too_large"}};
        VERIFY_ERROR(response, status, codes[status]);
        VERIFY_CONTAINS(response.json()["reason"], reason);
        QCOMPARE(rowsIn("timers"), 0);
    }

    void refusesABadBodyOrPath()
    {
        for (const char *body : {"", "{", "{}", "7", R"({"operations":{}})"})
            QCOMPARE(a.call("POST", "timers", body).json()["reason"], "timers_bad_body");
        QCOMPARE(a.post("timers", array({1})).json()["reason"], "timers_bad_op");
        std::vector<Json> ops;
        for (const QString &key : numberedIds("k", 257).split(' '))
            ops.push_back(cancelOf(key));
        QCOMPARE(a.post("timers", ops).json()["reason"], "timers_too_many_ops");
        ops.pop_back();
        QCOMPARE(apply(a, ops).size(), 256);

        VERIFY_ERROR(a.get(pathOf("a%01")), 400, "timers_bad_request");
        VERIFY_ERROR(a.remove(pathOf("a?txn=%00")), 400, "timers_bad_request");
        VERIFY_ERROR(a.get("timers/" + queue + "?limit=many"), 400, "timers_bad_request");
    }

    void pausesOnlySchedules()
    {
        apply(a, array({timer("x", farOffMs), timer("y", farOffMs)}));
        database.sql("UPDATE laneway.cell SET timers_schedule_enabled = false");
        const Response refused = b.post("timers", array({cancelOf("x"), timer("z", 0)}));
        const Json cancelled = apply(b, array({cancelOf("x")}))[0];
        const Response removed = b.remove(pathOf("y"));
        database.sql("UPDATE laneway.cell SET timers_schedule_enabled = true");

        VERIFY_ERROR(refused, 503, "timers_disabled");
        QCOMPARE(refused.headers["retry-after"], "1");
        QCOMPARE(cancelled["status"], "cancelled");
        QCOMPARE(removed.json()["status"], "cancelled");
    }

    void limitsTheRateOfSchedulesIfAsked()
    {
        Environment limits = environment();
        limits.insert({{"LANEWAY_KV_WRITE_RATE", "1"}, {"LANEWAY_KV_WRITE_BURST", "1"}});
        BrokerProcess limited;
        QVERIFY(limited.start(limits));
        Response response;
        QVERIFY(eventually([&] {
            response = limited.post("timers", array({timer("k", farOffMs)}));
            return response.status != 200;
        }));
        VERIFY_ERROR(response, 429, "rate_limited");
        QCOMPARE(response.headers["retry-after"], "1");
        QCOMPARE(apply(limited, array({cancelOf("k")}))[0]["status"], "cancelled");
    }

    void racingSchedulesMakeEachTimerOnce()
    {
        std::atomic<int> made = 0;
        inParallel(8, [&](int thread) {
            std::vector<Json> ops;
            for (int i = 0; i < 50; ++i)
                ops.push_back(timer(QString::number(thread % 4 < 2 ? i : 49 - i), farOffMs));
            for (const Json &result : apply(thread % 2 == 0 ? a : b, ops).elements())
                made += result["status"] == "scheduled" ? 1 : 0;
        });
        QCOMPARE(made.load(), 50);
        QCOMPARE(rowsIn("timers"), 50);
    }

    void saysWhenTheDatabaseIsAway()
    {
        database.stop();
        VERIFY_ERROR(a.post("timers", array({timer("k", 0)})), 503, "timers_unavailable");
        VERIFY_ERROR(a.get(pathOf("k")), 503, "timers_unavailable");
    }
};

LANEWAY_SUITE(TimerRoutesTest)
#include "tst_routes.moc"
