// Drives the console against a running broker, and saves pictures of it.

#include "ui/consoledriver.h"

#include "desktop/cells/localbroker.h"
#include "desktop/preferences.h"
#include "desktop/session.h"

#include <QCommandLineParser>
#include <QDir>
#include <QFile>
#include <QTemporaryDir>
#include <QTest>

#include <cstdio>

namespace {

using laneway::test::ConsoleDriver;

constexpr const char *description = R"(Drives the desktop console and saves pictures of it. Steps:
  go:PLACE  click:TARGET  hover:TARGET  see:TARGET  fill:TARGET=TEXT  type:TEXT  press:KEYS
  scroll:TARGET  theme:light|dark  size:1024x700  wait:MS  texts  shot:NAME
In a step, {url} is the broker's address. The local broker is stopped, and has no data.
A shot is saved as NAME-THEME.png. QT_SCALE_FACTOR=2 doubles the scale.)";

bool perform(ConsoleDriver &ui, const QString &step, const QDir &folder)
{
    const QString verb = step.section(':', 0, 0);
    const QString rest = step.section(':', 1);
    laneway::Preferences &preferences = ui.console().preferences();
    if (verb == "click")
        return ui.click(rest);
    if (verb == "hover")
        return ui.hover(rest);
    if (verb == "see")
        return ui.sees(rest);
    if (verb == "fill")
        return ui.fill(rest.section('=', 0, 0), rest.section('=', 1));
    if (verb == "scroll")
        return ui.wheel(rest, -10);
    if (verb == "shot")
        return ui.settle()
               && ui.screenshot(folder.filePath(rest + '-' + preferences.theme() + ".png"));
    if (verb == "texts")
        return ui.settle() && std::puts(qUtf8Printable(ui.texts())) >= 0;

    if (verb == "go")
        ui.go(rest);
    else if (verb == "type")
        ui.type(rest);
    else if (verb == "press")
        ui.press(rest);
    else if (verb == "theme")
        preferences.setTheme(rest);
    else if (verb == "size")
        ui.resize(rest.section('x', 0, 0).toInt(), rest.section('x', 1).toInt());
    else if (verb == "wait")
        QTest::qWait(rest.toInt());
    else
        return false;
    return true;
}

} // namespace

int main(int argc, char **argv)
{
    const auto application = laneway::test::makeConsoleApplication(argc, argv);
    QCommandLineParser parser;
    parser.setApplicationDescription(description);
    parser.addHelpOption();
    parser.addOptions(
        {{"connect", "The broker's address.", "URL"},
         {"cell", "The cell's name.", "NAME"},
         {"out", "Where pictures go.", "FOLDER", "."},
         {"steps", "A file of steps, one a line, to take after the others.", "FILE"}});
    parser.addPositionalArgument("STEP", "What to do, in order.", "[STEP...]");
    parser.process(*application);

    QStringList steps = parser.positionalArguments();
    if (parser.isSet("steps")) {
        QFile file(parser.value("steps"));
        if (!file.open(QIODevice::ReadOnly))
            qFatal("Cannot read %s", qUtf8Printable(file.fileName()));
        steps += QString::fromUtf8(file.readAll()).split('\n', Qt::SkipEmptyParts);
    }
    const QDir folder(parser.value("out"));
    folder.mkpath(".");

    int problems = 0;
    const auto report = [&](const QString &problem, ConsoleDriver::Caller) {
        ++problems;
        std::fprintf(stderr, "%s\n", qUtf8Printable(problem));
    };
    steps.replaceInStrings("{url}", parser.value("connect"));
    const QTemporaryDir data;
    {
        ConsoleDriver ui(report);
        if (!ui.console().localBroker().configure(
                {"--port=0", "--data-dir=" + data.path().toStdString()}))
            return 1;
        ui.console().preferences().setTheme("light");
        if (parser.isSet("connect"))
            ui.console().session().connectTo({.urls = parser.values("connect")},
                                             parser.value("cell"));
        if (!ui.show())
            return 1;
        ui.resize(1440, 860);
        for (const QString &step : std::as_const(steps)) {
            if (!step.startsWith('#') && !perform(ui, step, folder)) {
                report("This step failed: " + step, {});
                break;
            }
        }
    }
    return problems == 0 ? 0 : 1;
}
