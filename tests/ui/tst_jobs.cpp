// What an operator comes to the console for, each from its first screen.

#include "ui/consolefixture.h"

using namespace laneway::test;

namespace {

constexpr int mostClicks = 5;
constexpr const char *billing = "consumerGroup=billing&subscriptionMode=all";

} // namespace

class JobsTest : public ConsoleFixture
{
    Q_OBJECT

    [[nodiscard]] Json cursor(const QString &partition) const
    {
        return broker.getJson("ops/partition?queue=" + queue + "&partition=" + partition)["cursors"]
            .find("group", "billing");
    }

    /// Has worker-7 fail the partition's first message once, and then hang on to it.
    void block(const QString &partition) const
    {
        const QString pop = QString(billing) + "&batch=1&worker=worker-7";
        const Popped first = broker.popPartition(queue, partition, pop);
        broker.ack(first.ackItem(first.ids(), "failed").with("error", "card issuer timed out"));
        QCOMPARE(broker.popPartition(queue, partition, pop).ids(), first.ids());
    }

    bool reachBlockedPartition()
    {
        broker.configure(queue, object({{"leaseTime", 300}}));
        broker.push(queue, "cust-4471", "poison b c");
        block("cust-4471");
        database.sql("INSERT INTO laneway.finding_thresholds "
                     "SELECT tenant, 'longLeaseSeconds', 0 FROM laneway.queues WHERE name = $1 "
                     "ON CONFLICT DO NOTHING",
                     {queue});
        return open("/overview") && ui->click("findings > ~billing on " + queue + " has")
               && ui->click("groupPartitions > cust-4471") && ui->sees("cursorDetail > worker-7")
               && ui->sees("cursorDetail > card issuer timed out")
               && ui->sees(R"(payload > "poison")");
    }

private slots:
    void aLagAlertLeadsToDeadLetteringTheBlockingMessage()
    {
        QVERIFY(reachBlockedPartition());
        QVERIFY(ui->click("cursorDetail > Dead-letter the head…"));
        QVERIFY(confirm());
        QVERIFY(ui->clicks <= mostClicks);

        QCOMPARE(broker.deadLetters(queue).each("transactionId"), "poison");
        QCOMPARE(broker.drain(queue, billing), "b c");
        QVERIFY(ui->sees("figure:Lag > 0"));
    }

    void aLagAlertLeadsToReleasingTheLease()
    {
        QVERIFY(reachBlockedPartition());
        QVERIFY(ui->click("cursorDetail > Release the lease…"));
        QVERIFY(confirm());
        QVERIFY(ui->clicks <= mostClicks);
        QCOMPARE(broker.drain(queue, billing), "poison b c");
    }

    void oneSearchFindsAPartitionAndItsNamesakes()
    {
        const QString other = uniqueName();
        broker.push(queue, "order-4471", "a b c");
        broker.push(other, "order-4471", "x");
        const Popped popped = broker.pop(queue, QString(billing) + "&batch=1");
        broker.ack(popped.ackItem("a", "dlq").with("error", "no address"));

        QVERIFY(open("/overview"));
        ui->press("Ctrl+K");
        ui->type("order-4471");
        QVERIFY(ui->click("finder > ~" + queue));
        QVERIFY(ui->sees("cursors > billing"));
        QVERIFY(ui->sees(R"(partitionMessages > {"id":"c"})"));
        QVERIFY(ui->click("tab:deadLetters"));
        QVERIFY(ui->sees("partitionDeadLetters > no address"));
        QVERIFY(ui->click("elsewhere > " + other + " (1)"));
        QVERIFY(ui->sees(R"(partitionMessages > {"id":"x"})"));
        QVERIFY(ui->clicks <= mostClicks);

        // Looking took no lease and moved no cursor.
        VERIFY_FIELDS(cursor("order-4471"), {"offset", 1}, {"lease", nullptr});
    }

    void oneSearchFindsAMessageByItsTransactionId()
    {
        broker.push(queue, "p", "before txn-needle after");
        QVERIFY(open("/search?q=txn-needle"));
        QVERIFY(ui->click("results > p, offset 1"));
        QVERIFY(ui->sees(R"(panel > payload > "txn-needle")"));
    }

    void aReplayShowsExactCountsAndCanBeUndone()
    {
        broker.push(queue, "eu-1", "old");
        const QString deploy = database.sql(
            "SELECT to_char(clock_timestamp() AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US')");
        broker.push(queue, "eu-1", "a b");
        broker.push(queue, "us-1", "c");
        broker.drain(queue, billing);

        QVERIFY(open("/overview"));
        QVERIFY(ui->click("sidebar > Groups"));
        QVERIFY(ui->click("groups > " + queue));
        QVERIFY(ui->click("seekGroup"));
        QVERIFY(ui->fill("field:time > From", deploy));
        ui->press("Tab");
        ui->type("eu-*");
        QVERIFY(ui->sees("fact:Delivered again > 2"));
        QVERIFY(ui->clicks <= mostClicks);
        VERIFY_FIELDS(cursor("eu-1"), {"offset", 3});

        QVERIFY(confirm());
        VERIFY_FIELDS(cursor("eu-1"), {"offset", 1});
        VERIFY_FIELDS(cursor("us-1"), {"offset", 1});

        QVERIFY(ui->click("receipt > Undo…"));
        QVERIFY(confirm());
        VERIFY_FIELDS(cursor("eu-1"), {"offset", 3});
    }
};

LANEWAY_SUITE(JobsTest)
#include "tst_jobs.moc"
