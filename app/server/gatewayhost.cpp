#include "server/gatewayhost.h"

#include "api/consolefiles.h"
#include "gateway/accounts/accounts.h"
#include "gateway/gateway.h"
#include "localcell/localcell.h"
#include "server/databaseaddress.h"

#include <QEventLoop>
#include <QUrl>

namespace laneway {

Result<> hostGateway(GatewaySettings settings, std::stop_source stop,
                     const std::function<void(const QString &, const std::string &)> &onServing)
{
    gateway::GatewayOptions &options = settings.gateway;
    options.serveConsole = serveConsoleFile;
    options.makeAccounts = [&settings](gateway::Services &services) {
        return gateway::makeAccounts(services, settings.accounts);
    };

    // Declared before the gateway, so that the database outlives its connections.
    std::unique_ptr<LocalCell> localDatabase;
    gateway::Gateway gateway(options);
    const Result<std::uint16_t> port = gateway.listen();
    if (!port)
        return port.error();
    QUrl url(options.http.usesTls() ? "https://" : "http://");
    url.setHost(options.http.address.toString());
    url.setPort(*port);

    std::string home = describeDatabase(settings.address);
    if (settings.usesLocalCell()) {
        auto started = LocalCell::start(
            QString::fromStdString(settings.dataDirectory),
            {.binaryDirectory = QString::fromStdString(settings.postgresBinaryDirectory),
             .restartsDatabase = true,
             .cancellation = stop.get_token()});
        if (stop.stop_requested())
            return Done{};
        if (!started)
            return started.error();
        localDatabase = std::move(*started);
        const std::string address = localDatabase->connectionString();
        settings.database.parameters = {{"dbname", address}};
        // The rest only shields it from libpq's environment.
        home = address.substr(0, address.rfind(" hostaddr="));
    }

    QEventLoop loop;
    Result<> outcome = Done{};
    const auto serve = [&]() -> QCoro::Task<> {
        Completion<Done> stopped;
        const auto wake = [&] {
            QMetaObject::invokeMethod(
                &loop, [&] { stopped.finish({}); }, Qt::QueuedConnection);
        };
        const std::stop_callback onStop(stop.get_token(), wake);
        co_await stopped.wait();
        co_await gateway.stop();
        loop.quit();
    };
    const auto start = [&]() -> QCoro::Task<> {
        const Result<> started = co_await gateway.start(settings.database);
        if (stop.stop_requested())
            co_return;
        outcome = started;
        if (started)
            onServing(url.toString(), home);
        else
            stop.request_stop();
    };
    const QCoro::Task<> starting = start();
    const QCoro::Task<> serving = serve();
    loop.exec();
    return outcome;
}

} // namespace laneway
