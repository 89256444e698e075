#include "cli/commandline.h"

#include <QCoreApplication>

int main(int argc, char **argv)
{
    // Qt's own event dispatcher costs less for each socket than GLib's.
    qputenv("QT_NO_GLIB", "1");
    const QCoreApplication application(argc, argv);
    return laneway::runCommandLine(argc, argv);
}
