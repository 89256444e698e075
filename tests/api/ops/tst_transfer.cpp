#include "actionfixture.h"
#include "support/curl.h"

using namespace laneway::test;

class TransferTest : public ActionFixture
{
    Q_OBJECT

    [[nodiscard]] QByteArray exported(const QString &query) const
    {
        const Download download = curl(b.port(), "/api/v1/ops/export?" + query, {"--fail"});
        if (download.exitCode != 0)
            fail("curl ended with " + QString::number(download.exitCode));
        return download.output;
    }
    [[nodiscard]] Json upload(const QByteArray &file) const
    {
        const Response response = a.call("POST", "ops/imports?queue=" + queue, file);
        if (response.status != 200)
            fail(response.summary());
        return response.json();
    }
    [[nodiscard]] Json importOf(const Json &uploaded) const
    {
        return request("import", object({{"importId", uploaded["importId"]}}));
    }
    static QByteArray lines(int count)
    {
        QByteArray file;
        for (int i = 0; i < count; ++i) {
            file += QString(R"({"partition":"p%1","transactionId":"m%2","payload":%2})")
                        .arg(i % 3)
                        .arg(i)
                        .toUtf8()
                    + '\n';
        }
        return file;
    }

private slots:
    void anExportImportsWithEveryByte_data()
    {
        QTest::addColumn<QString>("format");
        QTest::newRow("ndjson") << "ndjson";
        QTest::newRow("csv") << "csv";
    }

    void anExportImportsWithEveryByte()
    {
        QFETCH(QString, format);
        const QByteArray payload = "{\"id\": 9007199254740993,\r\n \"price\": 1.10}";
        const QString source = queue + "-source";
        VERIFY_STATUS(a.call("POST", "push",
                             R"({"items":[{"partition":"=p","transactionId":"@1","priority":3,)"
                             R"("headers":{"a":"b"},"queue":")"
                                 + source.toUtf8() + R"(","payload":)" + payload + "}]}"),
                      201);
        a.push(source, "=p", "second");

        const QByteArray file = exported("queue=" + source + "&format=" + format);
        QCOMPARE(file.contains(",'=p,"), format == "csv");
        act(importOf(upload(file)));

        const Response popped = b.get("pop/queue/" + queue + "?" + as("g", "batch=10"));
        QVERIFY(popped.body.contains(payload));
        const Json messages = popped.json()["messages"];
        QCOMPARE(messages.each("transactionId"), "@1 second");
        VERIFY_FIELDS(messages[0], {"partition", "=p"}, {"priority", 3},
                      {"headers", object({{"a", "b"}})});
    }

    void exportsDeadLettersWithTheirErrors()
    {
        a.push(queue, "p", "a");
        const Popped popped = a.pop(queue, as("g"));
        a.ack(popped.ackItem("a", "dlq").with("error", "=HYPERLINK(1)"));
        const QString query = "what=deadLetters&queue=" + queue;
        VERIFY_FIELDS(Json::parse(exported(query)), {"error", "=HYPERLINK(1)"}, {"group", "g"},
                      {"transactionId", "a"}, {"offset", 0});
        QVERIFY(exported(query + "&format=csv").contains(",'=HYPERLINK(1),"));
        QCOMPARE(exported(query + "&group=g&q=nothing-like-it"), "");
    }

    void aWrongExportIsAnErrorAndNotAFile()
    {
        VERIFY_ERROR(b.get("ops/export?queue=" + queue), 404, queue);
        VERIFY_ERROR(b.get("ops/export?queue=q&format=xml"), 400, "ndjson, csv");
    }

    void countsDuplicatesAndOffersNewIds()
    {
        a.push(queue, "p0", "m0");
        const Json body = importOf(upload(lines(4) + lines(2)));
        const Json shown = preview(body);
        QCOMPARE(effect(shown, "duplicates"), 3);
        QCOMPARE(effect(shown, "messages"), 3);
        apply(shown);
        QCOMPARE(drained("g"), "m0 m1 m2 m3");

        const Json again = preview(body);
        QCOMPARE(effect(again, "duplicates"), 6);
        act(again["warnings"][0]["fix"]["request"]);
        QCOMPARE(drained("g").split(' ').size(), 6);
    }

    void badLinesAreNamedAndStopItUnlessSkipped()
    {
        const Json uploaded = upload(
            lines(1) + "{\"payload\":\n\n{\"payload\":1,\"priority\":99}\n{\"partition\":\"p\"}");
        VERIFY_FIELDS(uploaded, {"format", "ndjson"}, {"messages", 1}, {"errorCount", 3});
        QCOMPARE(uploaded["errors"].each("line"), "2 4 5");
        VERIFY_CONTAINS(uploaded["errors"][1]["error"], "priority");
        VERIFY_ERROR(a.post("ops/previews", importOf(uploaded)), 400, "Line 2");
        VERIFY_STATUS(b.get("resources/queues/" + queue), 404);

        act(importOf(uploaded).with("skipBadLines", true));
        QCOMPARE(drained("g"), "m0");
    }

    void aLongImportOutlivesItsBrokerAndKeepsItsOrder()
    {
        constexpr int count = 24'000;
        a.configure(queue, object({{"dedupWindowSeconds", 0}}));
        const Json shown = preview(importOf(upload(lines(count))));
        HttpConnection starting =
            a.begin("POST", "ops/operations", object({{"previewId", shown["id"]}}).dump());
        QVERIFY(eventually(
            [&] { return b.get("ops/operations/" + shown["id"].text()).status == 200; }));
        a.kill();
        VERIFY_FIELDS(ended(b, shown["id"]), {"state", "done"}, {"done", count});

        const QList<QByteArray> file = exported("queue=" + queue).trimmed().split('\n');
        QCOMPARE(file.size(), count);
        for (int i = 0; i < count; ++i)
            QCOMPARE(Json::parse(file[i])["payload"], i % (count / 3) * 3 + i / (count / 3));
    }

    void anUnusedUploadExpires()
    {
        const Json uploaded = upload(lines(3));
        database.sql("UPDATE laneway.imports SET expires_at = now()");
        VERIFY_ERROR(a.post("ops/previews", importOf(uploaded)), 404, "upload the file again");
        while (database.sql("SELECT laneway.expire_imports(NULL, 100000) IS NULL") != "t") {
        }
        QCOMPARE(database.sql("SELECT count(*) FROM laneway.import_messages"), "0");
    }
};

LANEWAY_SUITE(TransferTest)
#include "tst_transfer.moc"
