#include "api/state/statefixture.h"

#include <QRegularExpression>

using namespace laneway::test;

class KvTest : public StateFixture
{
    Q_OBJECT

    Json prefixed(const QString &prefix, const QString &more = {}) const
    {
        return op("getPrefix", "", more).without("key").with("prefix", prefix);
    }

    Json many(const Json &keys) const
    {
        return op("getMany", "").without("key").with("keys", keys);
    }

private slots:
    void writes_data()
    {
        QTest::addColumn<QString>("stored");
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("more");
        QTest::addColumn<QString>("reason");
        QTest::addColumn<QString>("answer");
        QTest::addColumn<QString>("left");
        const auto row = [](const char *title, const char *stored, const char *name,
                            const char *more, const char *reason, const char *answer,
                            const char *left) {
            QTest::newRow(title) << stored << name << more << reason << answer << left;
        };
        // clang-format off
        row("put creates", "", "put", "", "", "7", "7");
        row("put replaces", "5", "put", "", "", "7", "7");
        row("expect 0 creates", "", "put", "'expect':0", "", "7", "7");
        row("expect 0 meets an entry", "5", "put", "'expect':0", "exists", "5", "5");
        row("putIfAbsent creates", "", "putIfAbsent", "", "", "7", "7");
        row("putIfAbsent meets null", "null", "putIfAbsent", "'expect':0", "exists", "null", "null");
        row("put on its version", "5", "put", "'expect':NOW", "", "7", "7");
        row("put on another version", "5", "put", "'expect':9NOW", "version", "5", "5");
        row("put on a version creates nothing", "", "put", "'expect':3", "absent", "null", "");
        row("delete removes", "5", "delete", "", "", "5", "");
        row("delete of nothing", "", "delete", "", "absent", "null", "");
        row("delete expecting nothing", "", "delete", "'expect':0", "", "null", "");
        row("delete expecting nothing meets an entry", "5", "delete", "'expect':0", "exists", "5", "5");
        row("delete on its version", "5", "delete", "'expect':NOW", "", "5", "");
        row("delete on another version", "5", "delete", "'expect':9NOW", "version", "5", "5");
        row("delete on a version of nothing", "", "delete", "'expect':3", "absent", "null", "");
        row("incr starts from 0", "", "incr", "", "", "7", "7");
        row("incr adds", "5", "incr", "", "", "12", "12");
        row("bounds are inclusive", "5", "incr", "'min':12,'max':12", "", "12", "12");
        row("incr past max", "5", "incr", "'max':11", "limit", "5", "5");
        row("incr short of min", "5", "incr", "'min':13", "limit", "5", "5");
        row("first incr past max", "", "incr", "'max':6", "limit", "0", "");
        row("incr of text", "'5'", "incr", "", "type", "0", "'5'");
        row("incr of null", "null", "incr", "", "type", "0", "null");
        // clang-format on
    }

    void writes()
    {
        QFETCH(QString, stored);
        QFETCH(QString, name);
        QFETCH(QString, more);
        QFETCH(QString, reason);
        QFETCH(QString, answer);
        QFETCH(QString, left);
        const qint64 before =
            stored.isEmpty() ? 0 : one(put("k", json(stored)))["version"].integer();
        more.replace("NOW", QString::number(before));

        const Json result = one(put("k", 7, more).with("op", name).with("delta", 7));
        VERIFY_FIELDS(result, {"index", 0}, {"op", name}, {"key", "k"},
                      {"applied", reason.isEmpty()}, {"value", json(answer)});
        QCOMPARE(result["reason"], reason.isEmpty() ? Json() : Json(reason));
        if (reason.isEmpty() && name != "delete")
            QVERIFY(result["version"].integer() > before);
        else
            QCOMPARE(result["version"], before);

        if (left.isEmpty())
            QCOMPARE(get("k"), json("{'index':0,'op':'get','found':false,'key':'k'}"));
        else
            VERIFY_FIELDS(get("k"), {"value", json(left)}, {"version", result["version"]});
    }

    void valuesKeepTheirText()
    {
        const QByteArray value =
            jsonText("{'z':1.10,'a':[123456789012345678901234567890,1e400,'\\u0000 \\ud83d é']}");
        const QByteArray body =
            "{\"forever\":true,\"value\": " + QByteArray(value).replace(",", " ,\n") + '}';
        QVERIFY(a.call("PUT", path("k"), body).body.contains(value));
        QVERIFY(b.get(path("k")).body.contains(value));
        for (const Json &read : {many(array({"k"})), prefixed("k"), put("k", 1, "'expect':0"),
                                 put("k", 1, "'expect':0,'required':true"), op("delete", "k")})
            QVERIFY(b.post("kv", array({read})).body.contains(value));
    }

    void theDeepestValueSurvives()
    {
        const QByteArray value = QByteArray(512, '[') + QByteArray(512, ']');
        VERIFY_STATUS(a.call("PUT", path("k"), "{\"forever\":true,\"value\":" + value + '}'), 200);
        QVERIFY(b.post("kv", array({prefixed("k")})).body.contains(value));
    }

    void incrIsExact_data()
    {
        QTest::addColumn<QString>("stored");
        QTest::addColumn<QString>("delta");
        QTest::addColumn<QString>("part");
        QTest::newRow("tenths") << "0.1"
                                << "0.2"
                                << "'value':0.3,";
        QTest::newRow("past 64 bits") << "18446744073709551616"
                                      << "1"
                                      << "'value':18446744073709551617,";
        QTest::newRow("exponents") << "1e3"
                                   << "-25E-1"
                                   << "'value':997.5,";
        QTest::newRow("a whole sum has no point") << "0.5"
                                                  << "0.50"
                                                  << "'value':1,";
        QTest::newRow("too large to count") << "1e999999"
                                            << "1"
                                            << "'reason':'type'";
        QTest::newRow("too long a sum") << QString(4096, '9') << "1"
                                        << "'reason':'limit'";
    }

    void incrIsExact()
    {
        QFETCH(QString, stored);
        QFETCH(QString, delta);
        QFETCH(QString, part);
        VERIFY_STATUS(a.call("PUT", path("k"), jsonText("{'forever':true,'value':" + stored + '}')),
                      200);
        const Response reply =
            b.call("POST", "kv", array({incr("k", "D")}).dump().replace("\"D\"", delta.toUtf8()));
        QVERIFY2(reply.body.contains(jsonText(part)), qPrintable(reply.summary()));
    }

    void aPutReplacesTheExpiryAndAnIncrKeepsIt()
    {
        one(op("incr", "k", "'delta':1,'ttlSeconds':1000"));
        const Json first = get("k");
        const QRegularExpression time(
            "^\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?\\+00:00$");
        QVERIFY(time.match(first["updatedAt"].text()).hasMatch());
        QVERIFY(qAbs(secondsUntil(first["expiresAt"]) - 1000) < 30);
        one(incr("k", 1));
        VERIFY_FIELDS(get("k"), {"value", 2}, {"expiresAt", first["expiresAt"]});
        one(put("k", 1));
        VERIFY_FIELDS(get("k"), {"expiresAt", nullptr});
    }

    void anExpiredEntryIsAbsentBeforeItIsPruned()
    {
        const Json version = one(put("k", 5))["version"];
        const SqlSession unpruned = expire("k");
        VERIFY_FIELDS(get("k"), {"found", false});
        VERIFY_FIELDS(one(many(array({"k"}))), {"rows", array()}, {"missing", array({"k"})});
        VERIFY_FIELDS(one(prefixed("k")), {"rows", array()}, {"truncated", false});
        VERIFY_FIELDS(one(op("delete", "k")), {"reason", "absent"}, {"version", 0});
        VERIFY_FIELDS(one(put("k", 1).with("expect", version)), {"reason", "absent"});
        VERIFY_FIELDS(one(incr("k", 1)), {"value", 1});
        VERIFY_FIELDS(get("k"), {"value", 1}, {"expiresAt", nullptr});
    }

    void expiredEntriesArePruned()
    {
        kv(a, array({op("put", "brief", "'value':1,'ttlSeconds':1"),
                     op("put", "long", "'value':1,'ttlSeconds':999"), put("kept", 1)}));
        QVERIFY(eventually([this] {
            return database.sql("SELECT key FROM laneway.kv WHERE namespace = $1 ORDER BY 1",
                                {queue})
                   == "kept\nlong";
        }));
    }

    void aVersionIsNeverReused()
    {
        const Json first = one(put("k", 1))["version"];
        one(op("delete", "k"));
        one(put("k", 1));
        VERIFY_FIELDS(one(put("k", 2).with("expect", first)), {"reason", "version"});
    }

    void getManySortsRowsAndKeepsTheOrderOfMisses()
    {
        kv(a, array({put("b", 1), put("é", 2), put("B", 3), put("x", 4).with("ns", "other")}));
        const Json result = one(many(array({"z", "é", "b", "x", "B", "b"})));
        QCOMPARE(result["rows"].each("key"), "B b é");
        QCOMPARE(result["rows"][0].keys().join(' '), "expiresAt key updatedAt value version");
        VERIFY_FIELDS(result, {"missing", array({"z", "x"})}, {"truncated", false});
    }

    void getPrefixPages()
    {
        const QString last = QString("a%") + QString::fromUcs4(U"\U0010FFFFz");
        kv(a, array({put("a", 0), put("a%", 1), put("a%1", 2), put(last, 3), put("ab", 4)}));
        const Json first = one(prefixed("a%", "'limit':2"));
        QCOMPARE(first["rows"].each("value"), "1 2");
        VERIFY_FIELDS(first, {"truncated", true}, {"nextAfter", "a%1"});
        const Json second = one(prefixed("a%", "'limit':0,'after':'a%1','keysOnly':true"));
        QCOMPARE(second["rows"].each("key"), last);
        QCOMPARE(second["rows"][0].keys().join(' '), "expiresAt key updatedAt version");
        VERIFY_FIELDS(second, {"truncated", false}, {"nextAfter", nullptr});
    }

    void getPrefixHasADefaultAndAGreatestLimit()
    {
        database.sql(
            "INSERT INTO laneway.kv SELECT '00000000-0000-0000-0000-000000000001', 1, now(),"
            " NULL, $1, 'k' || n, '1' FROM generate_series(1, 1001) n",
            {queue});
        QCOMPARE(one(prefixed("k"))["rows"].size(), 100);
        QCOMPARE(one(prefixed("k", "'limit':5000"))["rows"].size(), 1000);
    }

    void readsShareABudget()
    {
        std::vector<Json> puts;
        std::vector<Json> keys;
        for (int i = 10; i < 90; ++i) {
            keys.emplace_back("k" + QString::number(i));
            puts.push_back(put(keys.back().text(), QString(59'998, 'x')));
        }
        kv(a, puts);
        keys.emplace_back("none");
        // The 70th value of 60,000 bytes crosses 4 MiB.
        const Json results = kv(b, array({many(keys), prefixed("k"), op("get", "k89"),
                                          prefixed("k", "'keysOnly':true")}));
        QCOMPARE(results[0]["rows"].size(), 69);
        VERIFY_FIELDS(results[0], {"truncated", true}, {"missing", array({"none"})});
        VERIFY_FIELDS(results[1], {"rows", array()}, {"truncated", true}, {"nextAfter", ""});
        VERIFY_FIELDS(results[2], {"found", true});
        QCOMPARE(results[3]["rows"].size(), 80);
        VERIFY_FIELDS(one(prefixed("k")), {"truncated", true}, {"nextAfter", "k79"});
    }

    void aCallSeesItsOwnWrites()
    {
        one(put("k", 1));
        const Json results = kv(a, array({many(array({"k"})), prefixed("k"), op("get", "k"),
                                          put("k", 2), op("get", "k")}));
        QCOMPARE(results.each("index"), "0 1 2 3 4");
        QCOMPARE(results[0]["rows"].each("value"), "2");
        QCOMPARE(results[1]["rows"].each("value"), "2");
        QCOMPARE(results[2]["value"], 1);
        QCOMPARE(results[4]["value"], 2);
    }

    void onlyARequiredRefusalUndoesTheCall()
    {
        const Json version = one(put("m", "held"))["version"];
        const Json taken = put("m", 1, "'expect':0");
        QCOMPARE(b.postJson("kv", array({put("a", 1), taken.with("required", true), put("z", 1)})),
                 json("{'ok':false,'reason':'kv_precondition','failedIndex':1,'kvReason':'exists',"
                      "'value':'held'}")
                     .with("version", version));
        QCOMPARE(one(prefixed("a"))["rows"], array());
        QCOMPARE(kv(b, array({put("a", 1), taken, put("z", 1)})).each("applied"),
                 "true false true");
    }

    void aLargeLostPreconditionKeepsItsDetails()
    {
        const QString value(65'534, 'x');
        one(put("k", value));
        VERIFY_FIELDS(
            b.postJson("kv", array({incr("n", 1), put("k", 1, "'expect':0,'required':true")})),
            {"failedIndex", 1}, {"value", value});
    }

    void noOperationsGiveNoResults() { QCOMPARE(kv(a, array()), array()); }

    void pathRoutes()
    {
        const QString entry = path("a/b%2Fc%252F%20/");
        const Json written = a.call("PUT", entry, jsonText("{'value':1,'ttlSeconds':60}")).json();
        VERIFY_FIELDS(written, {"op", "put"}, {"applied", true}, {"key", "a/b/c%2F /"});
        const Response found = b.get(entry);
        VERIFY_FIELDS(found.json(), {"index", 0}, {"op", "get"}, {"found", true}, {"value", 1});
        QCOMPARE(found.headers["etag"], '"' + written["version"].dump() + '"');

        VERIFY_FIELDS(b.call("DELETE", entry, jsonText("{'expect':0,'required':true}")).json(),
                      {"reason", "kv_precondition"}, {"failedIndex", 0});
        VERIFY_FIELDS(b.remove(entry).json(), {"op", "delete"}, {"applied", true});
        VERIFY_FIELDS(b.call("DELETE", entry, "null").json(), {"reason", "absent"});
        const Response missed = a.get(entry);
        VERIFY_STATUS(missed, 200);
        QVERIFY(!missed.headers.contains("etag"));
    }

    void oneRacerCreatesAKey()
    {
        for (int round = 0; round < 10; ++round) {
            const QString key = QString::number(round);
            std::vector<Json> results(8);
            inParallel(8, [&](int i) {
                results[i] = kv(either(i), array({put(key, i).with("op", "putIfAbsent")}))[0];
            });
            QCOMPARE(Json(results).each("applied").count("true"), 1);
            for (const Json &result : results)
                QCOMPARE(result["value"], get(key)["value"]);
        }
    }

    void racingTransfersAreSeenWhole()
    {
        kv(a, array({put("x", 0), put("y", 0)}));
        std::atomic<int> torn = 0;
        inParallel(8, [&](int i) {
            for (int n = 0; n < 50; ++n) {
                if (i < 6) {
                    kv(either(i), i < 3 ? array({incr("x", 1), incr("y", -1)})
                                        : array({incr("y", -1), incr("x", 1)}));
                } else {
                    const Json seen = kv(either(i), array({op("get", "x"), op("get", "y")}));
                    torn += seen[0]["value"].number() != -seen[1]["value"].number();
                }
            }
        });
        QCOMPARE(torn.load(), 0);
        QCOMPARE(get("x")["value"], 300);
    }

    void entriesSurviveACrash()
    {
        const Json version = one(put("k", 1))["version"];
        a.kill();
        database.crash();
        const Response away = b.post("kv", array({op("get", "k")}));
        VERIFY_ERROR(away, 503, "kv_unavailable");
        QCOMPARE(away.headers["retry-after"], "1");

        QVERIFY(database.start() && a.restart() && b.restart());
        VERIFY_FIELDS(get("k"), {"value", 1}, {"version", version});
        QVERIFY(one(put("other", 1))["version"].integer() > version.integer());
    }
};

LANEWAY_SUITE(KvTest)
#include "tst_kv.moc"
