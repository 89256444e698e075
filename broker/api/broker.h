#pragma once

#include "auth/options.h"
#include "engine/options.h"
#include "http/httpserver.h"
#include "model/result.h"
#include "ops/demoswitch.h"
#include "ops/quotaoptions.h"
#include "ops/spool/spooloptions.h"

#include <QCoroTask>

#include <cstdint>
#include <memory>

namespace laneway {

struct BrokerOptions {
    HttpOptions http;
    EngineOptions engine;
    SpoolOptions spool;
    AuthOptions auth;
    QuotaOptions quotas;
};

/// A whole broker: the engine on a thread of its own, and the HTTP API in front of it.
/// Use it from one thread that runs an event loop.
class Broker
{
public:
    explicit Broker(BrokerOptions options);
    ~Broker();

    /// Binds the address and returns the port. Nothing is answered until start() finishes.
    Result<std::uint16_t> listen();

    /// Lets operators start and stop a demo that the host runs. Only before start().
    void offerDemo(DemoControl demo);

    /// Waits for the database, applies the schema and begins to serve. A database that is not
    /// accepting connections yet is waited for until EngineOptions::startupPatience runs out or
    /// stop() is called; one that refuses this broker is an error at once.
    QCoro::Task<Result<>> start(DatabaseOptions database);

    /// Answers waiting pops, finishes the requests in flight and leaves the cell.
    QCoro::Task<> stop();

private:
    struct Private;
    std::unique_ptr<Private> d;
};

} // namespace laneway
