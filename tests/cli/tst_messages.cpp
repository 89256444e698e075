#include "fakeserver.h"
#include "lanectl.h"
#include "shellfixture.h"

using namespace laneway::test;

class MessagesTest : public ShellFixture
{
    Q_OBJECT

private slots:
    void payloadsKeepTheirBytes()
    {
        const QByteArray odd = "{\"z\": 12345678901234567890.10,\"a\":\"\\u00e9\",\"z\":1e999}";
        const QByteArray tall = "{\n  \"tall\": [1,\n 2]\n}";
        shell().write("in", odd + '\n' + tall + '\n');
        VERIFY_PRINTS(sh("lanectl push $Q -f in -o jsonpath=.queued"), "2\n");
        VERIFY_ENDS(sh("lanectl messages list $Q"), 0, odd);
        VERIFY_ENDS(sh("lanectl messages list $Q -o yaml"), 0, odd);
        VERIFY_PRINTS(sh("lanectl tail $Q | lanectl push $Q.tail --wrapped > /dev/null\n"
                         "lanectl pop $Q -n 2 | lanectl push $Q.pop --wrapped > /dev/null\n"
                         "lanectl export $Q -f out.csv; lanectl import $Q.csv out.csv > /dev/null"),
                      "");
        for (const char *copy : {"", ".tail", ".pop", ".csv"}) {
            const QByteArray body =
                a.get("pop/queue/" + queue + copy + "?consumerGroup=g&subscriptionMode=all").body;
            QVERIFY2(body.contains(odd) && body.contains(tall), body);
        }
    }

    void readsFilesAsPeopleSaveThem_data()
    {
        QTest::addColumn<QString>("source");

        QTest::newRow("no last line break") << "printf '{\"n\":1}\\n{\"n\":2}'";
        QTest::newRow("Windows")
            << "printf '\\xEF\\xBB\\xBF{\"n\":1}\\r\\n\\r\\n {\"n\":2} \\r\\n'";
        QTest::newRow("UTF-16")
            << "printf '{\"n\":1}\\r\\n{\"n\":2}\\r\\n' | iconv -f utf8 -t utf16";
        QTest::newRow("laid out") << "jq -n '{n:1},{n:2}'";
        QTest::newRow("an array") << "jq -n '[{n:1},{n:2}]'";
    }

    void readsFilesAsPeopleSaveThem()
    {
        QFETCH(QString, source);
        VERIFY_ENDS(sh(source + " | lanectl push $Q --array --partition-key n"), 0, "queued");
        for (const int number : {1, 2}) {
            QCOMPARE(a.popPartition(queue, QString::number(number)).messages()[0]["data"],
                     object({{"n", number}}));
        }
    }

    void aBadLineIsNamedAndNothingIsSent()
    {
        shell().write("in", "{\"c\":1}\r\n\r\n{\"c\":2\r\n{\"c\":3}\r\n{\"d\":4}\r\n");
        const Ran ran = sh("lanectl push $Q -f in --batch 1 --partition-key c");
        VERIFY_ENDS(ran, 1, "in, line 3: this is not JSON");
        VERIFY_ENDS(ran, 1, "in, line 5: no text or number is at `c`");
        QCOMPARE(ran.errors.count(", line "), 2);
        VERIFY_ENDS(sh("jq -n '[{c:1},{d:2}]' | lanectl push $Q --array --partition-key c"), 1,
                    "line 5: no text");
        VERIFY_ENDS(sh("lanectl import $Q in"), 1, "in, line 3: ");
        VERIFY_ENDS(sh("printf '1\\n\"caf\\xe9\"' | lanectl push $Q"), 1,
                    "line 2: this is not UTF-8");
        VERIFY_ENDS(sh("seq 2 | lanectl push $Q --transaction-id t"), 1, "duplicates");
        VERIFY_ENDS(sh("lanectl push $Q -f missing"), 1, "cannot read missing");
        VERIFY_ENDS(sh("lanectl push $Q --data 1 --dry-run"), 0, "1 message would be pushed");
        QCOMPARE(sh("lanectl push $Q").exitCode, 4);
        QCOMPARE(a.get("resources/queues/" + queue).status, 404);

        VERIFY_ENDS(sh("lanectl import $Q in --skip-bad-lines"), 0, "skipping 1 bad line");
        QCOMPARE(a.pop(queue).messages().size(), 3);
    }

    void saysHowFarAFailedPushGot()
    {
        shell().write("in", "{\"data\":1}\n{\"data\":2,\"headers\":7}\n{\"data\":3}\n");
        VERIFY_ENDS(
            sh("lanectl push $Q -f in --wrapped --batch 1"), 2,
            "line 2 was not stored. 1 of 3 messages had been pushed; none was sent from line 3");
        VERIFY_ENDS(sh("printf '4\\nfive\\n6\\n' | lanectl push $Q --stream"), 1,
                    "1 message had been pushed");
        QCOMPARE(a.pop(queue).messages().each("data"), "1 4");

        FakeServer full([](auto) {
            return FakeServer::reply(201, "[{\"status\":\"buffered\"},{\"status\":\"failed\"}]");
        });
        VERIFY_ENDS(sh("seq 2 | lanectl push $Q --server " + full.url()), 2,
                    "these lines failed: 2");
    }

    void saysWhatAnInterruptLeftInDoubt()
    {
        FakeServer silent([](auto) { return FakeServer::Answer{}; });
        Lanectl run("push q --data 1 --server " + silent.url(), {});
        QTRY_COMPARE_WITH_TIMEOUT(silent.requests.size(), 1, 20'000);
        run.interrupt();
        run.interrupt();
        QCOMPARE(run.finish(), 130);
        QVERIFY2(run.errors.contains("line 1 may or may not be stored"), run.errors);
    }

    void popsAndAcks()
    {
        a.push(queue, "p", "m0 m1 m2");
        const Ran popped = sh("lanectl pop $Q --cg g --from-mode all -o table | tee popped");
        const Json line = Json::parse(popped.output);
        VERIFY_FIELDS(line, {"queue", queue}, {"partition", "p"}, {"transactionId", "m0"},
                      {"retryCount", 0}, {"data", object({{"id", "m0"}})});
        VERIFY_ENDS(sh("lanectl lease extend " + line["leaseId"].text()), 0, "expiresAt");
        const Ran empty = sh("lanectl pop $Q --cg g --timeout 50ms");
        QCOMPARE(empty.exitCode, 4);
        QCOMPARE(empty.output + empty.errors, "");

        VERIFY_PRINTS(sh("lanectl ack --batch popped -o 'jsonpath={[0].success}'"), "true\n");
        VERIFY_ENDS(sh("lanectl ack --batch popped"), 2, "refused 1 of 1 ack");
        VERIFY_PRINTS(sh("lanectl pop $Q --cg g --auto-ack --wait=false | jq -r .transactionId"),
                      "m1\n");
        QCOMPARE(unread("g"), "m2");
    }

    void acksNothingThatItCouldNotPrint()
    {
        a.push(queue, "p", "m0");
        VERIFY_ENDS(sh("lanectl pop $Q --auto-ack --lease-seconds 1 > /dev/full"), 2,
                    "cannot write");
        QCOMPARE(a.pop(queue, "wait=true&timeout=20000").ids(), "m0");
    }

    void commitsATransactionOrSaysWhyNot()
    {
        shell().write("tx", array({pushOperation(queue, "p", "m0 m1")}).dump());
        VERIFY_PRINTS(sh("lanectl tx -f tx -o jsonpath=success"), "true\n");
        VERIFY_ENDS(sh("lanectl tx -f tx"), 2, "nothing was committed");
        QCOMPARE(a.drain(queue), "m0 m1");
    }

    void tailMovesNoCursorUnlessGivenAGroup()
    {
        a.push(queue, "p", "m0 m1 m2");
        const QString ids = " | jq -j .transactionId";
        VERIFY_PRINTS(sh("lanectl tail $Q -n 2 --auto-ack" + ids), "m1m2");
        VERIFY_PRINTS(sh("lanectl tail $Q --from all -n 2" + ids), "m0m1");
        // The push waits until the stored messages have been shown.
        VERIFY_PRINTS(sh("lanectl tail $Q -f --since 1h -n 4 | { head -n 3 > /dev/null\n"
                         "lanectl push $Q --partition p --data 3 --transaction-id m3 > /dev/null\n"
                         "cat; }"
                         + ids),
                      "m3");
        QVERIFY(a.getJson("consumer-groups").find("queueName", queue).isMissing());

        VERIFY_PRINTS(sh("lanectl tail $Q --cg g --from all -n 3 --auto-ack" + ids), "m0m1m2");
        QCOMPARE(unread("g"), "m3");
    }

    void usersTextCannotSteerATerminal()
    {
        const QString hostile = QString("\033]0;x\a") + QChar(0x9B) + "2J" + QChar(0x202E);
        a.push(array({pushItem(queue, QString("p") + QChar(0x9B), "m0").with("payload", hostile)}));
        a.ack(a.pop(queue).ackItem("m0", "dlq").with("error", hostile));
        for (const char *command :
             {"tail $Q", "dlq list $Q -o wide", "dlq causes $Q", "dlq list $Q -o json", "export $Q",
              "dlq list $Q -o yaml", "dlq list $Q -o jsonpath=messages.0.errorMessage",
              "export $Q --dead-letters --format csv", "queue describe $Q"}) {
            const Ran ran = shell().atTerminal(QString("lanectl --no-color -q ") + command);
            VERIFY_ENDS(ran, 0, "\\u009b");
            for (const int code : {0x1B, 0x07, 0x9B, 0x202E})
                QVERIFY2(!QString::fromUtf8(ran.output).contains(QChar(code)), command);
        }
        VERIFY_PRINTS(sh("lanectl dlq list $Q -o jsonpath=messages.0.errorMessage"),
                      hostile + '\n');
        VERIFY_ENDS(sh("lanectl why $'\\e[2J'"), 2, "named \\u001b[2J");
    }

    void showsProgressOnlyOnATerminal()
    {
        VERIFY_ENDS(shell().atTerminal("seq 3 | lanectl push $Q"), 0, "...] 0 of 3 messages");
        QCOMPARE(sh("seq 3 | lanectl push $Q").errors, "");
    }
};

LANEWAY_SUITE(MessagesTest)
#include "tst_messages.moc"
