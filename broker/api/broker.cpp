#include "api/broker.h"

#include "api/auth/gate.h"
#include "api/monitoring/monitoringroutes.h"
#include "api/routes.h"
#include "ops/ops.h"
#include "ops/quotas.h"

namespace laneway {
namespace {

using namespace std::chrono_literals;

/// How long a stop waits for clients that are slow to send or to read.
constexpr auto drainPatience = 20s;

HttpOptions httpOptionsOf(const BrokerOptions &options, const Router &router)
{
    HttpOptions http = options.http;
    http.screen = [&router](Request request) { return router.screen(std::move(request)); };
    // A page that points its own name at loopback gains nothing without a token.
    if (options.auth.isEnabled && options.auth.skipPaths == AuthOptions().skipPaths)
        http.allowedHosts.emplace_back("*");
    return http;
}

} // namespace

Routes allRoutes()
{
    Routes routes;
    addPushRoutes(routes);
    addPopRoutes(routes);
    addAckRoutes(routes);
    addTransactionRoutes(routes);
    addConfigureRoutes(routes);
    addAdminRoutes(routes);
    addControlRoutes(routes);
    addTimerRoutes(routes);
    addStateRoutes(routes);
    addOpsRoutes(routes);
    addOpenApiRoutes(routes);
    addAnalyticsRoutes(routes);
    addMetricsRoutes(routes);
    addSystemRoutes(routes);
    addSpoolRoutes(routes);
    addStatusRoutes(routes);
    addConsoleRoutes(routes);
    return routes;
}

struct Broker::Private {
    explicit Private(BrokerOptions options)
        : spool(std::move(options.spool)),
          quotas(options.quotas),
          engine(std::move(options.engine)),
          ops(engine),
          gate(options.auth),
          router(engine, ops, gate, allRoutes()),
          server(httpOptionsOf(options, router),
                 [this](Request request) { return router.handle(std::move(request)); })
    {
    }

    SpoolOptions spool;
    QuotaOptions quotas;
    Engine engine;
    Ops ops;
    Gate gate;
    Router router;
    HttpServer server;
    DemoControl demo;
    /// Set by start(), and finished when that ends.
    std::optional<Completion<Done>> starting;
    bool isStopping = false;
};

Broker::Broker(BrokerOptions options) : d(std::make_unique<Private>(std::move(options))) {}

Broker::~Broker() = default;

Result<std::uint16_t> Broker::listen()
{
    return d->server.listen();
}

void Broker::offerDemo(DemoControl demo)
{
    d->demo = std::move(demo);
}

QCoro::Task<Result<>> Broker::start(DatabaseOptions database)
{
    if (const Result<> guarded = d->gate.start(); !guarded)
        co_return guarded.error();
    d->starting.emplace();
    const Result<> started = co_await d->engine.start(database);
    if (started && !d->isStopping) {
        co_await d->ops.start(std::move(database), d->spool);
        d->ops.service<DemoSwitch>().offer(std::move(d->demo));
        d->ops.service<Quotas>().limitTo(d->quotas);
        d->server.start();
    }
    d->starting->finish({});
    co_return started;
}

QCoro::Task<> Broker::stop()
{
    d->isStopping = true;
    d->engine.stopWaiting();
    if (d->starting)
        co_await d->starting->wait();
    co_await d->server.drain(drainPatience);
    co_await d->ops.stop();
    static_cast<void>(co_await d->engine.stop());
}

} // namespace laneway
