#pragma once

#include "laneway/client.h"

namespace laneway::client {

namespace detail {
class Workers;
}

struct ConsumerOptions {
    int workers = 1;
    ErrorHandler onError{};
};

/// Handles a subscription's messages on threads of its own, from construction until it is stopped.
/// It renews their leases, and outlasts any outage.
///
/// Each partition's messages are handled one at a time and in order, at least once. Returning
/// completes a message and throwing fails it, unless the handler has settled it through the Client.
class LANEWAY_PUBLIC Consumer
{
public:
    using Handler = std::function<void(const Message &)>;

    [[nodiscard]] Consumer(const Client &client, const Subscription &subscription, Handler handler,
                           const ConsumerOptions &options = {});
    /// Stops. A handler must not destroy its consumer.
    ~Consumer();

    /// Returns at once. A worker that is one too many ends as in stop(). With 0 it pauses.
    void setWorkers(int count);
    [[nodiscard]] int workers() const;

    /// Lets running handlers finish, acks what was handled, and hands back the rest at no cost.
    /// Waits for that, unless it is called from a handler.
    void stop();
    /// Blocks until another thread, or a handler, has stopped it.
    void wait();

private:
    std::unique_ptr<detail::Workers> m_workers;
};

} // namespace laneway::client
