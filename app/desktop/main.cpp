#include "desktop/cells/cells.h"
#include "desktop/cells/localbroker.h"
#include "desktop/console.h"
#include "desktop/preferences.h"
#include "localcell/localcell.h"
#include "server/logging.h"
#include "server/process.h"

#include <QApplication>

#include <cstdio>

namespace laneway {
namespace {

constexpr const char *usage = R"(Laneway's desktop console, with a broker inside it.

Usage: laneway [OPTION...]    Open the last cell; with options, the local broker
       laneway --connect URL  Open that cell, and start no broker

  --connect URL  A broker's address, a link from its web console, or a profile's name. Repeat it
                 for each broker of the cell. LANEWAY_TOKEN holds the token.

The other options are the local broker's, which are those of lanewayd:

)";

struct CommandLine {
    QStringList addresses;
    QString place;
    std::vector<std::string> brokerArguments;
};

Result<CommandLine> readCommandLine(QStringList words)
{
    CommandLine line;
    while (!words.isEmpty()) {
        const QString word = words.takeFirst();
        if (word.section('=', 0, 0) != u"--connect") {
            line.brokerArguments.push_back(word.toStdString());
            continue;
        }
        const QString link =
            word.contains('=') || words.isEmpty() ? word.section('=', 1) : words.takeFirst();
        if (link.isEmpty())
            return Error::invalid("--connect needs an address");
        line.addresses.append(link.section('#', 0, 0));
        line.place = link.section('#', 1);
    }
    return line;
}

int fail(const Error &error)
{
    std::fprintf(stderr, "laneway: %s\n", error.message.c_str());
    return 1;
}

int run(const CommandLine &line, const std::stop_token &stop)
{
    Console console;
    if (const Result<> configured = console.localBroker().configure(line.brokerArguments);
        !configured)
        return fail(configured.error());

    QString place = line.place;
    const QString lastPlace = console.preferences().recall("place", "").toString();
    if (!line.addresses.isEmpty()) {
        if (place.isEmpty() && lastPlace.startsWith("/local"))
            place = "/overview";
        console.cells().visit(line.addresses, qEnvironmentVariable("LANEWAY_TOKEN"));
    } else {
        console.cells().resume(!line.brokerArguments.empty());
        if (lastPlace.isEmpty())
            place = "/local";
    }
    if (!console.show(place))
        return 1;

    // quit() would ask the window, which may ask the user.
    const std::stop_callback onStop(stop, [] {
        QMetaObject::invokeMethod(
            qApp, [] { QApplication::exit(); }, Qt::QueuedConnection);
    });
    return QApplication::exec();
}

} // namespace
} // namespace laneway

int main(int argc, char **argv)
{
    using namespace laneway;

    QStringList words;
    for (int i = 1; i < argc; ++i)
        words.append(QString::fromLocal8Bit(argv[i]));
    const Result<CommandLine> line = readCommandLine(words);
    if (!line)
        return fail(line.error());
    // Read before there is a window, so that help and mistakes need no display.
    const Result<Settings> settings = readSettings(line->brokerArguments, processEnvironment());
    if (!settings)
        return fail(settings.error());
    if (!settings->answer.empty()) {
        const std::string text = words.contains("--version")
                                     ? std::string("laneway " LANEWAY_VERSION "\n")
                                     : usage + settings->answer;
        std::fputs(text.c_str(), stdout);
        return 0;
    }

    if (settings->usesLocalCell())
        LocalCell::clearLibpqEnvironment();
    prepareForManyConnections();
    // The keychain needs GLib's event loop on this thread, and the broker's threads are faster
    // without it. The variable is added now because only its value can change safely later.
    qputenv("QT_NO_GLIB", "");
    const std::stop_source stop;
    const StopSignals stopSignals(stop);

    const QApplication application(argc, argv);
    qputenv("QT_NO_GLIB", "1");
    QApplication::setOrganizationName("laneway");
    QApplication::setApplicationName("laneway");
    QApplication::setApplicationVersion(LANEWAY_VERSION);
    startLogging(settings->logRules);
    return run(*line, stop.get_token());
}
