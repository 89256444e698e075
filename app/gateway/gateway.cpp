#include "gateway/gateway.h"

#include "gateway/log.h"
#include "gateway/reception.h"

namespace laneway::gateway {
namespace {

using namespace std::chrono_literals;

/// How long a stop waits for clients that are slow to send or to read.
constexpr auto drainPatience = 20s;

/// All that needs the database.
struct Parts {
    Parts(const GatewayOptions &options, const DatabaseOptions &database, Meter &meter,
          Background &background, const std::stop_token &shutdown)
        : pool(database, database.poolSize),
          directory(options, pool, home, background),
          stocktaker(options, pool, home, shutdown),
          relay(options, ledgers, stocktaker, meter, shutdown),
          reception(options, directory, ledgers, relay),
          services{pool, [this] { directory.forget(); }, options.allowsOperators,
                   options.enforcesPlans, options.http.usesTls()}
    {
    }

    QObject home;
    Pool pool;
    Ledgers ledgers;
    Directory directory;
    Stocktaker stocktaker;
    Relay relay;
    Reception reception;
    Services services;
    std::unique_ptr<Accounts> accounts;
};

} // namespace

struct Gateway::Private {
    explicit Private(GatewayOptions given)
        : options(std::move(given)),
          meter(options.spoolDirectory),
          server(httpOptions(),
                 [this](Request request) { return parts->reception.handle(std::move(request)); })
    {
    }

    HttpOptions httpOptions()
    {
        HttpOptions http = options.http;
        // Any name may be a cluster's, and a page that points its own here has no credential.
        http.allowedHosts.emplace_back("*");
        // A handler here only waits for a broker, and its body is counted already.
        http.workBudgetBytes = std::numeric_limits<std::size_t>::max() / 16;
        http.screen = [this](Request request) {
            return parts->reception.screen(std::move(request));
        };
        return http;
    }

    QCoro::Task<Result<>> prepare(DatabaseOptions database)
    {
        const Instant deadline = now() + options.startupPatience;
        for (Instant nextReport = now(); !shutdown.stop_requested();) {
            Connection connection(database);
            Result<> step = co_await connection.open();
            if (step)
                step = co_await prepareGatewaySchema(connection, database.applySchema);
            if (step || step.error().kind == Error::Kind::Internal || now() >= deadline)
                co_return step;
            if (now() >= nextReport) {
                qCWarning(logGateway) << "Waiting, because" << step.error().message.c_str();
                nextReport = now() + 10s;
            }
            co_await alarms.sleep(200ms);
        }
        co_return Error::unavailable("stopped while waiting for the database");
    }

    QCoro::Task<Result<>> start(DatabaseOptions database)
    {
        database.parameters.emplace_back("application_name", "laneway gateway");
        Result<> step = meter.open();
        if (step)
            step = co_await prepare(database);
        if (!step)
            co_return step;
        parts.emplace(options, database, meter, background, shutdown.get_token());
        if (options.makeAccounts) {
            parts->accounts = options.makeAccounts(parts->services);
            step = co_await parts->accounts->start();
            if (!step)
                co_return step;
            parts->directory.useAccounts(*parts->accounts);
            parts->reception.useAccounts(*parts->accounts);
        }
        background.add(parts->directory.follow(database, alarms));
        background.add(parts->stocktaker.run(parts->ledgers, background, alarms));
        background.add(meter.run(parts->pool, background, alarms, options.usageInterval));
        if (!shutdown.stop_requested())
            server.start();
        co_return Done{};
    }

    GatewayOptions options;
    std::stop_source shutdown;
    Alarms alarms;
    Background background;
    Meter meter;
    std::optional<Parts> parts;
    HttpServer server;
    /// Set by start(), and finished when that ends.
    std::optional<Completion<Done>> starting;
};

Gateway::Gateway(GatewayOptions options) : d(std::make_unique<Private>(std::move(options))) {}

Gateway::~Gateway() = default;

Result<std::uint16_t> Gateway::listen()
{
    return d->server.listen();
}

QCoro::Task<Result<>> Gateway::start(DatabaseOptions database)
{
    d->starting.emplace();
    const Result<> started = co_await d->start(std::move(database));
    d->starting->finish({});
    co_return started;
}

QCoro::Task<> Gateway::stop()
{
    d->shutdown.request_stop();
    if (d->starting)
        co_await d->starting->wait();
    co_await d->server.drain(drainPatience);
    d->background.beginStop();
    d->alarms.ringAll();
    co_await d->background.idle();
}

} // namespace laneway::gateway
