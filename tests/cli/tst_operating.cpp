#include "cli/command.h"
#include "fakeserver.h"
#include "shellfixture.h"

#include <QRegularExpression>

using namespace laneway::test;

class OperatingTest : public ShellFixture
{
    Q_OBJECT

    [[nodiscard]] Json options() const { return a.getJson("resources/queues/" + queue)["options"]; }

    void deadLetter(const QString &id, const QString &error) const
    {
        a.push(queue, "p", id);
        const Popped popped = a.pop(queue, "consumerGroup=g&subscriptionMode=all");
        a.ack(popped.ackItem(id, "dlq").with("error", error));
    }

private slots:
    void printsEveryFormat()
    {
        a.push(queue + ".x", "p", "m0 m1");
        const QString list = "lanectl queue list --namespace $Q ";
        const QString name = queue + ".x\n";
        VERIFY_PRINTS(sh(list + "| jq -r .queues[0].name"), name);
        VERIFY_PRINTS(sh(list + "-o=jsonl | jq -r .name"), name);
        VERIFY_PRINTS(sh(list + "-o raw | wc -l"), "1\n");
        VERIFY_PRINTS(sh(list + "-o 'jsonpath={.queues[*].messages.total}'"), "2\n");
        VERIFY_PRINTS(sh(list + "-o table --no-headers | cut -d ' ' -f 1"), name);
        VERIFY_ENDS(sh(list + "-o wide"), 0, "  CREATED\n");
        VERIFY_ENDS(shell().atTerminal(list), 0, "  PAUSED\r\n");
        VERIFY_PRINTS(sh(list
                         + "-o yaml | python3 -c 'import sys, yaml, json; "
                           "json.dump(yaml.safe_load(sys.stdin), sys.stdout)' | jq -S . > yaml\n"
                         + list + "| jq -S . | diff - yaml"),
                      "");
    }

    void everyReadShowsWhatTheBrokerHas()
    {
        deadLetter("m0", "no such card");
        a.push(queue, "p", "m1");
        const Popped popped = a.pop(queue, "consumerGroup=g");
        a.post("traces", object({{"partitionId", popped.partitionId()},
                                 {"transactionId", "m0"},
                                 {"traceNames", "checkout"},
                                 {"data", "noted"}}));
        shell().set("P", popped.partitionId());
        shell().set("ID", a.deadLetters(queue)[0]["id"].text());
        const std::pair<const char *, QString> reads[] = {
            {"status", queue},
            {"status $Q", "deadLetter"},
            {"ping", "is healthy"},
            {"cell", "brokers"},
            {"metrics", "uptime"},
            {"metrics --prometheus", "# TYPE"},
            {"maintenance get --pop", "false"},
            {"queue describe $Q", "leaseTime"},
            {"queue stats $Q", queue},
            {"queue options", "retryLimit"},
            {"partition list $Q -o wide", popped.partitionId()},
            {"partition describe $Q p", "cursors"},
            {"namespace list", queue},
            {"task list", "NAME"},
            {"cg list --queue $Q", queue},
            {"cg describe g", queue},
            {"lag", "GROUP"},
            {"cg refresh-stats", "fresh"},
            {"lease list --queue $Q", popped.leaseId()},
            {"messages list --queue $Q", "dead_letter"},
            {"messages get $P m0", "no such card"},
            {"messages search $Q m1", "m1"},
            {"messages traces $P m0", "noted"},
            {"traces names", "checkout"},
            {"traces by-name checkout", "noted"},
            {"search $Q", queue},
            {"dlq list $Q", "no such card"},
            {"dlq describe $ID", "no such card"},
            {"dlq describe $P m0", "no such card"},
            {"streams list", "SOURCE"},
            {"analytics overview --from 1h", "interval"},
            {"analytics queue-ops", "bucketMinutes"},
            {"analytics postgres", "tableSizes"}};
        for (const auto &[command, part] : reads)
            VERIFY_ENDS(
                sh(QString("lanectl %1%2").arg(command, strstr(command, "-o ") ? "" : " -o table")),
                0, part);
        VERIFY_ENDS(sh("lanectl queue describe nowhere"), 2, "not found");
    }

    void configuresOnlyWhatIsNamed()
    {
        a.configure(queue, object({{"leaseTime", 45}}));
        const QString change = "lanectl queue configure $Q --dlq=false --retry-limit 0";
        VERIFY_ENDS(sh(change + " --dry-run -o table"), 0, "retryLimit 3 → 0");
        VERIFY_FIELDS(options(), {"retryLimit", 3});
        VERIFY_ENDS(sh(change), 0, "configured");
        VERIFY_FIELDS(options(), {"leaseTime", 45}, {"retryLimit", 0}, {"deadLetterQueue", false},
                      {"dlqAfterMaxRetries", false});
    }

    void deletionsNeedAYes()
    {
        deadLetter("m0", "boom");
        for (const char *command : {"queue delete $Q", "queue purge $Q", "cg delete g",
                                    "dlq drain $Q", "maintenance on", "maintenance on --pop"})
            VERIFY_ENDS(sh(QString("lanectl ") + command), 1, "add --yes");
        for (const char *command : {"queue delete $Q", "queue purge $Q", "cg delete g --queue $Q",
                                    "dlq drain $Q", "maintenance on", "maintenance on --pop"})
            VERIFY_ENDS(sh(QString("lanectl %1 --dry-run --yes -o table").arg(command)), 0,
                        "dry run");
        VERIFY_ENDS(shell().atTerminal("lanectl queue delete $Q", "yes\n"), 1,
                    "nothing has changed");
        QCOMPARE(a.deadLetters(queue).size(), 1);
        QCOMPARE(unread("other"), "m0");

        VERIFY_PRINTS(sh("lanectl cg delete g --queue $Q -y -o jsonpath=deletedPartitions"), "1\n");
        VERIFY_ENDS(shell().atTerminal("lanectl queue delete $Q", queue.toUtf8() + '\n'), 0,
                    "Deleted");
        QCOMPARE(a.get("resources/queues/" + queue).status, 404);
    }

    void dryRunsLeaveMessagesAlone()
    {
        deadLetter("m0", "boom");
        deadLetter("m1", "bang");
        a.push(queue, "p", "m2");
        shell().set("P", a.deadLetters(queue)[0]["partitionId"].text());
        VERIFY_PRINTS(sh("lanectl messages delete $P m0 --dry-run -y | jq -r .[].errorMessage"),
                      "boom\n");
        QCOMPARE(sh("lanectl messages delete $P m2 --dry-run").exitCode, 4);
        QCOMPARE(a.deadLetters(queue).size(), 2);

        for (const char *command : {"pop $Q", "pop --namespace $Q", "tail $Q --partition p"})
            VERIFY_PRINTS(sh(QString("lanectl %1 --cg g --auto-ack --dry-run | jq -r .[].reason")
                                 .arg(command)),
                          "ready\n");
        QCOMPARE(unread("g"), "m2");
        VERIFY_ENDS(sh("lanectl pop $Q --cg g --dry-run -o table"), 0, "caughtUp");
    }

    void seeksAndUndoes()
    {
        a.push(queue, "p", "m0 m1 m2");
        QCOMPARE(unread("g"), "m0 m1 m2");
        VERIFY_ENDS(sh("lanectl seek g $Q --to '1h ago' --dry-run -o table"), 0, "3 messages");
        VERIFY_ENDS(sh("lanectl seek g $Q --to start"), 1, "add --yes");
        VERIFY_ENDS(sh("lanectl seek g $Q --to whenever"), 1, "--to must be a time");
        VERIFY_ENDS(sh("lanectl seek g $Q --to end --back 1"), 1, "give one of");
        VERIFY_ENDS(sh("lanectl undo -y $(lanectl seek g $Q --to start -y -o jsonpath=id)"), 0,
                    "done");
        QCOMPARE(unread("g"), "");

        VERIFY_ENDS(sh("lanectl seek g $Q --partition p --back 2 --reason 'bad deploy'"), 0,
                    "done");
        QCOMPARE(unread("g"), "m1 m2");
        VERIFY_PRINTS(sh("lanectl audit --queue $Q -n 1 -o jsonpath=items.0.reason"),
                      "bad deploy\n");

        VERIFY_ENDS(sh("lanectl replay $Q --cg g --to beginning"), 0, "partitionsUpdated");
        QCOMPARE(unread("g"), "m0 m1 m2");
        VERIFY_ENDS(sh("lanectl cg seek g $Q --to '5m ago'; lanectl partition seek $Q p --cg g"), 0,
                    "updated");
        QCOMPARE(unread("g"), "");
    }

    void whySuggestsACommandThatWorks()
    {
        const QString group = "it's g";
        shell().set("G", group);
        a.push(queue, "p", "m0");
        a.push(queue, "done", "d0");
        QCOMPARE(unread(encoded(group)).size(), 5);
        a.push(queue, "p", "m1");
        VERIFY_ENDS(sh("lanectl pause $Q --cg \"$G\""), 0, "done");
        QCOMPARE(unread(encoded(group)), "");
        QVERIFY(eventually([&] {
            return sh("lanectl why \"$G\" -o 'jsonpath=items[].partitions[].why.state'").output
                   == "paused\n";
        }));
        VERIFY_ENDS(sh("lanectl why \"$G\" $Q -o table | sed -n 's/^  Try: //p' | bash"), 0,
                    "done");
        QCOMPARE(unread(encoded(group)), "m1");
    }

    void whyLooksAtTheStuckPartitionAndLeavesWorkersAlone()
    {
        a.configure(queue, object({{"retryLimit", 0}, {"onExhausted", "hold"}}));
        const QString asGroup = "consumerGroup=g&subscriptionMode=all";
        for (const char *busy : {"a", "b"}) {
            a.push(queue, busy, "m0");
            QCOMPARE(a.pop(queue, asGroup).ids(), "m0");
        }
        const Ran healthy = sh("lanectl why g $Q -o table");
        VERIFY_ENDS(healthy, 0, "is leased");
        QVERIFY2(!healthy.output.contains("Try:"), healthy.output);

        a.push(queue, "stuck", "m1");
        a.ack(a.pop(queue, asGroup).ackItem("m1", "failed").with("error", "boom"));
        QVERIFY(eventually([&] {
            return sh("lanectl why g $Q -o table")
                .output.contains("Try: lanectl partition release " + queue.toUtf8()
                                 + " stuck --cg g");
        }));
    }

    void doctorPrintsFindings()
    {
        VERIFY_ENDS(sh("lanectl maintenance on --pop --yes"), 0, "true");
        QVERIFY(eventually(
            [&] { return sh("lanectl doctor -o table").output.contains("maintenance"); }));
        VERIFY_ENDS(sh("lanectl doctor --check"), 2, "severity");
        VERIFY_ENDS(sh("lanectl doctor -o table | sed -n 's/^  Try: //p' | grep switch | bash"), 0,
                    "done");
        VERIFY_FIELDS(a.getJson("system/maintenance/pop"), {"popMaintenanceMode", false});
        VERIFY_ENDS(sh("lanectl maintenance off"), 0, "\"maintenanceMode\": false");
    }

    void handlesDeadLettersByCause()
    {
        deadLetter("m0", "timed out");
        deadLetter("m1", "timed out");
        deadLetter("m2", "no such card");
        VERIFY_PRINTS(sh("lanectl dlq causes $Q -o 'jsonpath=items[].count'"), "2\n1\n");
        VERIFY_ENDS(sh("lanectl dlq discard --yes"), 1, "--all");
        VERIFY_ENDS(sh("lanectl dlq discard --yes --queue \"$UNSET\""), 1, "--queue is empty");
        VERIFY_ENDS(
            sh("lanectl dlq redrive $Q --cause $(lanectl dlq causes $Q -o jsonpath=items.0.cause)"),
            0, "done");
        QCOMPARE(a.pop(queue, "consumerGroup=g").messages().size(), 2);

        VERIFY_PRINTS(sh("lanectl dlq drain --queue $Q --yes -o jsonpath=done"), "1\n");
        QCOMPARE(a.deadLetters(queue).size(), 0);
        QCOMPARE(sh("lanectl dlq discard $Q --yes").exitCode, 4);
        VERIFY_PRINTS(sh("lanectl dlq restore $Q -o jsonpath=done"), "1\n");
        QCOMPARE(a.deadLetters(queue).each("transactionId"), "m2");
    }

    void followsAndCancelsALongOperation()
    {
        for (const QString &id : numberedIds("m", 8).split(' '))
            deadLetter(id, "boom");
        const Ran ran = shell().atTerminal(
            "id=$(lanectl dlq redrive $Q --rate 1 --no-wait -o jsonpath=id)\n"
            "lanectl operations cancel $id --dry-run\n"
            "lanectl operations wait $id 2> /dev/tty & waiter=$!\n"
            "until [ $(lanectl operations get $id -o jsonpath=done) -ge 3 ]; do sleep 0.05; done\n"
            "lanectl operations cancel $id; wait $waiter");
        VERIFY_ENDS(ran, 2, "dry run: it would stop here");
        VERIFY_ENDS(ran, 2, "...] ");
        VERIFY_ENDS(ran, 2, "ended as cancelled after");
        QVERIFY(a.deadLetters(queue).size() > 0);
    }

    void keepsValuesAndCancelsTimers()
    {
        const QString value = "{\"n\":1.10}";
        VERIFY_ENDS(sh("lanectl kv put $Q a/b '" + value + "'"), 0, "done");
        VERIFY_PRINTS(sh("lanectl kv get $Q a/b"), value + '\n');
        VERIFY_ENDS(sh("lanectl kv put $Q k word"), 1, "VALUE must be JSON");
        VERIFY_PRINTS(sh("lanectl kv delete $Q a/b -y > /dev/null; lanectl kv list $Q -o ndjson"),
                      "");

        VERIFY_ENDS(sh("lanectl push $Q --data 7 --delay-ms 3600000\n"
                       "id=$(lanectl timers list $Q -o jsonpath=items.0.id)\n"
                       "lanectl timers get $Q --id $id; lanectl timers cancel $Q --id $id -y"),
                    0, "\"payload\": \"7\"");
        QCOMPARE(a.getJson("ops/timers?queue=" + queue)["items"].size(), 0);
    }

    void runsAQueenctlScript()
    {
        shell().set("SCRIPT", QCoreApplication::applicationDirPath() + "/queenctl-script");
        VERIFY_PRINTS(
            sh("env -u LANEWAY_SERVER QUEEN_SERVER=$LANEWAY_SERVER \"$SCRIPT\" | tail -n 1"),
            "finished\n");
    }

    void appliesAFileAfterItsDiff()
    {
        const QByteArray head = "kind: Queue\r\nname: " + queue.toUtf8() + "\r\nconfig:\r\n";
        shell().write("q.yaml", "\xEF\xBB\xBF" + head
                                    + "  leaseTime: 45 # seconds\r\n  deadLetterQueue: no\r\n");
        VERIFY_ENDS(sh("lanectl apply -f q.yaml --dry-run"), 0, "+ queue " + queue);
        VERIFY_ENDS(shell().atTerminal("lanectl apply -f q.yaml", "no\n"), 1, "45");
        QCOMPARE(a.get("resources/queues/" + queue).status, 404);
        VERIFY_ENDS(sh("lanectl apply -f q.yaml -o table"), 0, "Made 1 change");
        VERIFY_FIELDS(options(), {"leaseTime", 45}, {"deadLetterQueue", false});
        VERIFY_ENDS(sh("lanectl apply -f q.yaml"), 0, "is unchanged");

        const QByteArray changed = head + "  retryLimit: 9\n---\n";
        shell().write("q.yaml", changed + "kind: Queue\nname: x\nconfig: {leaseTme: 5}\n");
        VERIFY_ENDS(sh("lanectl apply -f q.yaml"), 1, "q.yaml, line 6: ");
        shell().write("q.yaml", head + "kind: Queue\n");
        VERIFY_ENDS(sh("lanectl apply -f q.yaml"), 1, "line 4: `kind` is given twice");
        shell().write("q.yaml", head + "\tleaseTime: 5\n");
        VERIFY_ENDS(sh("lanectl apply -f q.yaml"), 1, "indent with spaces, not tabs");
        VERIFY_FIELDS(options(), {"retryLimit", 3});

        a.push(queue, "p", "m0");
        QCOMPARE(unread("007"), "m0");
        shell().write("q.yaml", changed
                                    + "kind: ConsumerGroup\nname: 007\nseek-to: beginning\nqueue: "
                                    + queue.toUtf8());
        VERIFY_ENDS(sh("lanectl apply -f - < q.yaml"), 0, "leaseTime: 45 → 300");
        VERIFY_FIELDS(options(), {"retryLimit", 9}, {"leaseTime", 300});
        QCOMPARE(unread("007"), "m0");
    }

    void everyCommandHasAnExampleThatParses()
    {
        const ClosedPort port;
        Shell offline;
        offline.set("LANEWAY_SERVER", port.url());
        QString script =
            "lanectl() { command lanectl \"$@\" >> said 2>&1 || true; }\n"
            "LEASE=x FINDING=x OPERATION=x PARTITION_ID=x ID=x CAUSE=x; touch token.txt\n"
            "man() { :; }\n";
        for (const laneway::cli::Command &command : laneway::cli::allCommands()) {
            const QString examples = QString::fromStdString(command.examples);
            QVERIFY2(!command.run
                         || examples.contains("lanectl " + QString::fromStdString(command.name)),
                     command.name.c_str());
            script += examples + '\n';
        }
        script.replace(QRegularExpression("https?://\\S+"), port.url());
        VERIFY_PRINTS(
            offline(script + "grep -q 'Connection refused' said; ! grep -F '(see --help)' said"),
            "");
    }
};

LANEWAY_SUITE(OperatingTest)
#include "tst_operating.moc"
