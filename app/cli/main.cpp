#include "cli/commandline.h"

#include <QCoreApplication>

int main(int argc, char **argv)
{
    // Qt must not take options of its own, nor complain of the locale: all text here is UTF-8.
    int qtArgumentCount = 1;
    qputenv("LC_ALL", "C.UTF-8");
    const QCoreApplication application(qtArgumentCount, argv);
    return laneway::runCommandLine(argc, argv);
}
