#include "laneway/gate.h"

#include "access.h"

#include <algorithm>
#include <cmath>

namespace laneway::client {
namespace {

double numberOr(const Json &value, double fallback)
{
    return value.isNumber() ? value.asNumber() : fallback;
}

Verdict denyFor(double ms)
{
    constexpr double dayMs = 86'400'000;
    return Verdict::after(Duration(std::int64_t(std::clamp(std::ceil(ms), 1.0, dayMs))));
}

} // namespace

Gate tokenBucket(double capacity, double refillPerSecond)
{
    detail::require(capacity >= 1 && std::isfinite(capacity), "capacity must be 1 or more");
    detail::require(refillPerSecond > 0 && std::isfinite(refillPerSecond),
                    "refillPerSecond must be above zero");
    return [=](const Record &, Json &state, Time now) -> Verdict {
        const auto clockMs = double(now.time_since_epoch().count());
        const double lastMs = numberOr(state["refilledAt"], clockMs);
        // Another worker's clock may be ahead of this one.
        const double nowMs = std::max(clockMs, lastMs);
        const double tokens = std::min(capacity, numberOr(state["tokens"], capacity)
                                                     + (nowMs - lastMs) * refillPerSecond / 1000);
        if (tokens < 1)
            return denyFor(nowMs - clockMs + (1 - tokens) * 1000 / refillPerSecond);
        state = Json::object({{"tokens", tokens - 1}, {"refilledAt", nowMs}});
        return true;
    };
}

Gate slidingLimit(int limit, Duration window)
{
    detail::require(limit > 0, "limit must be 1 or more");
    detail::require(window.count() > 0, "window must be above zero");
    return [limit, sizeMs = double(window.count())](const Record &, Json &state,
                                                    Time now) -> Verdict {
        const auto nowMs = double(now.time_since_epoch().count());
        const double storedMs = numberOr(state["start"], 0);
        const double startMs = std::max(std::floor(nowMs / sizeMs) * sizeMs, storedMs);
        double current = numberOr(state["current"], 0);
        double previous = numberOr(state["previous"], 0);
        if (startMs != storedMs) {
            previous = startMs - storedMs == sizeMs ? current : 0;
            current = 0;
        }
        // The last window counts for the part of it that is still within reach.
        const double room = limit - 1 - current;
        if (room < 0)
            return denyFor(startMs + sizeMs * (2 - (limit - 1) / current) - nowMs);
        if (const double openMs =
                previous > room ? startMs + sizeMs * (1 - room / previous) : nowMs;
            openMs > nowMs) {
            return denyFor(openMs - nowMs);
        }
        state =
            Json::object({{"start", startMs}, {"current", current + 1}, {"previous", previous}});
        return true;
    };
}

} // namespace laneway::client
