#include "timerfixture.h"

#include <QFile>

using namespace laneway::test;

class ApplicationsTest : public TimerFixture
{
    Q_OBJECT

    /// A session of the role `app`, which has the grants that docs/sql.md lists and no others.
    [[nodiscard]] SqlSession application() const
    {
        if (database.sql("SELECT count(*) FROM pg_roles WHERE rolname = 'app'") == "0") {
            database.sql("CREATE ROLE app");
            QFile page(SQL_PAGE_PATH);
            page.open(QIODevice::ReadOnly);
            const QString grants =
                QString::fromUtf8(page.readAll()).section("## Grants", 1).section("```", 1, 1);
            database.sql("DO $$ BEGIN " + grants.section('\n', 1) + " END $$");
        }
        SqlSession session(database.connectionString());
        session.run("SET SESSION AUTHORIZATION app");
        session.run(R"(
            CREATE FUNCTION pg_temp.error_of(statement text) RETURNS text LANGUAGE plpgsql AS $$
            BEGIN
                EXECUTE statement;
                RETURN 'no error';
            EXCEPTION WHEN OTHERS THEN
                RETURN SQLERRM;
            END $$)");
        return session;
    }

    void push(SqlSession &session, const QString &ids) const
    {
        session.run(
            "SELECT laneway.push($1, 'p', to_jsonb(id), id) FROM string_to_table($2, ' ') id",
            {queue, ids});
    }

private slots:
    void deliversIfAndOnlyIfTheTransactionCommits()
    {
        SqlSession app = application();
        app.run("BEGIN");
        push(app, "undone");
        app.run("ROLLBACK");
        app.run("BEGIN");
        push(app, "z");
        app.run("SAVEPOINT s");
        push(app, "partly-undone");
        app.run("ROLLBACK TO s");
        push(app, "a");
        awaitMovers();
        QCOMPARE(b.drain(queue), "");
        app.run("COMMIT");
        QCOMPARE(awaitIds(b, 2), "z a");
        QCOMPARE(rowsIn("inbox"), 0);
    }

    void aLongTransactionBlocksNothingAndIsNotSkipped()
    {
        SqlSession slow = application();
        SqlSession quick = application();
        slow.run("BEGIN");
        push(slow, "slow");
        slow.run("SELECT * FROM laneway.queues_view, laneway.lag_view, laneway.inbox_view");
        push(quick, "quick");
        QCOMPARE(awaitIds(a, 1), "quick");
        a.push(queue, "p", "http");
        QCOMPARE(awaitIds(b, 1), "http");

        // As in an upgrade, which must also keep the grants.
        database.sql("UPDATE laneway.schema_versions SET functions_hash = 'older'");
        QVERIFY(a.restart());
        VERIFY_CONTAINS(a.log(), "Updated the schema");
        slow.run("COMMIT");
        QCOMPARE(awaitIds(a, 1), "slow");
        push(quick, "after");
        quick.run("SELECT * FROM laneway.lag_view");
        QCOMPARE(awaitIds(a, 1), "after");
    }

    void keepsOrderAndMovesOnceWhenBrokersAreKilled()
    {
        SqlSession app = application();
        QStringList pushed;
        for (int round = 0; round < 4; ++round) {
            pushed << numberedIds(QString("r%1-").arg(round), 3000);
            a.configure(queue, object({{"dedupWindowSeconds", 0}}));
            push(app, pushed.last());
            QVERIFY(eventually([&] { return rowsIn("inbox") < 3000; }));
            a.kill();
            b.kill();
            QVERIFY(a.restart() && b.restart());
        }
        QCOMPARE(awaitIds(b, 12'000), pushed.join(' '));
        QCOMPARE(rowsIn("inbox"), 0);
        QCOMPARE(a.drain(queue), "");
    }

    void deduplicatesByTheQueuesWindow_data()
    {
        QTest::addColumn<int>("window");
        QTest::addColumn<QString>("delivered");
        QTest::newRow("on") << 60 << "x a b";
        QTest::newRow("off") << 0 << "x x a a b a";
    }

    void deduplicatesByTheQueuesWindow()
    {
        QFETCH(int, window);
        a.configure(queue, object({{"dedupWindowSeconds", window}}));
        a.push(queue, "p", "x");
        SqlSession app = application();
        push(app, "x a a b a");
        QVERIFY(eventually([&] { return rowsIn("inbox") == 0; }));
        QTEST(b.drain(queue), "delivered");
    }

    void keepsThePayloadsBytes_data()
    {
        QTest::addColumn<QString>("type");
        QTest::addColumn<QByteArray>("sent");
        QTest::addColumn<QByteArray>("delivered");
        const QByteArray odd = R"({"b":  1.50,"a":1e400,"nul":"\u0000\ud83d","é":[]})";
        const QByteArray strings = array({"\\", "\"[[{"}).dump();
        const QByteArray deep = QByteArray(511, '[') + strings + QByteArray(511, ']');
        const QByteArray large = '[' + QByteArray("0,").repeated((2 << 20) - 2) + "10]";
        QTest::newRow("text") << "::text" << odd << odd;
        QTest::newRow("untyped") << "" << odd << odd;
        QTest::newRow("json") << "::json" << odd << odd;
        QTest::newRow("jsonb") << "::jsonb" << QByteArray(R"({"b":1,"a":2})")
                               << QByteArray(R"({"a": 2, "b": 1})");
        QTest::newRow("deepest") << "" << deep << deep;
        QTest::newRow("largest") << "" << large << large;
    }

    void keepsThePayloadsBytes()
    {
        QFETCH(QString, type);
        QFETCH(QByteArray, sent);
        QFETCH(QByteArray, delivered);
        const QString id =
            application().run("SELECT laneway.push($1, NULL, $2" + type + ")", {queue, sent});
        QVERIFY(isUuid(id));
        const QByteArray body = b.get("pop/queue/" + queue + "?wait=true").body;
        QVERIFY(body.contains("\"data\":" + delivered));
        QVERIFY(body.contains("\"transactionId\":\"" + id.toUtf8()));
        QVERIFY(body.contains(R"("partition":"Default")"));
    }

    void refusesBadInputInTheCallersTransaction_data()
    {
        QTest::addColumn<QString>("arguments");
        QTest::addColumn<QString>("error");
        QTest::newRow("no queue") << "NULL, 'p', '1'"
                                  << "queue must not be empty";
        QTest::newRow("long queue") << "repeat('é', 257), 'p', '1'"
                                    << "queue exceeds the 512-byte";
        QTest::newRow("empty partition") << "'q', '', '1'"
                                         << "partition must not be empty";
        QTest::newRow("control") << "'q', chr(10), '1'"
                                 << "partition must not hold control";
        QTest::newRow("long id") << "'q', 'p', '1', repeat('t', 65536)"
                                 << "transaction_id exceeds";
        QTest::newRow("no payload") << "'q', 'p', NULL"
                                    << "payload is required";
        QTest::newRow("not JSON") << "'q', 'p', '[1,,2]'"
                                  << "invalid input syntax for type json";
        QTest::newRow("too large") << "'q', 'p', repeat('1', 4194305)"
                                   << "4194304-byte limit";
        QTest::newRow("too deep") << "'q', 'p', repeat('[', 513) || repeat(']', 513)"
                                  << "512-level limit";
    }

    void refusesBadInputInTheCallersTransaction()
    {
        QFETCH(QString, arguments);
        QFETCH(QString, error);
        VERIFY_CONTAINS(application().run("SELECT pg_temp.error_of($1)",
                                          {"SELECT laneway.push(" + arguments + ")"}),
                        error);
    }

    void keepsAndReportsARowThatTheBrokerRefuses()
    {
        SqlSession app = application();
        SqlSession owner(database.connectionString());
        owner.run("BEGIN");
        push(owner, "before bad after");
        owner.run("UPDATE laneway.inbox SET payload = '{' WHERE transaction_id = 'bad'");
        owner.run("COMMIT");
        QCOMPARE(awaitIds(b, 2), "before after");
        VERIFY_CONTAINS(app.run("SELECT transaction_id, error FROM laneway.inbox_view "
                                "WHERE queue = $1",
                                {queue}),
                        "bad|payload is not JSON");
        VERIFY_CONTAINS(a.log() + b.log(), "of laneway.inbox is kept back");

        owner.run("UPDATE laneway.inbox SET payload = '{}', error = NULL WHERE error IS NOT NULL");
        QCOMPARE(awaitIds(b, 1), "bad");
    }

    void viewsShowQueuesPartitionsLagAndDeadLetters()
    {
        a.configure(queue, object({{"leaseTime", 77}}));
        a.push(queue, "p", "a b c d");
        a.push(queue, "r", "e");
        const QString terms = "consumerGroup=g&subscriptionMode=all&batch=1";
        a.ack(a.popPartition(queue, "p", terms)
                  .ackItem("a", "dlq")
                  .with("error", QString("é 20") + QChar(0) + "!"));
        QCOMPARE(a.popPartition(queue, "p", terms).ids(), "b");

        SqlSession app = application();
        const auto read = [&](const QString &columns, const QString &view) {
            return app.run("SELECT " + columns + " FROM laneway." + view
                               + " WHERE queue = $1 ORDER BY 1",
                           {queue});
        };
        QCOMPARE(read("partitions, messages, dead_letters, options -> 'leaseTime'", "queues_view"),
                 "2|5|1|77");
        QCOMPARE(read("partition, first_offset, end_offset, messages", "partitions_view"),
                 "p|0|4|4\nr|0|1|1");
        QCOMPARE(read("partition, consumer_group, next_offset, lag, leased, waiting_since < now()",
                      "lag_view"),
                 "p|g|1|3|1|t");
        QCOMPARE(read("partition, consumer_group, message_offset, error, attempts, redrives",
                      "dead_letters_view"),
                 "p|g|0|é 20 !|1|0");
    }

    void grantsReachNothingElse()
    {
        SqlSession app = application();
        for (const char *statement :
             {"TABLE laneway.inbox", "TABLE laneway.segments", "DELETE FROM laneway.inbox_view",
              "SELECT laneway.find_due(false, '{}')"})
            VERIFY_CONTAINS(app.run("SELECT pg_temp.error_of($1)", {statement}),
                            "permission denied");

        QCOMPARE(database.sql(R"(
            SELECT proname FROM pg_proc WHERE pronamespace = 'laneway'::regnamespace
              AND has_function_privilege('public', oid, 'EXECUTE')
            UNION ALL
            SELECT relname FROM pg_class WHERE relnamespace = 'laneway'::regnamespace
              AND has_table_privilege('public', oid, 'SELECT, INSERT, UPDATE, DELETE')
            UNION ALL
            SELECT 'the schema' WHERE has_schema_privilege('public', 'laneway', 'USAGE, CREATE'))"),
                 "");
    }

    void ignoresTheCallersSearchPath()
    {
        SqlSession app = application();
        app.run("CREATE DOMAIN pg_temp.json AS pg_catalog.text CHECK (false)");
        app.run("SET search_path = pg_temp, pg_catalog");
        push(app, "a");
        QCOMPARE(awaitIds(a, 1), "a");
    }
};

LANEWAY_SUITE(ApplicationsTest)
#include "tst_applications.moc"
