#include "support/cellfixture.h"
#include "support/sqlsession.h"

using namespace laneway::test;

namespace {

// Arguments for a partition `p` and its cursor `c`.
const QString anAppend = "(1, p.queue_id, p.id, p.head, 3600, 1, 1, 1, p.name, NULL, "
                         "uuid_send(gen_random_uuid()), 'x')::laneway.express_append";
const QString aMove = "(c.group_id, p.id, c.version, p.head, 0, false)::laneway.express_move";
const QString aClaim = "(1, c.group_id, p.id, 0, NULL, NULL, 1, true, 1, 1, gen_random_uuid(), 60, "
                       "true, false, 'w')::laneway.claim";
const QString oldestAge = "age(pg_snapshot_xmin(pg_current_snapshot())::xid)";
const QString expressAppend = "laneway.express_appends(ARRAY[" + anAppend + "], " + oldestAge + ")";

} // namespace

/// The express path of a commit, and what it leaves to the general one.
class ExpressTest : public CellFixture
{
    Q_OBJECT

    /// Partitions that the broker knows, each with a cursor at its head.
    void use(const QStringList &partitions)
    {
        for (const QString &partition : partitions)
            a.push(queue, partition, "first");
        a.ackAll(a.pop(queue, "partitions=100"));
    }

    /// The general path locks a row before it updates it, which leaves a mark on the new version.
    QString wasLocked(const QString &table, const QString &partitionId = "partition_id") const
    {
        return database.sql("SELECT bool_or(t.xmax <> 0) FROM laneway." + table + " t WHERE t."
                                + partitionId
                                + " IN (SELECT p.id FROM laneway.partitions p "
                                  "JOIN laneway.queues q ON q.id = p.queue_id WHERE q.name = $1)",
                            {queue});
    }

    QString isDone(SqlSession &session, const QString &call) const
    {
        return session.run(
            "SELECT " + call
                + " IS NOT NULL FROM laneway.queues q "
                  "JOIN laneway.partitions p ON p.queue_id = q.id "
                  "JOIN laneway.cursors c ON c.partition_id = p.id WHERE q.name = $1",
            {queue});
    }

private slots:
    void takesOrdinaryPushesPopsAndAcks()
    {
        a.push(queue, "p", "first");
        QCOMPARE(wasLocked("partitions", "id"), "t");
        a.ackAll(a.pop(queue));

        a.push(queue, "p", "x y");
        QCOMPARE(wasLocked("partitions", "id"), "f");
        const Popped popped = a.pop(queue);
        QCOMPARE(popped.ids(), "x y");
        QCOMPARE(wasLocked("cursors"), "f");
        a.ackAll(popped);
        QCOMPARE(wasLocked("cursors"), "f");
        QVERIFY(b.pop(queue).isEmpty());
    }

    void findsARepeatOfWhatAnotherBrokerStored()
    {
        use({"p"});
        b.push(queue, "p", "x");
        QCOMPARE(a.push(queue, "p", "x y").each("status"), "duplicate queued");
        b.push(queue, "p", "z");
        QCOMPARE(a.push(queue, "p", "z").each("status"), "duplicate");
        QCOMPARE(a.drain(queue), "x y z");
    }

    void findsOneRepeatInAForgottenPartition_data()
    {
        QTest::addColumn<int>("tail");
        QTest::newRow("all retained") << 0;
        QTest::newRow("its message deleted") << 1;
    }

    void findsOneRepeatInAForgottenPartition()
    {
        QFETCH(const int, tail);
        a.push(queue, "p", "x");
        a.push(queue, "p", "y");
        database.sql("SELECT laneway.trim_partition(p, $2, 3600, 10) FROM laneway.partitions p "
                     "JOIN laneway.queues q ON q.id = p.queue_id WHERE q.name = $1",
                     {queue, QString::number(tail)});
        QCOMPARE(b.push(queue, "p", "x").each("status"), "duplicate");
    }

    void aPopOnBothPathsKeepsToItsBatch_data()
    {
        QTest::addColumn<int>("batch");
        QTest::addColumn<int>("partitions");
        QTest::addColumn<int>("expected");
        QTest::newRow("room for all") << 20 << 4 << 12;
        QTest::newRow("exactly all") << 12 << 4 << 12;
        QTest::newRow("cut in a new partition") << 5 << 4 << 5;
        QTest::newRow("cut in a used one") << 7 << 4 << 7;
        QTest::newRow("few partitions") << 20 << 3 << 9;
    }

    void aPopOnBothPathsKeepsToItsBatch()
    {
        QFETCH(const int, batch);
        QFETCH(const int, partitions);
        QFETCH(const int, expected);
        use({"used1", "used2"});
        for (const QString partition : {"used1", "new1", "used2", "new2"})
            a.push(queue, partition, numberedIds(partition + '-', 3));

        const Popped popped =
            a.pop(queue, QString("batch=%1&partitions=%2").arg(batch).arg(partitions));
        const QStringList first = popped.ids().split(' ');
        QCOMPARE(first.size(), expected);
        QCOMPARE(a.extend(popped.leaseId(), 60)["renewed"].integer(), (expected + 2) / 3);
        a.ackAll(popped);
        QStringList all = first + a.drain(queue).split(' ', Qt::SkipEmptyParts);
        QCOMPARE(all.removeDuplicates(), 0);
        QCOMPARE(all.size(), 12);
    }

    void aPopTakesTheRoomOfAPartitionThatAnotherBrokerLeased()
    {
        use({"leased", "long"});
        a.push(queue, "leased", numberedIds("l", 8));
        a.push(queue, "long", numberedIds("m", 30));
        QCOMPARE(b.popPartition(queue, "leased").messages().size(), 8);
        QCOMPARE(a.pop(queue, "batch=10&partitions=2").ids(), numberedIds("m", 10));
    }

    void aRowThatIsLockedIsLeftAtOnce_data()
    {
        QTest::addColumn<QString>("call");
        QTest::addColumn<QString>("table");
        QTest::newRow("append") << expressAppend << "partitions";
        QTest::newRow("move") << "laneway.express_moves(ARRAY[" + aMove + "], " + oldestAge + ")"
                              << "cursors";
        QTest::newRow("claim") << "(laneway.express_claims(ARRAY[" + aClaim + "], " + oldestAge
                                      + ")).places"
                               << "cursors";
    }

    void aRowThatIsLockedIsLeftAtOnce()
    {
        QFETCH(const QString, call);
        QFETCH(const QString, table);
        use({"p"});
        a.push(queue, "p", "x");
        SqlSession caller(database.connectionString());
        caller.run("SET lock_timeout = '5s'");
        SqlSession holder(database.connectionString());
        holder.run("BEGIN");
        holder.run("SELECT FROM laneway." + table + " FOR UPDATE");
        QCOMPARE(isDone(caller, call), "f");
        holder.run("COMMIT");
        QVERIFY(eventually([&] { return isDone(caller, call) == "t"; }));
    }

    void anAppendWhoseTimeAStreamHasPassedIsLeft()
    {
        a.push(queue, "p", "first");
        const Popped popped = a.pop(queue);
        a.ackAll(popped);
        const QString query = database.sql(
            "INSERT INTO laneway.stream_queries (tenant, name, source_queue, config_hash) "
            "SELECT tenant, name, name, '' FROM laneway.queues WHERE name = $1 RETURNING id",
            {queue});
        const QString partitionId = popped.messages()[0]["partitionId"].text();
        database.sql(
            "INSERT INTO laneway.stream_state (query_id, partition_uuid, updated_at, key, value) "
            "VALUES ($1, $2, now(), '__due__', '0')",
            {query, partitionId});

        // The append stops between its time and its lock, as it looks for delayed repeats.
        database.sql(
            "UPDATE laneway.partitions SET delayed_at = now() WHERE id = laneway.partition_key($1)",
            {partitionId});
        SqlSession holder(database.connectionString());
        holder.run("BEGIN");
        holder.run("LOCK laneway.timers");
        SqlSession appender(database.connectionString());
        const QString pid = appender.run("SELECT pg_backend_pid()");
        QString wasAppended;
        QString due;
        inParallel(2, [&](int task) {
            if (task == 0) {
                wasAppended = isDone(appender, expressAppend);
                return;
            }
            if (eventually(
                    [&] { return database.sql("SELECT pg_blocking_pids($1)", {pid}) != "{}"; })) {
                due = database.sql(
                    "SELECT laneway.due_stream_partitions(tenant, id, '__QUEUE_MODE__', "
                    "'00000000-0000-0000-0000-000000000000') -> 'partition_ids' ->> 0 "
                    "FROM laneway.stream_queries WHERE id = $1",
                    {query});
            }
            holder.run("COMMIT");
        });
        QCOMPARE(due, partitionId);
        QCOMPARE(wasAppended, "f");
    }

    void aPlanForTinyTablesReadsLittleOfLargeOnes()
    {
        const QString own = database.createDatabase();
        BrokerProcess broker;
        QVERIFY(broker.start({{"DATABASE_URL", own}}));
        broker.push(queue, "p", "first");
        broker.ackAll(broker.pop(queue));
        broker.stop();

        SqlSession session(own);
        session.run("VACUUM ANALYZE laneway.partitions, laneway.cursors");
        session.run("BEGIN");
        const QString commit =
            "SELECT cardinality(appends), cardinality(moves), cardinality(claims) "
            "FROM laneway.partitions p, laneway.cursors c, laneway.commit(-1, c.version, '{}', "
            "ARRAY["
            + anAppend + "], ARRAY[" + aMove + "], ARRAY[" + aClaim
            + "]) "
              "WHERE p.id = 1 AND (c.group_id, c.partition_id) = (1, 1)";
        QCOMPARE(session.run(commit), "9|6|13");
        session.run("INSERT INTO laneway.partitions (queue_id, name) "
                    "SELECT 1, 'p' || i FROM generate_series(1, 5000) i");
        session.run(
            "INSERT INTO laneway.cursors SELECT 1, id, 0 FROM laneway.partitions WHERE id > 1");
        session.run("SET LOCAL enable_seqscan = off");

        const QString read =
            "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables "
            "WHERE relname IN ('partitions', 'cursors')";
        const int before = session.run(read).toInt();
        QCOMPARE(session.run(commit), "9|6|13");
        QCOMPARE_LT(session.run(read).toInt() - before, 50);
    }

    void aPushLooksForDelayedRepeatsOnlyWhereThereMayBeAny()
    {
        use({"p"});
        SqlSession session(database.connectionString());
        session.run("BEGIN");
        session.run(R"(
            SELECT laneway.lock_appends(ARRAY[(1, 1, id, 'p', 1, 1, 1, 1, 0, NULL, false, true, 0, 0, 0,
                                               uuid_send(gen_random_uuid()))::laneway.append])
            FROM laneway.queues WHERE name = $1)",
                    {queue});
        QCOMPARE(session.run("SELECT seq_scan + idx_scan FROM pg_stat_xact_user_tables "
                             "WHERE relname = 'timers'"),
                 "0");
    }
};

LANEWAY_SUITE(ExpressTest)
#include "tst_express.moc"
