#pragma once

#include "gateway/options.h"

namespace laneway::gateway {

/// The front of many cells: docs/gateway.md. It lives on a thread that runs an event loop.
class Gateway
{
public:
    explicit Gateway(GatewayOptions options);
    /// If start() was called, stop() must have finished.
    ~Gateway();

    /// Binds the address and returns the port. Connections wait until start() has finished.
    Result<std::uint16_t> listen();
    /// Waits for the database, prepares its schema, and serves.
    QCoro::Task<Result<>> start(DatabaseOptions database);
    /// Answers what is in flight and saves the usage. Long polls end at once, with 204.
    QCoro::Task<> stop();

private:
    struct Private;
    std::unique_ptr<Private> d;
};

} // namespace laneway::gateway
