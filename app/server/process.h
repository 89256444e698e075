#pragma once

#include "server/settings.h"

#include <stop_token>
#include <thread>

/// What the host of a broker asks of a POSIX system.
namespace laneway {

[[nodiscard]] Environment processEnvironment();

/// Raises the limit on open files as far as allowed, and makes a write to a closed socket an error
/// instead of a signal.
void prepareForManyConnections();

/// How many connections other processes have open to this one's IPv4 `port`.
[[nodiscard]] int connectionsFromOthers(std::uint16_t port);

/// Turns SIGTERM, SIGINT and a terminal's hang-up into a stop request, even while the main thread
/// is blocked. It must be made before any other thread, as threads inherit its signal mask.
/// With `reload`, SIGHUP calls that instead, on a thread of its own.
class StopSignals
{
public:
    explicit StopSignals(std::stop_source stop, void (*reload)() = nullptr);
    ~StopSignals();
    Q_DISABLE_COPY_MOVE(StopSignals)

private:
    std::thread m_waiter;
};

} // namespace laneway
