#pragma once

#include "model/timestamp.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

namespace laneway::gateway {

struct Rate {
    std::int64_t perSecond = 0;
    std::int64_t burst = 0;
};

/// A token bucket that starts full. It keeps what is missing and not what is left, so its rate may
/// change from one call to the next.
class TokenBucket
{
public:
    static constexpr std::chrono::seconds longestWait{60};

    /// How long until `cost` can be taken, from 1 to 60 seconds; nothing if it can be now. A cost
    /// above the burst needs a full bucket, and overdraws it.
    [[nodiscard]] std::optional<std::chrono::seconds> wait(Rate rate, std::int64_t cost,
                                                           Instant now)
    {
        refill(rate, now);
        if (rate.perSecond <= 0 || rate.burst <= 0)
            return longestWait;
        const double lacking = m_missing - double(rate.burst - std::min(cost, rate.burst));
        if (lacking <= roundingSlack)
            return std::nullopt;
        const double seconds = std::ceil(lacking / double(rate.perSecond));
        return std::chrono::seconds(std::int64_t(std::min(seconds, double(longestWait.count()))));
    }

    /// Takes `cost` whether it is there or not.
    void charge(Rate rate, std::int64_t cost, Instant now)
    {
        refill(rate, now);
        m_missing += double(cost);
    }

private:
    static constexpr double roundingSlack = 1e-6;

    void refill(Rate rate, Instant now)
    {
        // Threads read the clock before they take their turn, so it may seem to step back.
        if (now <= m_refilledAt)
            return;
        const std::chrono::duration<double> passed = now - std::exchange(m_refilledAt, now);
        m_missing = std::max(0.0, m_missing - passed.count() * double(rate.perSecond));
    }

    double m_missing = 0;
    Instant m_refilledAt;
};

} // namespace laneway::gateway
