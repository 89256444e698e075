#include "support/cellfixture.h"
#include "support/sqlsession.h"

using namespace laneway::test;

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
        QCOMPARE(a.drain(queue), "x y");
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

    void aLockedPartitionHoldsUpNoOther()
    {
        use({"locked", "free"});
        SqlSession session(database.connectionString());
        session.run("BEGIN");
        session.run("SELECT FROM laneway.partitions WHERE name = 'locked' FOR UPDATE");
        HttpConnection held = a.begin(
            "POST", "push", object({{"items", array({pushItem(queue, "locked", "late")})}}).dump());
        a.push(queue, "free", "early");
        QCOMPARE(a.drain(queue), "early");
        session.run("COMMIT");
        VERIFY_STATUS(held.receive(), 201);
        QCOMPARE(a.drain(queue), "late");
    }

    void aRowThatIsLockedIsLeftAtOnce()
    {
        use({"p"});
        const QString move = R"(
            SELECT laneway.express_moves(
                ARRAY[(group_id, partition_id, version, next_offset, 0, false)::laneway.express_move],
                age(pg_snapshot_xmin(pg_current_snapshot())::xid)) IS NOT NULL
            FROM laneway.cursors ORDER BY group_id DESC LIMIT 1)";
        SqlSession mover(database.connectionString());
        mover.run("SET lock_timeout = '5s'");
        SqlSession holder(database.connectionString());
        holder.run("BEGIN");
        holder.run("SELECT FROM laneway.cursors FOR UPDATE");
        QCOMPARE(mover.run(move), "f");
        holder.run("COMMIT");
        QVERIFY(eventually([&] { return mover.run(move) == "t"; }));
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
        const QString commit = R"(
            SELECT cardinality(appends), cardinality(moves), cardinality(claims)
            FROM laneway.partitions p, laneway.cursors c, laneway.commit(
                -1, c.version, '{}',
                ARRAY[(1, p.queue_id, p.id, p.head, 3600, 1, 1, 1, p.name, NULL,
                       uuid_send(gen_random_uuid()), 'x')::laneway.express_append],
                ARRAY[(c.group_id, p.id, c.version, p.head, 0, false)::laneway.express_move],
                ARRAY[(1, c.group_id, p.id, 0, NULL, NULL, 1, true, 1, 1, gen_random_uuid(), 60, true,
                       false, 'w')::laneway.claim])
            WHERE p.id = 1 AND (c.group_id, c.partition_id) = (1, 1))";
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
