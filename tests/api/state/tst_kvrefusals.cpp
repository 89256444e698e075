#include "api/state/statefixture.h"

using namespace laneway::test;

class KvRefusalsTest : public StateFixture
{
    Q_OBJECT

    static void verifyRefusal(const Response &response, const QString &reason)
    {
        const bool isLarge = reason.endsWith("too_large");
        VERIFY_STATUS(response, isLarge ? 413 : 400);
        VERIFY_FIELDS(response.json(), {"error", isLarge ? "payload_too_large" : "kv_bad_request"},
                      {"reason", reason});
        QVERIFY(!response.json()["detail"].text().isEmpty());
    }

    /// `count` puts, each of a key of its own.
    Json puts(int count) const
    {
        std::vector<Json> operations;
        for (const QString &key : numberedIds("k", count).split(' '))
            operations.push_back(put(key, 1));
        return operations;
    }

    Json switches(const QString &body) const { return a.postJson("system/kv-timers", json(body)); }

private slots:
    void badOperations_data()
    {
        QTest::addColumn<QString>("members");
        QTest::addColumn<QString>("reason");
        // The members are added to those of a good put, and a repeated one replaces the first.
        const auto row = [](const char *title, const QString &members, const char *reason) {
            QTest::newRow(title) << members << reason;
        };
        row("unknown op", "'op':'swap'", "kv_unknown_op");
        row("no op", "'op':null", "kv_unknown_op");
        row("upper-case namespace", "'ns':'A'", "kv_bad_namespace");
        row("namespace starts with a mark", "'ns':'-a'", "kv_bad_namespace");
        row("long namespace", "'ns':'" + QString(65, 'a') + "'", "kv_bad_namespace");
        row("no namespace", "'ns':null", "kv_bad_namespace");
        row("empty key", "'key':''", "kv_bad_key");
        row("numeric key", "'key':1", "kv_bad_key");
        row("NUL in a key", "'key':'a\\u0000'", "kv_bad_key");
        row("half a character in a key", "'key':'\\ud83d'", "kv_bad_key");
        row("bad key among many", "'op':'getMany','keys':['a',2]", "kv_bad_key");
        row("no keys", "'op':'getMany'", "kv_bad_request");
        row("empty prefix", "'op':'getPrefix','prefix':''", "kv_prefix_required");
        row("NUL in after", "'op':'getPrefix','prefix':'a','after':'\\u0000'", "kv_bad_request");
        row("limit as text", "'op':'getPrefix','prefix':'a','limit':'1'", "kv_bad_request");
        row("no expiry", "'forever':false", "kv_expiry_not_specified");
        row("two expiries", "'ttlSeconds':1", "kv_expiry_not_specified");
        row("incr without expiry", "'op':'incr','delta':1,'forever':null",
            "kv_expiry_not_specified");
        row("zero ttl", "'forever':null,'ttlSeconds':0", "kv_bad_ttl");
        row("fractional ttl", "'forever':null,'ttlSeconds':1.5", "kv_bad_ttl");
        row("endless ttl", "'forever':null,'ttlSeconds':9000000000000000", "kv_bad_ttl");
        row("null expect", "'expect':null", "kv_bad_expect");
        row("negative expect", "'expect':-1", "kv_bad_expect");
        row("fractional expect", "'expect':0.5", "kv_bad_expect");
        row("putIfAbsent with a version", "'op':'putIfAbsent','expect':1", "kv_bad_expect");
        row("incr with expect", "'op':'incr','delta':1,'expect':1", "kv_bad_request");
        row("no delta", "'op':'incr'", "kv_bad_request");
        row("huge delta", "'op':'incr','delta':1e1000", "kv_bad_request");
        row("max as text", "'op':'incr','delta':1,'max':'1'", "kv_bad_request");
        row("required as text", "'required':'yes'", "kv_bad_request");
        row("a key written twice", "'op':'delete','key':'first'", "kv_duplicate_key_in_call");
        row("tenant", "'tenant':'t'", "kv_tenant_not_an_input");
        row("tenantId", "'tenantId':'t'", "kv_tenant_not_an_input");
        row("_tenant", "'_tenant':'t'", "kv_tenant_not_an_input");
        row("long key", "'key':'" + QString(257, QChar(0xe9)) + "'", "kv_key_too_large");
        row("large value", "'value':'" + QString(65'535, 'x') + "'", "kv_value_too_large");
    }

    void badOperations()
    {
        QFETCH(QString, members);
        QFETCH(QString, reason);
        const QByteArray bad = put("k", 1).dump().chopped(1) + ',' + jsonText(members) + '}';
        verifyRefusal(a.call("POST", "kv", '[' + put("first", 1).dump() + ',' + bad + ']'), reason);
        VERIFY_FIELDS(get("first"), {"found", false});
    }

    void badRequests_data()
    {
        QTest::addColumn<QString>("request");
        QTest::addColumn<QString>("reason");
        QTest::newRow("not JSON") << "POST kv ["
                                  << "kv_bad_body";
        QTest::newRow("no operations") << "POST kv {}"
                                       << "kv_bad_body";
        QTest::newRow("an operation is no object") << "POST kv [1]"
                                                   << "kv_bad_request";
        QTest::newRow("put without a body") << "PUT kv/n/k "
                                            << "kv_bad_body";
        QTest::newRow("put without a value") << "PUT kv/n/k {'forever':true}"
                                             << "kv_bad_request";
        QTest::newRow("delete with a list") << "DELETE kv/n/k []"
                                            << "kv_bad_body";
        QTest::newRow("a query") << "GET kv/n/k?x=1 "
                                 << "kv_no_query_string";
        QTest::newRow("key in the body") << "PUT kv/n/k {'key':'k'}"
                                         << "kv_field_in_path";
        QTest::newRow("namespace in the body") << "DELETE kv/n/k {'namespace':'n'}"
                                               << "kv_field_in_path";
        QTest::newRow("bad namespace") << "GET kv/N/k "
                                       << "kv_bad_namespace";
        QTest::newRow("empty key") << "GET kv/n/ "
                                   << "kv_bad_key";
        QTest::newRow("key is not UTF-8") << "GET kv/n/%FF "
                                          << "kv_bad_key";
        QTest::newRow("NUL in the key") << "GET kv/n/%00 "
                                        << "kv_bad_key";
    }

    void badRequests()
    {
        QFETCH(QString, request);
        QFETCH(QString, reason);
        const QStringList parts = request.split(' ');
        verifyRefusal(a.call(parts[0].toUtf8(), parts[1], jsonText(parts[2])), reason);
    }

    void limitsAreInclusive()
    {
        VERIFY_FIELDS(one(put(QString(512, 'k'), QString(65'534, 'x'))), {"applied", true});
        VERIFY_FIELDS(one(op("put", "k", "'value':1,'ttlSeconds':31536000000")), {"applied", true});
        QCOMPARE(kv(a, puts(256)).size(), 256);
        verifyRefusal(a.post("kv", puts(257)), "kv_too_many_ops");

        const Json scan = op("getPrefix", "", "'prefix':'k','limit':9999");
        const auto reading = [&](std::size_t keys) {
            return array({scan, op("getMany", "").with("keys", std::vector<Json>(keys, "k"))});
        };
        VERIFY_STATUS(a.post("kv", reading(24)), 200);
        verifyRefusal(a.post("kv", reading(25)), "kv_too_many_keys");
    }

    void limitsAreSettings()
    {
        Environment settings = environment();
        settings.insert({{"QUEEN_KV_MAX_VALUE_BYTES", "100002"},
                         {"LANEWAY_KV_MAX_KEY_BYTES", "2048"},
                         {"QUEEN_KV_MAX_OPS_PER_CALL", "1100"},
                         {"QUEEN_KV_MAX_KEYS_PER_CALL", "1100"}});
        BrokerProcess roomy;
        QVERIFY(roomy.start(settings));
        QCOMPARE(kv(roomy, puts(1100)).size(), 1100);
        verifyRefusal(roomy.post("kv", puts(1101)), "kv_too_many_ops");
        const QString key = numberedIds("", 999).left(2048);
        QCOMPARE(kv(roomy, array({put(key, QString(100'000, 'x'))})).each("applied"), "true");
        verifyRefusal(roomy.post("kv", array({put("k", QString(100'001, 'x'))})),
                      "kv_value_too_large");
    }

    void nothingIsRateLimitedByDefault()
    {
        for (int i = 0; i < 450; ++i)
            VERIFY_STATUS(a.post("kv", array({op("delete", "k")})), 200);
    }

    void readsAndWritesHaveTheirOwnBuckets()
    {
        Environment settings = environment();
        settings.insert({{"QUEEN_KV_WRITE_RATE", "1"},
                         {"QUEEN_KV_WRITE_BURST", "3"},
                         {"LANEWAY_KV_READ_RATE", "1"}});
        BrokerProcess limited;
        QVERIFY(limited.start(settings));
        const auto exhaust = [&](const QString &route, const Json &body, int burst) {
            const Stopwatch watch;
            int passed = 0;
            Response reply;
            while ((reply = limited.post(route, body)).status == 200 && passed < 100)
                ++passed;
            if (reply.status != 429 || passed < burst || passed > burst + watch.elapsed() / 1s + 1)
                fail(QString("After %1 calls, ").arg(passed) + reply.summary());
            return std::pair(reply, passed);
        };

        const auto [write, applied] = exhaust("kv", array({op("get", "n"), incr("n", 1)}), 3);
        QCOMPARE(write.error(), "rate_limited");
        QCOMPARE(write.headers["retry-after"], "1");
        QCOMPARE(get("n")["value"], applied);
        const Response rider = exhaust("transaction", object({{"kv", puts(1)}}), 0).first;
        VERIFY_FIELDS(rider.json(), {"success", false}, {"reason", "rate_limited"});
        QVERIFY(!rider.headers.contains("retry-after"));
        VERIFY_FIELDS(limited.transact(array({pushOperation(queue, "p", "x")})), {"success", true});
        exhaust("kv", array({op("get", "n")}), 2);
        QVERIFY(eventually([&] { return limited.post("kv", puts(1)).status == 200; }));
    }

    void switchesAreStoredAndHoldForEveryBroker()
    {
        const QString route = "system/kv-timers";
        VERIFY_FIELDS(b.getJson(route), {"kvEnabled", true}, {"timersScheduleEnabled", true},
                      {"timersFireEnabled", true});
        VERIFY_ERROR(a.post(route, object()), 400, "timersSchedule");
        VERIFY_ERROR(a.post(route, json("{'kv':'off'}")), 400, "kv must be true or false");

        switches("{'timersFire':false}");
        VERIFY_FIELDS(switches("{'kv':false}"), {"kvEnabled", false},
                      {"timersScheduleEnabled", true}, {"timersFireEnabled", false});
        const Response read = b.get(path("k"));
        VERIFY_ERROR(read, 503, "kv_disabled");
        QCOMPARE(read.headers["retry-after"], "1");
        QVERIFY(b.restart());
        VERIFY_ERROR(b.post("kv", puts(1)), 503, "kv_disabled");

        switches("{'kv':true,'timersFire':true}");
        VERIFY_FIELDS(get("k0"), {"found", false});
    }
};

LANEWAY_SUITE(KvRefusalsTest)
#include "tst_kvrefusals.moc"
