#pragma once

#include "cli/bench/payload.h"
#include "cli/bench/processes.h"
#include "cli/bench/shape.h"

#include <QCoro/QCoroTask>

#include <chrono>
#include <vector>

namespace laneway::bench {

/// A system under load, used for one run. Producers and consumers are numbered from 0, and each
/// makes one call at a time. Any error ends the run.
class Target
{
public:
    /// The longest that pop() may wait for a message, which bounds the wait at the end of a run.
    static constexpr std::chrono::milliseconds popWait{500};
    static constexpr int leaseSeconds = 60;

    virtual ~Target() = default;

    /// Makes an empty queue. If that fails, it leaves nothing to close.
    virtual QCoro::Task<Result<>> open(Shape shape) = 0;

    /// Stores the shape's push batch: the message `first`, and those next in its partition.
    virtual QCoro::Task<Result<>> push(int producer, Stamp first) = 0;

    /// Leases messages, if there are any, and appends their stamps in the order of delivery.
    virtual QCoro::Task<Result<>> pop(int consumer, std::vector<Stamp> &stamps) = 0;

    /// Completes every message of that consumer's last pop.
    virtual QCoro::Task<Result<>> ack(int consumer) = 0;

    /// Removes the queue.
    virtual QCoro::Task<Result<>> close() = 0;

    /// Whether the system promises each partition's order. If not, it is not held to it.
    [[nodiscard]] virtual bool keepsOrder() const = 0;

    /// Valid once open() has succeeded.
    [[nodiscard]] virtual ServerProcesses processes() const = 0;
};

} // namespace laneway::bench
