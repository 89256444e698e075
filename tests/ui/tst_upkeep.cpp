// The Activity and Cell screens, and the job of finding what fills the disk or slows the database.

#include "ui/consolefixture.h"

using namespace laneway::test;

namespace {

constexpr const char *billing = "consumerGroup=billing&subscriptionMode=all";

} // namespace

class UpkeepTest : public ConsoleFixture
{
    Q_OBJECT

    Json start(const Json &request) const
    {
        const Json preview = broker.postJson("ops/previews", request);
        return broker.postJson("ops/operations", object({{"previewId", preview["id"]},
                                                         {"confirm", preview["confirm"]},
                                                         {"reason", "ticket " + queue}}));
    }

private slots:
    void aFillingDiskLeadsToTheGroupThatPinsIt()
    {
        broker.configure(queue,
                         object({{"retentionEnabled", true}, {"completedRetentionSeconds", 1}}));
        broker.pop(queue, "consumerGroup=asleep&subscriptionMode=all");
        broker.push(queue, "p", numberedIds("m", 100));
        broker.drain(queue, billing);

        QVERIFY(open("/overview") && ui->click("sidebar > Cell"));
        QVERIFY(ui->sees("storage > " + queue) && ui->click("storage > asleep"));
        QVERIFY(ui->click("More") && ui->click("Delete…") && ui->sees("confirmName"));
        QVERIFY(ui->clicks <= 5);
        QVERIFY(confirm());
        QCOMPARE(broker.getJson("ops/groups?queue=" + queue)["items"].each("group"), "billing");
    }

    void aSlowDatabaseLeadsToTheBackendThatHoldsBackVacuum()
    {
        SqlSession report(database.connectionString() + " application_name=nightly");
        report.run("BEGIN ISOLATION LEVEL REPEATABLE READ");
        const QString name = "nightly (pid " + report.run("SELECT pg_backend_pid()") + ")";

        QVERIFY(open("/overview") && ui->click("sidebar > Cell"));
        QVERIFY(ui->sees("vacuumHolders > " + name) && ui->sees("verdict > ~" + name));
        QVERIFY(ui->sees("vacuumHolders > ~idle in transaction"));
        report.run("COMMIT");
        QVERIFY(ui->loses("vacuumHolders"));
    }

    void turnsASwitchOnAndOff()
    {
        broker.push(queue, "p", "a");
        QVERIFY(open("/cell") && ui->sees("brokers > Alive"));
        QVERIFY(ui->click("switch:popMaintenance > Turn on…") && confirm());
        QVERIFY(broker.pop(queue).isEmpty());
        QVERIFY(ui->click("closeReceipt"));
        QVERIFY(ui->click("switch:popMaintenance > Turn off…") && confirm());
        QCOMPARE(broker.drain(queue), "a");
    }

    void undoesAnOperation()
    {
        broker.push(queue, "p", "a b");
        broker.drain(queue, billing);
        const Json seek = start(
            object({{"action", "seek"}, {"queue", queue}, {"group", "billing"}, {"to", "start"}}));

        QVERIFY(open("/activity") && ui->click("operations > " + seek["title"].text()));
        QVERIFY(ui->sees("activityDetail > ticket " + queue));
        QVERIFY(ui->click("activityDetail > Undo…") && confirm() && ui->click("closeReceipt"));
        QCOMPARE(broker.drain(queue, billing), "");
        QVERIFY(ui->sees("operations > Undone") && ui->click("See the undo"));
        QVERIFY(!ui->place().contains(seek["id"].text()));
    }

    void cancelsAnOperation()
    {
        broker.push(queue, "p", numberedIds("m", 40));
        for (const QString &id : numberedIds("m", 40).split(' '))
            broker.ack(broker.pop(queue, "batch=1").ackItem(id, "dlq"));
        const Json redrive = start(
            object({{"action", "redrive"}, {"filter", object({{"queue", queue}})}, {"rate", 1}}));
        const QString id = redrive["id"].text();

        QVERIFY(open("/activity?operation=" + id) && ui->sees("running"));
        QVERIFY(ui->click("activityDetail > Cancel") && ui->sees("activityDetail > Cancelled"));
        VERIFY_FIELDS(broker.getJson("ops/operations/" + id), {"state", "cancelled"});
        QVERIFY(broker.deadLetters(queue).size() > 0);
    }

    void searchesTheAuditLog()
    {
        broker.configure(queue, object({{"leaseTime", 77}}));
        broker.configure(uniqueName(), object({{"leaseTime", 78}}));
        const Json records = broker.getJson("ops/audit?queue=" + queue)["items"];
        const QString summary = records[0]["summary"].text();

        QVERIFY(open("/activity") && ui->click("tab:audit") && ui->fill("Queue filter", queue));
        ui->press("Return");
        QVERIFY(ui->until([&] { return ui->read("audit", "count") == records.size(); }));
        QVERIFY(ui->click("audit > " + summary) && ui->sees("activityDetail > " + summary));
        QVERIFY(ui->fill("filter:q", "nothing of the kind") && ui->sees("No record matches"));
    }

    void theCellPageSaysWhenTheDatabaseIsAway()
    {
        QVERIFY(open("/cell") && ui->sees("verdict > The database answers."));
        database.stop();
        QVERIFY(ui->sees("verdict > The database is away."));
        QVERIFY(ui->sees("figure:Database size > —"));
        broker.push(queue, "p", "kept");
        QVERIFY(ui->sees("brokers > Spooling"));

        QVERIFY(database.start());
        QVERIFY(ui->sees("verdict > The database answers.") && ui->sees("brokers > Empty"));
        QCOMPARE(broker.drain(queue), "kept");
    }
};

LANEWAY_SUITE(UpkeepTest)
#include "tst_upkeep.moc"
