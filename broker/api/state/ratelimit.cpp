#include "api/state/ratelimit.h"

#include <algorithm>
#include <map>
#include <mutex>

namespace laneway {
namespace {

using Clock = std::chrono::steady_clock;

/// Token buckets, each kept as the time at which it will be full again.
class Buckets
{
public:
    using Key = std::pair<Uuid, CallKind>;

    std::optional<std::chrono::seconds> take(const Key &key, CallRate rate)
    {
        const Clock::duration refill = Clock::duration(std::chrono::seconds(1)) / rate.perSecond;
        const std::lock_guard lock(m_mutex);
        const Clock::time_point now = Clock::now();
        if (m_fullAt.size() >= m_sweepSize) {
            std::erase_if(m_fullAt, [now](const auto &bucket) { return bucket.second <= now; });
            m_sweepSize = 2 * m_fullAt.size() + 1024;
        }

        Clock::time_point &fullAt = m_fullAt[key];
        const Clock::time_point later = std::max(fullAt, now) + refill;
        const Clock::duration shortfall = later - now - rate.burst * refill;
        if (shortfall > Clock::duration::zero())
            return std::chrono::ceil<std::chrono::seconds>(shortfall);
        fullAt = later;
        return std::nullopt;
    }

private:
    std::mutex m_mutex;
    std::map<Key, Clock::time_point> m_fullAt;
    std::size_t m_sweepSize = 0;
};

} // namespace

std::optional<std::chrono::seconds> throttle(const Call &call, CallKind kind)
{
    const KvOptions &options = call.engine.options().kv;
    CallRate rate = kind == CallKind::Read ? options.reads : options.writes;
    if (rate.perSecond == 0 && rate.burst == 0)
        return std::nullopt;
    if (rate.perSecond == 0)
        rate.perSecond = kind == CallKind::Read ? 200 : 100;
    if (rate.burst == 0)
        rate.burst = 2 * rate.perSecond;

    // A process serves one broker.
    static Buckets buckets;
    return buckets.take({call.tenant, kind}, rate);
}

} // namespace laneway
