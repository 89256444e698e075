// The rules that hold on every screen.

#include "ui/consolefixture.h"

#include "desktop/pagedlist.h"
#include "desktop/preferences.h"

#include <QProcess>
#include <QQuickItem>
#include <QQuickWindow>

using namespace laneway;
using namespace laneway::test;

class ShellTest : public ConsoleFixture
{
    Q_OBJECT

    [[nodiscard]] qreal top(const QString &target) const
    {
        return ui->sees(target) ? ui->find(target)->mapToScene({}).y() : -1;
    }

    void pushPartitions(int count) const
    {
        std::vector<Json> items;
        items.reserve(count);
        for (int i = 0; i < count; ++i)
            items.push_back(pushItem(queue, QString("p%1").arg(i, 5, 10, QChar('0')), "m"));
        broker.push(items);
    }

private slots:
    void anEmptyCellsCurlLineWorks()
    {
        QVERIFY(open("/overview"));
        QVERIFY(ui->sees("This cell is ready, and empty"));
        QVERIFY(ui->click("page > Copy"));
        QCOMPARE(QProcess::execute("sh", {"-c", ui->clipboard() + " --noproxy '*' -o /dev/null"}),
                 0);
        QCOMPARE(broker.pop("hello").messages().size(), 1);
        QVERIFY(ui->sees("figure:Lag"));
    }

    void anActionsCurlFormDoesWhatItsButtonWould()
    {
        const QString odd = queue + " it's `odd` $HOME \"@ID@\"";
        broker.push(odd, "p", "a");
        QVERIFY(open("/queue?queue=" + encoded(odd)));
        QVERIFY(ui->click("More") && ui->click("Delete…"));
        QVERIFY(ui->fill("reason", "it's `over`"));
        QVERIFY(ui->click("Copy as curl"));
        QCOMPARE(QProcess::execute(
                     "sh", {"-c", "export no_proxy='*'; exec >/dev/null; " + ui->clipboard()}),
                 0);
        QVERIFY(
            ui->until([&] { return broker.get("ops/queue?queue=" + encoded(odd)).status == 404; }));
        VERIFY_FIELDS(broker.getJson("ops/audit")["items"][0], {"reason", "it's `over`"});
    }

    void namesArePlainText()
    {
        const QString name = "<b>a&b</b> #1?+" + queue;
        broker.push(name, "<img src=x>", "a");
        QVERIFY(open("/queues"));
        QVERIFY(ui->click("queues > " + name) && ui->click("tab:partitions"));
        QVERIFY(ui->click("partitions > <img src=x>"));
        QVERIFY(ui->sees("partitionMessages > a"));
        // Qt::PlainText
        QCOMPARE(ui->read("title", "textFormat").toInt(), 0);
        QCOMPARE(ui->read("title", "text").toString(), "<img src=x>");
    }

    void linksAndBackLeadThereAndBack()
    {
        broker.push(queue, "p", "a");
        QVERIFY(open("/queues?q=" + queue));
        QVERIFY(ui->click("queues > " + queue));
        QVERIFY(ui->click("Copy a link to this page"));
        const QString link = ui->clipboard();
        QCOMPARE(link, brokerUrl() + "/#/queue?queue=" + queue);
        ui->press("Alt+Left");
        QCOMPARE(ui->place(), "/queues?q=" + queue);

        ui->press("Ctrl+K");
        ui->type(link);
        ui->press("Return");
        QCOMPARE(ui->place(), "/queue?queue=" + queue);
    }

    void theKeyboardAloneOpensARow()
    {
        broker.push(queue + "-a", "p", "a");
        broker.push(queue + "-b", "p", "a");
        QVERIFY(open("/queues?q=" + queue + "-"));
        QVERIFY(ui->sees("queues > " + queue + "-b"));
        for (int tabs = 0; tabs < 60 && !ui->find("queues > rows")->hasActiveFocus(); ++tabs)
            ui->press("Tab");
        ui->press("Down");
        ui->press("Return");
        QCOMPARE(ui->place(), "/queue?queue=" + queue + "-b");
    }

    void aRefreshMovesNoRowUnderThePointer()
    {
        broker.push(queue, "first", "a b");
        broker.push(queue, "second", "a");
        QVERIFY(open("/queue?tab=partitions&sort=messages&queue=" + queue));
        QVERIFY(ui->hover("partitions > second"));
        const qreal before = top("partitions > second");
        QVERIFY(top("partitions > first") < before);

        broker.push(queue, "second", numberedIds("m", 76));
        QVERIFY(ui->sees("partitions > 77"));
        QCOMPARE(top("partitions > second"), before);

        QVERIFY(ui->hover("title"));
        QVERIFY(ui->until([&] { return top("partitions > second") < before; }));
    }

    void aHeldRowThatHasEndedIsMarkedUntilThePointerLeaves()
    {
        broker.push(queue, "short-lived", "a");
        const Popped popped = broker.pop(queue);
        QVERIFY(open("/leases?queue=" + queue));
        QVERIFY(ui->hover("leases > short-lived"));
        broker.ackAll(popped);
        QVERIFY(ui->until(
            [&] { return ui->find("leases > short-lived")->parentItem()->opacity() < 1; }));
        QVERIFY(ui->hover("title") && ui->sees("No leases"));
    }

    void chartsShareTheWidthThatAPanelLeaves()
    {
        broker.push(queue, "p", "a");
        broker.pop(queue, "consumerGroup=g&subscriptionMode=all");
        QVERIFY(open("/group?group=g&queue=" + queue));
        QVERIFY(ui->sees("chart:Messages a second"));
        QVERIFY(ui->click("groupPartitions > p") && ui->loses("chart:Messages a second"));
        QVERIFY(ui->until([&] {
            return ui->read("chart:Lag", "width") == ui->read("groupPartitions", "width");
        }));
    }

    void aChartsLinesAreToTheScaleOfItsLabels()
    {
        broker.push(queue, "p", numberedIds("m", 70));
        broker.pop(queue, "consumerGroup=g&subscriptionMode=all");
        QVERIFY(open("/group?group=g&queue=" + queue));
        QVERIFY(ui->sees("chart:Lag > 80") && ui->settle());

        // Lines are given as fractions of the top label.
        QQuickItem *lines = ui->find("chart:Lag > lines");
        QPointF highest;
        QVERIFY(QMetaObject::invokeMethod(lines, "mapToPosition", Q_RETURN_ARG(QPointF, highest),
                                          Q_ARG(QPointF, QPointF(0, 1))));
        QCOMPARE(lines->mapToScene(highest).y(),
                 ui->find("chart:Lag > 80")->parentItem()->mapToScene({}).y());
    }

    void aLongListIsReadAsItIsScrolledAndKeepsOnlyWhatIsNear()
    {
        pushPartitions(2500);
        QVERIFY(open("/queue?tab=partitions&sort=name&queue=" + queue));
        QVERIFY(ui->sees("partitions > p00000"));
        QVERIFY(ui->sees("figure:Messages > 2,500"));
        const auto *list = ui->read("partitions", "list").value<PagedList *>();
        QVERIFY(list->count() < 500);

        ui->find("partitions > rows")->forceActiveFocus();
        QVERIFY(ui->until([&] {
            ui->press("End");
            return ui->find("partitions > p02499") != nullptr;
        }));
        QCOMPARE(list->count(), 2500);
        QVERIFY(list->rowAt(0).isNull());
        ui->press("Home");
        QVERIFY(ui->sees("partitions > p00000"));
        QVERIFY(list->rowAt(2499).isNull());
    }

    void aLostCellKeepsItsDataAndComesBack()
    {
        broker.push(queue, "p", "a");
        QVERIFY(open("/queue?queue=" + queue));
        QVERIFY(ui->sees("figure:Messages > 1"));
        const int port = broker.port();
        QVERIFY(broker.stop());
        QVERIFY(ui->sees("banner > The cell has gone away"));
        QVERIFY(ui->sees("age > Stale") && ui->sees("figure:Messages > 1"));
        QVERIFY(!ui->read("Push…", "enabled").toBool());

        Environment again = environment();
        again.insert("PORT", QString::number(port));
        QVERIFY(broker.start(again));
        broker.push(queue, "p", "b");
        QVERIFY(ui->loses("banner") && ui->sees("figure:Messages > 2"));
    }

    void aDatabaseThatIsAwayIsNamed()
    {
        broker.push(queue, "p", "a");
        QVERIFY(open("/queue?queue=" + queue));
        QVERIFY(ui->sees("figure:Messages > 1"));
        database.stop();
        QVERIFY(ui->sees("banner > The broker cannot reach its database"));
        QVERIFY(ui->sees("age > Stale") && ui->sees("figure:Messages > 1"));
        QVERIFY(database.start());
        QVERIFY(ui->loses("banner") && ui->loses("age > Stale"));
    }

    void anAmbiguousLocalTimeIsAskedAbout()
    {
        const QByteArray zone = qgetenv("TZ");
        const auto restore =
            qScopeGuard([&] { zone.isNull() ? qunsetenv("TZ") : qputenv("TZ", zone); });
        qputenv("TZ", "Europe/Berlin");
        broker.push(queue, "p", "a");
        broker.drain(queue, "consumerGroup=g&subscriptionMode=all");
        QVERIFY(open("/group?group=g&queue=" + queue));
        QVERIFY(ui->click("zone") && ui->click("seekGroup"));

        const QString text = "2025-10-26 02:30";
        const Json second =
            broker.get("ops/time?zone=Europe/Berlin&text=" + encoded(text)).json()["readings"][1];
        QVERIFY(ui->fill("field:time > From", text));
        QVERIFY(ui->click(second["label"].text()));
        QVERIFY(ui->read("field:time > From", "text").toString().startsWith("2025-10-26T01:30"));
        QVERIFY(ui->sees("fact:Delivered again > 1"));

        // The preview follows the zone that the time is read in.
        QVERIFY(ui->fill("field:time > From", "2025-07-01 12:00"));
        QVERIFY(ui->sees("preview > ~10:00:00 UTC"));
        QVERIFY(ui->click("zone") && ui->sees("preview > ~12:00:00 UTC"));
    }

    void aLockedSessionSaysWhyItsControlsAreOff()
    {
        QVERIFY(open("/queues"));
        ui->console().session().setLock("This cell is locked.");
        QVERIFY(ui->settle());
        QVERIFY(!ui->read("Create a queue…", "enabled").toBool());
        QVERIFY(ui->hover("Create a queue…"));
        QVERIFY(ui->sees("tooltip > This cell is locked."));
    }

    void aReplyForTheLastCellIsDropped()
    {
        QVERIFY(open("/queues"));
        Session &session = ui->console().session();
        QStringList replies;
        const auto ask = [&](const QString &name) {
            session.send({.target = Session::target("me")}, this,
                         [&replies, name](const CellReply &) { replies.append(name); });
        };
        ask("old");
        session.connectTo(session.address());
        ask("new");
        QVERIFY(ui->until([&] { return !replies.isEmpty(); }) && ui->settle());
        QCOMPARE(replies, QStringList{"new"});
    }

    void remembersWindowColumnsThemeAndPlace()
    {
        QVERIFY(open("/groups"));
        ui->resize(1300, 720);
        QVERIFY(ui->click("Theme") && ui->click("Dark") && ui->click("zone"));
        QVERIFY(ui->click("sidebar > Queues") && ui->sees("column:Messages"));
        QQuickWindow *window = ui->console().window();
        QTest::mouseClick(window, Qt::RightButton, {},
                          ui->find("column:Messages")->mapToScene({5, 5}).toPoint());
        QVERIFY(ui->click("hide:Messages") && ui->loses("column:Messages"));
        QVERIFY(ui->until(
            [&] { return ui->console().preferences().recall("window", {})["width"] == 1300; }));
        const QColor dark = window->color();

        restartConsole();
        QVERIFY(open({}));
        QCOMPARE(ui->place(), "/queues");
        QCOMPARE(ui->console().window()->size(), QSize(1300, 720));
        QCOMPARE(ui->console().window()->color(), dark);
        QVERIFY(dark.lightness() < 50);
        QVERIFY(ui->sees("zone > Local") && ui->sees("column:Lag"));
        QVERIFY(!ui->find("column:Messages"));
    }
};

LANEWAY_SUITE(ShellTest)
#include "tst_shell.moc"
