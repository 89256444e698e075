#include "api/rawpush.h"
#include "support/cellfixture.h"

using namespace laneway::test;

class OddInputTest : public CellFixture
{
    Q_OBJECT

private slots:
    void payloadBytesComeBackExactly_data()
    {
        QTest::addColumn<QByteArray>("payload");
        const auto row = [](const char *name, const QByteArray &payload) {
            QTest::newRow(name) << payload;
        };
        row("null", "null");
        row("false", "false");
        row("an empty string", "\"\"");
        row("key order and repeats", "{\"z\":1,\"a\":2,\"z\":3}");
        row("white space", "{ \"a\" :\t[ 1 ,\r\n2 ] }");
        row("number spellings", "[1.10,-0,1E+2,0.000]");
        row("an integer past 64 bits", "123456789012345678901234567890");
        row("a number past a double", "1e400");
        row("escapes", "\"\\u0041\\/\\n\\\\\\\"\"");
        row("an escaped NUL", "{\"\\u0000\":\"\\u0000\"}");
        row("a lone surrogate", "\"\\ud83d\"");
        row("emoji", "\"\xf0\x9f\x9a\x9a\"");
        row("512 levels", nestedArrays(512));
    }

    void payloadBytesComeBackExactly()
    {
        QFETCH(QByteArray, payload);
        VERIFY_STATUS(a.call("POST", "push", rawPush(rawItem(queue, payload))), 201);
        VERIFY_STATUS(a.call("POST", "transaction", rawTransaction(rawItem(queue, payload))), 200);
        for (const BrokerProcess *broker : {&a, &b}) {
            const QByteArray body =
                broker
                    ->get("pop/queue/" + queue
                          + "?subscriptionMode=all&consumerGroup=" + uniqueName("g"))
                    .body;
            const QByteArray member = "\"data\":" + payload;
            QVERIFY2(body.count(member + ',') + body.count(member + '}') == 2, body);
        }
    }

    void oddNamesWorkEverywhere_data()
    {
        QTest::addColumn<QString>("name");
        QTest::newRow("slashes") << "a/b//c";
        QTest::newRow("percent signs") << "100%2F%";
        QTest::newRow("plus and space") << " a+b c ";
        QTest::newRow("quotes") << "it's \"so\"; --";
        QTest::newRow("backslash") << "a\\b\\";
        QTest::newRow("query syntax") << "a?b=c&d#e";
        QTest::newRow("array syntax") << "{a,NULL}";
        QTest::newRow("dots") << "..";
        QTest::newRow("emoji") << "\xf0\x9f\x9a\x9a\xc3\xa9";
    }

    void oddNamesWorkEverywhere()
    {
        QFETCH(QString, name);
        const QString group = "subscriptionMode=all&consumerGroup=" + encoded(name);
        VERIFY_FIELDS(a.configure(name, object({{"namespace", name}})), {"queue", name},
                      {"namespace", name});
        VERIFY_FIELDS(a.push(array({pushItem(name, name, name)}))[0], {"queueName", name},
                      {"transaction_id", name}, {"status", "queued"});

        Popped popped = b.popPartition(name, name, group);
        VERIFY_FIELDS(popped.body, {"queue", name}, {"partition", name}, {"consumerGroup", name});
        VERIFY_FIELDS(a.ack(popped.ackItem(name, "retry")), {"success", true},
                      {"transactionId", name});
        popped = a.pop(name, group);
        VERIFY_FIELDS(b.transact(array({ackOperation(popped.ackItem(name, "retry"))})),
                      {"success", true});
        popped = b.discover(group + "&namespace=" + encoded(name));
        VERIFY_FIELDS(a.ack(popped.ackItem(name, "dlq").with("error", name)), {"dlq", true});
        VERIFY_FIELDS(b.deadLetters(name)[0], {"queue", name}, {"partition", name},
                      {"consumerGroup", name}, {"transactionId", name}, {"errorMessage", name});
    }

    void plusIsASpaceOnlyInAQuery()
    {
        a.push(queue + "+x", "p", "x");
        VERIFY_FIELDS(a.getJson("pop/queue/" + queue + "+x?consumerGroup=a+b&subscriptionMode=all"),
                      {"queue", queue + "+x"}, {"consumerGroup", "a b"});
    }

    void escapesInNamesAndIdsAreDecoded()
    {
        const QByteArray item = "{\"qu\\u0065ue\":\"" + queue.toUtf8()
                                + "\\u0026\",\"partition\":\"a\\/"
                                  "b\",\"transactionId\":\"\\ud83d\\ude9a\",\"payload\":1}";
        VERIFY_STATUS(a.call("POST", "push", rawPush(item)), 201);
        QCOMPARE(b.push(queue + '&', "a/b", "\xf0\x9f\x9a\x9a").each("status"), "duplicate");
    }

    void namesAreCaseSensitive()
    {
        a.push(queue, "p", "x");
        QCOMPARE(a.pop(queue.toUpper()).ids(), "");
        QCOMPARE(a.popPartition(queue, "P").ids(), "");
    }

    void aByteOrderMarkIsSkipped()
    {
        VERIFY_STATUS(a.call("POST", "push", "\xef\xbb\xbf" + rawPush(rawItem(queue, "7"))), 201);
        QCOMPARE(a.pop(queue).messages().each("data"), "7");
    }

    void anErrorTextMayHoldNul()
    {
        const QString error = QString("before") + QChar(0) + "after\nline";
        a.push(queue, "p", "x y");
        VERIFY_FIELDS(a.ack(a.pop(queue).ackItem("x", "dlq").with("error", error)), {"dlq", true});
        VERIFY_FIELDS(b.transact(array(
                          {ackOperation(a.pop(queue).ackItem("y", "dlq").with("error", error))})),
                      {"success", true});
        const Json letters = a.deadLetters(queue);
        QCOMPARE(letters.each("transactionId"), "y x");
        for (const Json &letter : letters.elements()) {
            VERIFY_CONTAINS(letter["errorMessage"], "before");
            VERIFY_CONTAINS(letter["errorMessage"], "after\nline");
        }
    }
};

LANEWAY_SUITE(OddInputTest)
#include "tst_oddinput.moc"
