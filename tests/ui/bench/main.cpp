// Measures the desktop console against a real broker.

#include "parts.h"

#include "support/brokerprocess.h"
#include "ui/consoledriver.h"

#include <QCommandLineParser>
#include <QCoreApplication>
#include <QProcess>

#include <algorithm>
#include <limits>

using namespace laneway;

namespace {

constexpr const char *description = R"(Measures the desktop console. Parts, by default all:
  window        From starting the program to its first frame
  payload       The GUI thread's stalls while it opens 5 MB
  partitions    The same while it scrolls through the queue with the most partitions
  dead-letters  The same through all dead letters
  memory        Resident memory over time, on the overview's live charts
Scrolling first fills a large cell, which takes minutes and 3 GB.
It draws off screen, in software, unless QT_QPA_PLATFORM names a platform.)";

/// Has the broker's benchmark fill its large cell, unless the directory already holds it.
bool fill(const QString &directory)
{
    const QStringList arguments{"--shape=operations", "--parts=none", "--cell-dir", directory};
    return QProcess::execute(QCoreApplication::applicationDirPath() + "/laneway_bench", arguments)
           == 0;
}

} // namespace

int main(int argc, char **argv)
{
    const auto application = test::makeConsoleApplication(argc, argv);
    QLocale::setDefault(QLocale(QLocale::English));
    QCommandLineParser parser;
    parser.setApplicationDescription(description);
    parser.addHelpOption();
    parser.addOptions(
        {{"cell-dir", "Keeps the cell there, for later runs. It gains a queue.", "FOLDER"},
         {"minutes", "How long to watch memory. Default: 2.", "N", "2"},
         {"rows", "Scroll no further than this.", "N",
          QString::number(std::numeric_limits<int>::max())}});
    parser.addPositionalArgument("PART", "What to measure.", "[PART...]");
    parser.process(*application);
    const double minutes = parser.value("minutes").toDouble();
    const int rows = parser.value("rows").toInt();

    const test::ScratchDirectory scratch;
    test::BrokerProcess broker;
    const QMap<QString, std::function<bool()>> parts{
        {"window", [&] { return bench::measureWindow(broker); }},
        {"payload", [&] { return bench::measurePayload(broker); }},
        {"partitions", [&] { return bench::measurePartitions(broker, rows); }},
        {"dead-letters", [&] { return bench::measureDeadLetters(broker, rows); }},
        {"memory", [&] { return bench::measureMemory(broker, minutes); }}};
    QStringList wanted = parser.positionalArguments();
    if (wanted.isEmpty())
        wanted = {"window", "partitions", "dead-letters", "payload", "memory"};
    const auto isKnown = [&](const QString &name) { return parts.contains(name); };
    if (!std::ranges::all_of(wanted, isKnown) || minutes <= 0 || rows <= 0) {
        bench::giveUp("--minutes and --rows must be positive, and a part is one of: "
                      + parts.keys().join(", "));
        return 2;
    }

    const QString cell = parser.isSet("cell-dir") ? parser.value("cell-dir") : scratch.path("cell");
    if ((wanted.contains("partitions") || wanted.contains("dead-letters")) && !fill(cell))
        return 1;
    if (!broker.start({{"LANEWAY_DATA_DIR", cell}})) {
        bench::giveUp("The cell did not start\n" + broker.log());
        return 1;
    }
    return std::ranges::all_of(wanted, [&](const QString &name) { return parts[name](); }) ? 0 : 1;
}
