#include "localcell/localcell.h"
#include "server/gatewayhost.h"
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

void printGatewayBanner(const QString &url, const std::string &database)
{
    std::printf("Laneway is listening on %s\nIt is a gateway, and its data is in: %s\nPress Ctrl-C "
                "to stop.\n",
                qUtf8Printable(url), database.c_str());
    std::fflush(stdout);
}

const HttpOptions &listenerOf(const Settings &settings)
{
    return settings.broker.http;
}

const HttpOptions &listenerOf(const GatewaySettings &settings)
{
    return settings.gateway.http;
}

/// Prepares the process for a broker's or a gateway's settings, and calls `host` with them.
template <typename AnySettings, typename Host>
int run(int argc, char **argv, const Result<AnySettings> &settings, Host host)
{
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
    // GCC 12 takes one on the stack for uninitialised here.
    static const std::stop_source stop;
    const StopSignals stopSignals(
        stop, listenerOf(*settings).usesTls() ? &HttpServer::reloadCertificates : nullptr);

    const QCoreApplication application(argc, argv);
    startLogging(settings->logRules, settings->logsJson);
    for (const std::string &notice : settings->notices)
        qCWarning(logServer, "%s", notice.c_str());
    const Result<> ran = host(*settings, stop);
    return ran ? 0 : fail(ran.error());
}

} // namespace
} // namespace laneway

int main(int argc, char **argv)
{
    using namespace laneway;

    if (argc > 1 && std::string_view(argv[1]) == "gateway") {
        return run(argc, argv, readGatewaySettings({argv + 2, argv + argc}, processEnvironment()),
                   [](const GatewaySettings &settings, const std::stop_source &stop) {
                       return hostGateway(settings, stop, printGatewayBanner);
                   });
    }
    return run(argc, argv, readSettings({argv + 1, argv + argc}, processEnvironment()),
               [](const Settings &settings, const std::stop_source &stop) {
                   return hostBroker(settings, stop, printBanner);
               });
}
