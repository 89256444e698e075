#pragma once

#include "server/settings.h"

#include <functional>
#include <stop_token>

namespace laneway {

/// Where a hosted broker can be found.
struct HostedBroker {
    std::uint16_t port = 0;
    /// The address that it listens on.
    QString url;
    /// The same, unless that is a wildcard, which becomes loopback.
    QString localUrl;
    /// Its data directory or its database, fit to print.
    QString home;
};

enum class HostStage { StartingDatabase, PreparingSchema, Serving, Stopping };

using HostObserver = std::function<void(HostStage, const HostedBroker &)>;

/// One run of a broker on the calling thread, from binding its port to stopping its database. It
/// returns once `stop` is requested, or the start has failed. A taken port is a Conflict.
Result<> hostBroker(Settings settings, std::stop_source stop, HostObserver observer);

} // namespace laneway
