#pragma once

#include "laneway/record.h"

namespace laneway::client {

struct Verdict {
    Verdict(bool allowed) : isAllowed(allowed) {}
    /// Denies, and says when to ask again.
    static Verdict after(Duration wait)
    {
        Verdict verdict(false);
        verdict.retryAfter = wait;
        return verdict;
    }

    bool isAllowed;
    Duration retryAfter{1000};
};

/// Decides whether a record may pass yet. `state` belongs to the record's key and starts as `{}`;
/// a change to it is kept only if the record passes.
using Gate = std::function<Verdict(const Record &record, Json &state, Time now)>;

/// Allows bursts of `capacity`, and `refillPerSecond` in the long run.
LANEWAY_PUBLIC Gate tokenBucket(double capacity, double refillPerSecond);
/// Allows about `limit` in any `window`, estimated from the counts of two fixed windows.
LANEWAY_PUBLIC Gate slidingLimit(int limit, Duration window);

} // namespace laneway::client
