#include "localcell/localcell.h"
#include "server/host.h"
#include "server/logging.h"
#include "server/process.h"

#include <QCoreApplication>
#include <QLoggingCategory>

#include <cstdio>

namespace laneway {
namespace {

Q_LOGGING_CATEGORY(logServer, "laneway.server")

/// Printed whatever the log level.
int fail(const Error &error)
{
    std::fprintf(stderr, "lanewayd: %s\n", error.message.c_str());
    return 1;
}

void printBanner(HostStage stage, const HostedBroker &broker)
{
    if (stage != HostStage::Serving)
        return;
    std::printf("Laneway is listening on %s\nIts data is in %s\nPress Ctrl-C to stop.\n",
                qUtf8Printable(broker.url), qUtf8Printable(broker.home));
    std::fflush(stdout);
}

} // namespace
} // namespace laneway

int main(int argc, char **argv)
{
    using namespace laneway;

    const Result<Settings> settings = readSettings({argv + 1, argv + argc}, processEnvironment());
    if (!settings)
        return fail(settings.error());
    if (!settings->answer.empty()) {
        std::fputs(settings->answer.c_str(), stdout);
        return 0;
    }

    // The environment can be changed safely only while there is one thread.
    qputenv("QT_NO_GLIB", "1");
    if (settings->usesLocalCell())
        LocalCell::clearLibpqEnvironment();
    prepareForManyConnections();
    const std::stop_source stop;
    const StopSignals stopSignals(stop);

    const QCoreApplication application(argc, argv);
    startLogging(settings->logRules, settings->logsJson);
    for (const std::string &notice : settings->notices)
        qCWarning(logServer, "%s", notice.c_str());
    const Result<> ran = hostBroker(*settings, stop, printBanner);
    return ran ? 0 : fail(ran.error());
}
