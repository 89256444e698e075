#include "letterfixture.h"

#include <QDateTime>

using namespace laneway::test;

class LettersTest : public LetterFixture
{
    Q_OBJECT

    void failOne(const QString &partition, const QString &id, const QString &error) const
    {
        a.push(queue, partition, id);
        failAll("g", error);
    }

    /// The rows of `table` that belong to `queue`, as the end of a statement.
    static QString ofQueue(const QString &table)
    {
        return table + " WHERE queue_id = (SELECT id FROM laneway.queues WHERE name = $1)";
    }

private slots:
    void groupsErrorsByCause()
    {
        failOne("p1", "a", "timed out after 5003 ms");
        failOne("p1", "b", "no address for cust-7");
        failOne("p2", "c", "timed out after 61 ms");
        failAll("h", "timed out after 9 ms");

        const Json page = causes();
        VERIFY_FIELDS(page, {"total", 2}, {"deadLetters", 6}, {"next", nullptr});
        const Json cause = page["items"][0];
        const Json rows = letters("cause=" + cause["cause"].text())["items"];
        QCOMPARE(rows.size(), 5);
        VERIFY_FIELDS(cause, {"text", "timed out after ‹n› ms"}, {"sample", "timed out after 9 ms"},
                      {"count", 5}, {"partitions", 2}, {"queues", array({queue})},
                      {"groups", array({"g", "h"})}, {"arriving", true},
                      {"firstSeen", rows[4]["failedAt"]}, {"lastSeen", rows[0]["failedAt"]});
        QCOMPARE(cause["hourly"].size(), 24);
        QCOMPARE(cause["hourly"][22].integer() + cause["hourly"][23].integer(), 5);

        QCOMPARE(causes("group=g")["items"].each("count"), "2 1");
        const Json rest = causes("limit=1&after=" + causes("limit=1")["next"].text());
        VERIFY_FIELDS(rest, {"next", nullptr}, {"items", array({page["items"][1]})});
    }

    void filtersAndPagesTheWholeSet()
    {
        failOne("p1", "a", "Card declined");
        failOne("p2", "b", QString("smtp") + QChar(0) + "down");
        failOne("p1", "c", "100% full");
        const Json all = letters()["items"];
        QCOMPARE(all.each("transactionId"), "c b a");
        QCOMPARE(all[1]["error"], Json(QString("smtp") + QChar(0) + "down"));

        QCOMPARE(letterIds("partition=p1"), "a c");
        QCOMPARE(letterIds("q=CARD"), "a");
        QCOMPARE(letterIds("q=%25"), "c");
        QCOMPARE(letterIds("ids=" + all[0]["id"].text() + ',' + all[2]["id"].text()), "a c");
        VERIFY_FIELDS(letters("group=none"), {"items", array()}, {"total", 0}, {"next", nullptr});

        const Json first = letters("limit=2");
        VERIFY_FIELDS(first, {"total", 3}, {"items", array({all[0], all[1]})});
        VERIFY_FIELDS(letters("limit=2&after=" + first["next"].text()), {"total", 3},
                      {"items", array({all[2]})}, {"next", nullptr});
    }

    void aSearchOfManyLettersGoesInSteps()
    {
        failOne("p", "first", "needle");
        failOne("p", "hay", "boom");
        database.sql("INSERT INTO laneway.dead_letters (queue_id, partition_id, message_offset, "
                     "pushed_at, failed_at, "
                     "failures, deliveries, group_name, id_hash, signature, error, body) "
                     "SELECT queue_id, partition_id, message_offset, pushed_at, clock_timestamp(), "
                     "failures, "
                     "deliveries, group_name, id_hash, signature, error, body FROM "
                     "generate_series(1, 26000), "
                     "(SELECT * FROM laneway.dead_letters ORDER BY id DESC LIMIT 1) last");
        failOne("p", "last", "needle");
        for (const auto &[order, near, far] :
             {std::tuple("desc", "last", "first"), std::tuple("asc", "first", "last")}) {
            const QString query = QString("q=needle&order=") + order;
            const Json step = letters(query);
            QCOMPARE(step["items"].each("transactionId"), near);
            VERIFY_FIELDS(step["scan"], {"of", 26003}, {"complete", false});
            QVERIFY(step["scan"]["scanned"].integer() < 26003 && step["total"].isNull());
            const Json rest = letters(query + "&after=" + encoded(step["next"].text()));
            QCOMPARE(rest["items"].each("transactionId"), far);
            VERIFY_FIELDS(rest["scan"], {"scanned", 26003}, {"complete", true});
        }
    }

    void searchesLargePayloads()
    {
        const QString payload = QString(20'000, 'x') + "needle";
        a.push(array({pushItem(queue, "p", "big").with("payload", payload)}));
        failOne("p", "small", "boom");
        QCOMPARE(letterIds("q=needle"), "big");
        QCOMPARE(letters("q=needle")["total"], 1);
        QCOMPARE(causes("q=needle")["deadLetters"], 1);
    }

    void countsAnyPeriodExactly()
    {
        a.push(queue, "p", numberedIds("m", 20));
        failAll("g");
        database.sql("UPDATE "
                         + ofQueue("laneway.dead_letters SET failed_at = timestamptz "
                                   "'2020-01-01Z' + message_offset * interval '5 min'"),
                     {queue});
        const QDateTime start = QDateTime::fromString("2020-01-01T00:00:00Z", Qt::ISODate);
        const auto at = [&](int minute) {
            return start.addSecs(minute * 60).toString(Qt::ISODate);
        };
        for (const int from : {0, 3, 10, 25}) {
            for (const int to : {0, 6, 10, 20, 29, 61, 200}) {
                const QString period = "from=" + at(from) + "&to=" + at(to);
                if (to < from) {
                    VERIFY_ERROR(b.get("ops/dead-letters?" + period), 400, "earlier than from");
                    continue;
                }
                const int expected = std::min((to + 4) / 5, 20) - (from + 4) / 5;
                const Json page = letters(period);
                QCOMPARE(page["items"].size(), expected);
                QCOMPARE(page["total"], expected);
                QCOMPARE(causes(period)["deadLetters"], expected);
            }
        }
        VERIFY_FIELDS(causes("from=" + at(3) + "&to=" + at(29))["items"][0], {"arriving", false},
                      {"firstSeen", "2020-01-01T00:05:00.000Z"},
                      {"lastSeen", "2020-01-01T00:25:00.000Z"});
        QVERIFY(eventually([&] {
            return database.sql(ofQueue("SELECT count(*) FROM laneway.letter_tallies"), {queue})
                   == "10";
        }));
        QCOMPARE(letters()["total"], 20);
    }

    void describesOneLetter()
    {
        const QByteArray payload = "{ \"z\": 9007199254740993, \"a\": 1.10 }";
        a.call("POST", "push",
               "{\"items\":[{\"queue\":\"" + queue.toUtf8()
                   + "\",\"headers\":{\"k\":\"v\"},\"payload\":" + payload + "}]}");
        failOne("Default", "b", "boom");
        a.push(queue, "Default", "c d e");
        a.ackAll(a.pop(queue, as("g", "batch=2")));

        const Json row = letters("order=asc")["items"][0];
        const Json letter = b.getJson("ops/dead-letter?id=" + row["id"].text());
        QCOMPARE(letter.mismatch(row), "");
        VERIFY_FIELDS(letter, {"payload", QString(payload)}, {"group", "g"}, {"offset", 0},
                      {"discardedAt", nullptr}, {"laterProcessed", 2});
        QCOMPARE(letter["envelope"]["headers"]["k"], "v");
        VERIFY_FIELDS(letter["strip"], {"cursor", 4}, {"head", 5});
    }

    void refusesBadInput()
    {
        failOne("p", "a", "boom");
        for (const QString field : {"cause", "after", "ids", "from", "sort", "colour"}) {
            for (const QString route : {"ops/dead-letters?", "ops/causes?"}) {
                const Response response = a.get(route + field + "=zz");
                QCOMPARE(response.status, 400);
                VERIFY_CONTAINS(response.error(), field);
            }
        }
        VERIFY_ERROR(a.get("ops/causes?from=2021-01-02&to=2021-01-01"), 400,
                     "is earlier than from");
        QCOMPARE(a.get("ops/causes?queue=missing").status, 404);
        QCOMPARE(a.get(QString("ops/dead-letter?id=") + unknownUuid).status, 404);
    }

    void theBinHidesLettersUntilTheyAreRestored()
    {
        failOne("p", "a", "boom");
        failOne("p", "b", "bang");
        const Json before = letters()["items"];
        const Json previewed = preview(onLetters("discard", object({{"q", "boom"}})));
        failOne("p", "late", "boom");
        VERIFY_FIELDS(apply(previewed), {"state", "done"}, {"done", 1});

        QCOMPARE(letterIds(), "b late");
        QCOMPARE(b.deadLetters(queue).each("transactionId"), "late b");
        QCOMPARE(causes()["deadLetters"], 2);
        QCOMPARE(causes("bin=true")["items"].each("text"), "boom");
        QVERIFY(
            isTime(b.getJson("ops/dead-letter?id=" + before[1]["id"].text())["discardedAt"], 3));

        act(onLetters("restore"));
        QCOMPARE(letters()["items"][2], before[1]);
        QCOMPARE(letters("bin=true")["total"], 0);
        QCOMPARE(a.post("ops/previews", onLetters("restore")).json()["code"], "nothing_matches");
    }

    void undoRestoresOnlyItsOwnDiscard()
    {
        failPartitions(620, "g");
        act(onLetters("discard", object({{"partition", "p7"}})));
        const Json discard = act(onLetters("discard"));
        VERIFY_FIELDS(discard, {"done", 619}, {"undoable", true});
        QCOMPARE(act(object({{"action", "undo"}, {"operationId", discard["id"]}}))["done"], 619);
        QCOMPARE(letters()["total"], 619);
        QCOMPARE(letters("bin=true")["items"].each("partition"), "p7");
    }

    void theBinIsEmptiedAfterSevenDays()
    {
        failOne("p", "old", "boom");
        failOne("p", "young", "boom");
        act(onLetters("discard"));
        database.sql("UPDATE "
                         + ofQueue("laneway.discarded_letters SET discarded_at = now() - "
                                   "interval '169 h' + message_offset * interval '2 h'"),
                     {queue});
        QVERIFY(eventually([&] { return letterIds("bin=true") == "young"; }));
    }

    void aFilterReadsTimesInItsZone()
    {
        failOne("p", "a", "boom");
        database.sql("UPDATE "
                         + ofQueue("laneway.dead_letters SET failed_at = '2020-01-01 06:00Z'"),
                     {queue});
        const Json noon = object({{"from", "2020-01-01 12:00"}});
        QCOMPARE(a.post("ops/previews", onLetters("discard", noon)).status, 409);
        QCOMPARE(preview(onLetters("discard", noon.with("zone", "Asia/Tokyo")))["count"], 1);
    }
};

LANEWAY_SUITE(LettersTest)
#include "tst_letters.moc"
