#include "parts.h"
#include "stallmeter.h"

#include "desktop/pagedlist.h"
#include "ui/consoledriver.h"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QQuickItem>
#include <QRandomGenerator>

namespace laneway::bench {
namespace {

using namespace std::chrono_literals;
using test::ConsoleDriver;

constexpr int jumps = 100;
constexpr int pagesDown = 200;
constexpr int payloadBytes = 5'000'000;

void printProblem(const QString &problem, ConsoleDriver::Caller)
{
    giveUp(problem);
}

bool open(ConsoleDriver &ui, const test::ApiClient &broker, const QString &place)
{
    if (!ui.open(urlOf(broker), place))
        return false;
    ui.resize(1440, 860);
    return ui.settle();
}

bool reportStalls(const QString &name, const Stalls &stalls)
{
    if (!stalls.isFinished)
        return giveUp(name + " did not finish");
    report(name, QString("longest stall %1 ms busy, %2 ms by the clock; p99 %3 ms busy; %4 MB")
                     .arg(stalls.longestBusy, 0, 'f', 0)
                     .arg(stalls.longest, 0, 'f', 0)
                     .arg(stalls.usualBusy, 0, 'f', 0)
                     .arg(residentMegabytes(QCoreApplication::applicationPid()), 0, 'f', 0));
    return true;
}

/// Holds End until every row has been read, then jumps about as a dragged scroll bar does, then
/// pages down from the top.
bool scroll(const test::ApiClient &broker, const QString &place, const QString &name,
            const QString &noun, int mostRows)
{
    ConsoleDriver ui(printProblem);
    if (!open(ui, broker, place) || !ui.sees(name + " > rows"))
        return false;
    QQuickItem *table = ui.find(name);
    const auto *list = table->property("list").value<PagedList *>();
    if (list->count() == 0)
        return giveUp("The cell has no " + noun);
    ui.find(name + " > rows")->forceActiveFocus();

    int seen = 0;
    const auto holdEnd = [&] {
        if (std::exchange(seen, list->count()) != list->count())
            ui.press("End");
        return list->isComplete() || seen >= mostRows;
    };
    const Stalls toEnd = measureStalls(holdEnd, 1h);
    if (!reportStalls(QString("Through %L1 %2").arg(list->count()).arg(noun), toEnd))
        return false;

    QRandomGenerator random(1);
    const double rowHeight = table->property("rowHeight").toDouble();
    int row = list->count() - 1;
    int moves = 0;
    QElapsedTimer sinceMove;
    sinceMove.start();
    const auto roam = [&] {
        if (sinceMove.elapsed() < 30 || (moves <= jumps && list->keyAt(row).isEmpty()))
            return false;
        sinceMove.restart();
        if (++moves <= jumps) {
            row = random.bounded(list->count());
            table->setProperty("contentY", row * rowHeight);
        } else {
            ui.press(moves == jumps + 1 ? "Home" : "PgDown");
        }
        return moves > jumps + pagesDown;
    };
    return reportStalls("  jumping and paging", measureStalls(roam, 5min));
}

QByteArray manyValues()
{
    QByteArray text = "[";
    for (int i = 0; text.size() < payloadBytes; ++i)
        text += R"({"id":)" + QByteArray::number(i) + R"(,"amount":84.10,"sku":"MUG-012"},)";
    return text + "null]";
}

bool openPayload(const test::ApiClient &broker, const QString &name, const QByteArray &payload)
{
    const QString partition = QString::number(QRandomGenerator::global()->generate64());
    const QByteArray body = R"({"items":[{"queue":")" + QByteArray(benchQueue)
                            + R"(","partition":")" + partition.toUtf8() + R"(","payload":)"
                            + payload + "}]}";
    if (const test::Response pushed = broker.call("POST", "push", body); pushed.status != 201)
        return giveUp("The push failed: " + pushed.body);

    ConsoleDriver ui(printProblem);
    if (!open(ui, broker, QString("/messages?queue=%1&partition=%2").arg(benchQueue, partition))
        || !ui.sees("messages > rows")) {
        return false;
    }
    ui.find("messages > rows")->forceActiveFocus();

    bool isAsked = false;
    const QQuickItem *lines = nullptr;
    QElapsedTimer sinceShown;
    const auto show = [&] {
        if (!std::exchange(isAsked, true))
            ui.press("Return");
        if (!lines)
            lines = ui.find("payload > Payload");
        if (!sinceShown.isValid() && lines && lines->property("count").toInt() > 1000)
            sinceShown.start();
        return sinceShown.isValid() && sinceShown.elapsed() > 500;
    };
    return reportStalls(name, measureStalls(show, 1min));
}

} // namespace

bool measurePartitions(const test::ApiClient &broker, int mostRows)
{
    const QString queue =
        broker.getJson("ops/queues?sort=partitions&limit=1")["items"][0]["queue"].text();
    return scroll(broker, "/queue?tab=partitions&sort=name&queue=" + test::encoded(queue),
                  "partitions", "partitions", mostRows);
}

bool measureDeadLetters(const test::ApiClient &broker, int mostRows)
{
    return scroll(broker, "/dead-letters", "deadLetters", "dead letters", mostRows);
}

bool measurePayload(const test::ApiClient &broker)
{
    return openPayload(broker, "5 MB of small values", manyValues())
           && openPayload(broker, "5 MB in one string", '"' + QByteArray(payloadBytes, 'x') + '"');
}

} // namespace laneway::bench
