// The Dead letters screen, and the job of working through many of them.

#include "ui/consolefixture.h"

#include <QFile>
#include <QQuickItem>

using namespace laneway::test;

namespace {

constexpr const char *billing = "consumerGroup=billing&subscriptionMode=all";
constexpr const char *exact = R"({"order":9007199254740993,"amount":1.10})";

} // namespace

class LettersTest : public ConsoleFixture
{
    Q_OBJECT

    /// Gives billing a dead letter in each of `count` partitions, whose names start with `prefix`.
    void failMany(int count, const QString &prefix, const QString &error) const
    {
        std::vector<Json> items;
        items.reserve(count);
        for (int i = 0; i < count; ++i)
            items.push_back(pushItem(queue, prefix + QString::number(i), prefix));
        broker.push(items);
        failAll(error);
    }

    void failAll(const QString &error) const
    {
        const Popped popped = broker.pop(queue, QString(billing) + "&batch=64&partitions=64");
        std::vector<Json> acks;
        for (const Json &message : popped.messages().elements()) {
            acks.push_back(popped.ackItem(message["transactionId"].text(), "dlq")
                               .with("partitionId", message["partitionId"])
                               .with("error", error));
        }
        broker.ackBatch(acks);
    }

    void failExact() const
    {
        broker.call("POST", "push",
                    R"({"items":[{"queue":")" + queue.toUtf8() + R"(","partition":"p","payload":)"
                        + exact + "}]}");
        failAll("<b>no</b> address");
    }

    [[nodiscard]] qint64 letters(const QString &more = {}) const
    {
        return broker.getJson("ops/dead-letters?queue=" + queue + more)["total"].integer();
    }

    [[nodiscard]] Json lastOperation() const
    {
        return broker.getJson("ops/operations?limit=1")["items"][0];
    }

    bool openLetters() { return open("/dead-letters?queue=" + queue); }

private slots:
    void oneCauseIsSampledThenRedrivenWhileTheConsoleIsClosed()
    {
        failMany(40, "card", "card issuer timed out after 5003 ms");
        failMany(3, "post", "no address");

        QVERIFY(open("/overview"));
        QVERIFY(ui->click("sidebar > Dead letters"));
        QVERIFY(ui->sees("43 dead letters") && ui->sees("from 2 causes"));
        QVERIFY(ui->click("causes > ~card issuer timed out"));
        QVERIFY(ui->sees("Redrive 40…"));
        QVERIFY(ui->click(R"(deadLetters > {"id":"card"})"));
        QVERIFY(ui->sees("letter > card issuer timed out after 5003 ms"));
        QVERIFY(ui->click("redriveAll"));
        QVERIFY(ui->click("field:sample > Ten"));
        QVERIFY(ui->sees("apply > ~10"));
        QVERIFY(ui->clicks <= 5);
        QCOMPARE(letters(), 43);
        QVERIFY(finish());
        QCOMPARE(letters(), 33);

        QVERIFY(ui->click("Redrive 30…"));
        QVERIFY(ui->fill("field:rate > Rate", "5"));
        QVERIFY(confirm());
        QVERIFY(ui->sees("running > Cancel"));
        restartConsole();
        QVERIFY(letters() > 3);
        QVERIFY(eventually([&] { return lastOperation()["state"] == "done"; }));
        QCOMPARE(letters(), 3);
        QCOMPARE(broker.drain(queue, billing).split(' ').size(), 40);
    }

    void cancelsARedriveThatAnEarlierConsoleBegan()
    {
        failMany(60, "card", "timed out");
        QVERIFY(openLetters());
        QVERIFY(ui->click("Redrive 60…") && ui->fill("field:rate > Rate", "1") && confirm());
        restartConsole();

        QVERIFY(openLetters());
        QVERIFY(ui->click("running > Cancel") && ui->loses("running"));
        const Json cancelled = lastOperation();
        VERIFY_FIELDS(cancelled, {"state", "cancelled"});
        QVERIFY(letters() > 0);
        QCOMPARE(letters(), 60 - cancelled["done"].integer());
    }

    void copiesAndRedrivesOneWithItsBytes()
    {
        failExact();
        failMany(1, "other", "other");
        QVERIFY(openLetters());
        QVERIFY(ui->click("deadLetters > <b>no</b> address"));
        QVERIFY(ui->sees("payload > 9007199254740993") && ui->click("letter > Copy"));
        QCOMPARE(ui->clipboard(), exact);

        QVERIFY(ui->click("letter > Redrive…") && finish() && ui->loses("letter"));
        QCOMPARE(letters(), 1);
        QVERIFY(broker.get("pop/queue/" + queue + '?' + billing).body.contains(exact));
    }

    void editsAndRedrivesOne()
    {
        failExact();
        QVERIFY(openLetters());
        QVERIFY(ui->click("deadLetters > p") && ui->click("Edit and redrive…"));
        QVERIFY(ui->click("field:payload > Payload"));
        ui->press("Ctrl+End");
        ui->press("Left");
        ui->type(R"(,"fixed":true)");
        QVERIFY(finish());
        QCOMPARE(letters(), 0);
        QVERIFY(broker.get("pop/queue/" + queue + '?' + billing)
                    .body.contains(R"({"order":9007199254740993,"amount":1.10,"fixed":true})"));
    }

    void discardsToTheBinAndRestores()
    {
        failMany(3, "card", "timed out");
        QVERIFY(openLetters());
        QVERIFY(ui->click("deadLetters > card1") && ui->click("letter > Discard…") && finish());
        QCOMPARE(letters("&bin=true"), 1);
        QVERIFY(ui->click("discardAll") && finish() && ui->sees("0 dead letters"));
        QCOMPARE(letters("&bin=true"), 3);

        QVERIFY(ui->click("shelf") && ui->click("Bin") && ui->sees("3 discarded letters"));
        QVERIFY(ui->click("deadLetters > card2") && ui->click("letter > Restore…") && finish());
        QCOMPARE(letters("&partition=card2"), 1);
        QVERIFY(ui->click("Restore 2…") && finish());
        QCOMPARE(letters(), 3);
    }

    void actsOnlyOnWhatItsFiltersMatch()
    {
        failMany(2, "old", "timed out");
        const QString since = database.sql(
            "SELECT to_char(clock_timestamp() AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US')");
        failMany(3, "new", "timed out");
        failMany(4, "post", "no address");

        QVERIFY(openLetters());
        QVERIFY(ui->fill("filter:q", "timed") && ui->sees("5 dead letters"));
        QVERIFY(ui->click("timeFilter") && ui->fill("From this time", "whenever"));
        QVERIFY(!ui->read("timeSpan > Apply", "enabled").toBool());
        QVERIFY(ui->fill("From this time", since) && ui->click("timeSpan > Apply"));
        QVERIFY(ui->click("Redrive 3…") && finish());
        QCOMPARE(broker.drain(queue, billing), "new new new");
    }

    void exportsTheChosenCause()
    {
        failExact();
        failMany(2, "card", "timed out");
        const ScratchDirectory directory;
        QFile file(directory.path("letters.ndjson"));

        QVERIFY(openLetters());
        QVERIFY(ui->click("causes > ~address") && ui->sees("Redrive 1…"));
        QVERIFY(ui->click("Export") && ui->click("As NDJSON…") && saveAs(file.fileName()));
        // It goes on without its page.
        ui->go("/cell");
        QVERIFY(ui->sees("~to letters.ndjson") && file.open(QIODevice::ReadOnly));
        const QByteArray saved = file.readAll();
        QCOMPARE(saved.count('\n'), 1);
        QVERIFY(saved.contains(exact));
    }

    void aNewCauseDoesNotMoveTheRowUnderThePointer()
    {
        failMany(2, "card", "timed out");
        QVERIFY(openLetters());
        QVERIFY(ui->sees("causes > timed out") && ui->hover("deadLetters > card0"));
        const auto where = [&] { return ui->find("deadLetters > card0")->mapToScene({}); };
        const QPointF before = where();

        failMany(1, "post", "no address");
        QVERIFY(ui->sees("from 2 causes") && ui->settle());
        QCOMPARE(where(), before);
        QVERIFY(ui->hover("title") && ui->until([&] { return where().y() > before.y(); }));
    }
};

LANEWAY_SUITE(LettersTest)
#include "tst_letters.moc"
