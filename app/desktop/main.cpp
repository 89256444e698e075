#include "desktop/console.h"
#include "desktop/session.h"

#include <QApplication>
#include <QCommandLineParser>

int main(int argc, char **argv)
{
    const QApplication application(argc, argv);
    QApplication::setOrganizationName("laneway");
    QApplication::setApplicationName("laneway");
    QApplication::setApplicationVersion(LANEWAY_VERSION);

    QCommandLineParser parser;
    parser.setApplicationDescription("Laneway's desktop console.");
    parser.addHelpOption();
    parser.addVersionOption();
    const QCommandLineOption connect(
        "connect",
        "A broker's address, or a link from its web console. Repeat it for each broker of the "
        "cell. LANEWAY_TOKEN holds the token.",
        "URL");
    parser.addOption(connect);
    parser.process(application);

    laneway::CellAddress address{.token = qEnvironmentVariable("LANEWAY_TOKEN")};
    for (const QString &link : parser.values(connect))
        address.urls.append(link.section('#', 0, 0));
    if (address.urls.isEmpty())
        parser.showHelp(2);

    laneway::Console console;
    console.session().connectTo(address);
    return console.show(parser.value(connect).section('#', 1)) ? QApplication::exec() : 1;
}
