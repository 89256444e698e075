#include "api/rawpush.h"
#include "support/cellfixture.h"

using namespace laneway::test;

class BadInputTest : public CellFixture
{
    Q_OBJECT

private slots:
    void anInvalidPayloadStoresNothing_data()
    {
        QTest::addColumn<QByteArray>("payload");
        QTest::addColumn<QString>("error");
        const auto row = [](const char *name, const QByteArray &payload,
                            const char *error = "payload") {
            QTest::newRow(name) << payload << error;
        };
        row("a cut literal", "{\"a\":tru}");
        row("a double comma", "[1,,2]");
        row("a trailing comma", "[1,]");
        row("a leading zero", "[01]");
        row("a bare fraction", "[1.]");
        row("NaN", "NaN");
        row("a bare key", "{a:1}");
        row("mismatched brackets", "[{]}");
        row("an unknown escape", "\"\\q\"");
        row("a short escape", "\"\\u12\"");
        row("a raw newline", "\"a\nb\"");
        row("a raw NUL", QByteArray("\"a\0b\"", 5));
        row("a stray byte", "\"\xff\"", "UTF-8");
        row("a stray byte in a key", "{\"\x80\":1}", "UTF-8");
        row("an overlong encoding", "\"\xc0\xaf\"", "UTF-8");
        row("an encoded surrogate", "\"\xed\xa0\x80\"", "UTF-8");
        row("513 levels", nestedArrays(513), "512");
        row("a million levels", nestedArrays(1'000'000), "512");
    }

    void anInvalidPayloadStoresNothing()
    {
        QFETCH(QByteArray, payload);
        QFETCH(QString, error);
        const QByteArray items = rawItem(queue, "1") + ',' + rawItem(queue, payload);
        VERIFY_ERROR(a.call("POST", "push", rawPush(items)), 400, error);
        VERIFY_ERROR(a.call("POST", "transaction", rawTransaction(items)), 400, error);
        VERIFY_STATUS(a.get("resources/queues/" + queue), 404);
    }

    void aBodyMustBeAJsonObject()
    {
        for (const char *path : {"push", "ack", "ack/batch", "transaction", "configure"}) {
            for (const char *body : {"", "not json", "{\"items\":[]", "{} {}"})
                VERIFY_ERROR(a.call("POST", path, body), 400, "bad body: ");
            for (const char *body : {"[]", "null", "7"})
                VERIFY_STATUS(a.call("POST", path, body), 400);
        }
    }

    void aMissingOrMistypedFieldIsNamed_data()
    {
        QTest::addColumn<QString>("path");
        QTest::addColumn<Json>("body");
        QTest::addColumn<QString>("field");
        const auto row = [](const char *path, const char *fault, const char *field,
                            const Json &body) {
            QTest::addRow("%s: %s %s", path, fault, field) << path << body << field;
        };
        const Json item = pushItem("refused", "p", "x");
        const auto push = [&](const Json &second) {
            return object({{"items", array({item, second})}});
        };
        const auto transaction = [](const Json &operation) {
            return object({{"operations", array({operation})}});
        };

        row("push", "no", "items", object());
        row("push", "mistyped", "items", object({{"items", item}}));
        row("push", "a number among the", "item", push(7));
        row("push", "no", "queue", push(item.without("queue")));
        row("push", "data for", "payload", push(item.without("payload").with("data", 1)));
        for (const char *field : {"queue", "partition", "transactionId"}) {
            row("push", "mistyped", field, push(item.with(field, 7)));
            row("transaction", "mistyped", field,
                transaction(item.with("type", "push").with(field, 7)));
        }
        for (const char *field : {"transactionId", "partitionId", "leaseId", "status", "error"}) {
            row("ack", "mistyped", field, object({{field, 7}}));
            row("ack/batch", "mistyped", field,
                object({{"acknowledgments", array({object({{field, true}})})}}));
        }
        row("ack", "mistyped", "consumerGroup", object({{"consumerGroup", array()}}));
        row("ack/batch", "mistyped", "consumerGroup", object({{"consumerGroup", 7}}));
        row("ack/batch", "mistyped", "acknowledgments", object({{"acknowledgments", "all"}}));
        row("transaction", "mistyped", "requiredLeases",
            object({{"operations", array()}, {"requiredLeases", 7}}));
        row("transaction", "mistyped", "items",
            transaction(object({{"type", "push"}, {"items", 7}})));
    }

    void aMissingOrMistypedFieldIsNamed()
    {
        QFETCH(QString, path);
        QFETCH(Json, body);
        QFETCH(QString, field);
        const Response response = a.post(path, body);
        VERIFY_ERROR(response, 400, field);
        QVERIFY2(response.error().startsWith("bad body: "), response.body);
        VERIFY_STATUS(a.get("resources/queues/refused"), 404);
    }

    void aMistypedPopParameterIsNamed()
    {
        a.push(queue, "p", "x");
        for (const char *name :
             {"batch", "partitions", "wait", "timeout", "autoAck", "leaseSeconds"}) {
            for (const char *value : {"many", "1.5", "99999999999999999999999"})
                VERIFY_ERROR(a.get("pop/queue/" + queue + '?' + name + '=' + value), 400, name);
        }
        QCOMPARE(a.pop(queue).ids(), "x");
    }

    void controlCharactersAreRefusedInNames()
    {
        for (const QString &name : {QString("a\nb"), QString("a") + QChar(0), QString("\x1f")}) {
            for (const char *field : {"queue", "partition", "transactionId"}) {
                const Json items = array({pushItem(queue, "p", "x").with(field, name)});
                VERIFY_ERROR(a.post("push", object({{"items", items}})), 400,
                             "bad body: control characters are not allowed in queue, partition or "
                             "transactionId");
                VERIFY_ERROR(
                    a.post("transaction",
                           object({{"operations", array({items[0].with("type", "push")})}})),
                    400, "control characters");
            }
            VERIFY_STATUS(a.post("configure", object({{"queue", name}})), 400);
            VERIFY_STATUS(a.post("ack", object({{"consumerGroup", name}})), 400);
            VERIFY_STATUS(a.get("pop/queue/" + encoded(name)), 400);
            VERIFY_STATUS(a.get("pop/queue/" + queue + "?consumerGroup=" + encoded(name)), 400);
        }
        VERIFY_STATUS(a.get("resources/queues/" + queue), 404);
    }

    void namesMustBeUtf8()
    {
        VERIFY_STATUS(a.get("pop/queue/%FF"), 400);
        VERIFY_STATUS(a.get("pop/queue/" + queue + "/partition/%C0%AF"), 400);
        VERIFY_STATUS(a.get("pop/queue/" + queue + "?consumerGroup=%FF"), 400);
        VERIFY_STATUS(a.get("pop?namespace=%FF"), 400);
    }

    void namesAreLimitedTo512Bytes()
    {
        const QString longest(256, QChar(0xe9));
        const QString tooLong = longest + 'x';
        for (const char *field : {"queue", "partition"}) {
            const Response response = a.post(
                "push",
                object({{"items", array({pushItem(queue, "p", "x").with(field, tooLong)})}}));
            VERIFY_ERROR(response, 400, "512");
            VERIFY_ERROR(response, 400, field);
        }
        VERIFY_ERROR(a.post("configure", object({{"queue", tooLong}})), 400, "512");
        VERIFY_ERROR(a.get("pop/queue/" + encoded(tooLong)), 400, "512");
        VERIFY_ERROR(a.get("pop/queue/" + queue + "?consumerGroup=" + encoded(tooLong)), 400,
                     "512");

        a.push(longest, longest, "x");
        b.ackAll(b.popPartition(longest, longest,
                                "subscriptionMode=all&consumerGroup=" + encoded(longest)));
    }

    void aTransactionIdIsLimitedTo65535Bytes()
    {
        const QString longest(65535, 'x');
        VERIFY_ERROR(
            a.post("push", object({{"items", pushItems(queue, "p", "ok " + longest + 'x')}})), 400,
            "bad body: transactionId of item 1 exceeds the 65535-byte limit");
        QCOMPARE(a.push(queue, "p", longest).each("status"), "queued");
        QCOMPARE(b.push(queue, "p", longest).each("status"), "duplicate");
        const Popped popped = b.pop(queue);
        QVERIFY(popped.ids() == longest);
        VERIFY_FIELDS(a.ack(popped.ackItem(longest, "dlq")), {"dlq", true});
    }

    void aRequestIsLimitedTo100000Items()
    {
        const QByteArray item = rawItem(queue, "1");
        const QByteArray most = (item + ',').repeated(99'999) + item;
        const QByteArray acks =
            "{\"acknowledgments\":[" + QByteArray("{},").repeated(100'000) + "{}]}";
        for (const Response &response :
             {a.call("POST", "push", rawPush(most + ',' + item)),
              a.call("POST", "transaction", rawTransaction(most + ',' + item)),
              a.call("POST", "ack/batch", acks)}) {
            VERIFY_STATUS(response, 400);
            QVERIFY2(response.error().remove(',').contains("100000"), response.body);
        }
        QCOMPARE(a.call("POST", "push", rawPush(most)).body.count("\"queued\""), 100'000);
        QCOMPARE(b.getJson("resources/queues/" + queue)["totals"]["total"], 100'000);
    }

    void extremeNumbersAreServedOrRefusedButNeverBreak()
    {
        const auto isHandled = [](const Response &response) {
            return response.status >= 200 && response.status < 500;
        };
        for (const qint64 number : {qint64(INT32_MAX), qint64(INT32_MIN), qint64(1) << 52}) {
            for (const char *name : {"batch", "partitions", "leaseSeconds", "timeout"}) {
                const QString own = uniqueName();
                a.push(own, "p", "x");
                const Response response =
                    a.get(QString("pop/queue/%1?wait=true&%2=%3").arg(own, name).arg(number));
                QVERIFY2(isHandled(response), qPrintable(name + response.summary()));
            }
            for (const char *name : {"leaseTime", "retryLimit", "delayedProcessing", "windowBuffer",
                                     "dedupWindowSeconds", "maxWaitTimeSeconds"}) {
                const QString own = uniqueName();
                QVERIFY2(isHandled(a.post("configure", object({{"queue", own}, {name, number}}))),
                         name);
                QCOMPARE(a.push(own, "p", "x").each("status"), "queued");
                QVERIFY2(isHandled(a.get("pop/queue/" + own)), name);
            }
            a.push(queue, QString::number(number), "x");
            QVERIFY(isHandled(a.post("lease/" + a.pop(queue).leaseId() + "/extend",
                                     object({{"seconds", number}}))));
        }
    }

    void refusedRequestsDoNotHarmTheirNeighbours()
    {
        a.push(queue, "p", "m0");
        std::atomic<bool> done = false;
        inParallel(4, [&](int worker) {
            if (worker == 0) {
                for (int i = 1; i < 100; ++i)
                    a.push(queue, "p", "m" + QString::number(i));
                done = true;
            }
            const Json stranger = object({{"partitionId", unknownUuid}, {"transactionId", "x"}});
            while (!done) {
                a.call("POST", "push", rawPush(rawItem(queue, "[1,,2]")));
                a.transact(array({pushOperation(queue, "p", "lost m0")}));
                a.transact(array({pushOperation(queue, "p", "lost"), ackOperation(stranger)}));
                a.ack(stranger.with("partitionId", "malformed"));
            }
        });
        QCOMPARE(b.drain(queue), numberedIds("m", 100));
    }
};

LANEWAY_SUITE(BadInputTest)
#include "tst_badinput.moc"
