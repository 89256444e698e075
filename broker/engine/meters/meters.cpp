#include "engine/meters/meters.h"

#include "engine/support/alarms.h"
#include "store/async.h"

#include <fstream>

#ifdef Q_OS_UNIX
#include <sys/resource.h>
#endif

namespace laneway {
namespace {

using namespace std::chrono_literals;

constexpr auto sightingInterval = 5s;
constexpr std::size_t mostWorkersOfGroup = 10'000;
constexpr std::size_t mostUnrecorded = 20'000;

} // namespace

Timestamp wallClock()
{
    return std::chrono::floor<std::chrono::microseconds>(std::chrono::system_clock::now());
}

ProcessUsage ProcessUsage::read()
{
    ProcessUsage usage;
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word;) {
        if (std::int64_t kibibytes = 0; word == "VmRSS:" && status >> kibibytes)
            usage.residentBytes = kibibytes * 1024;
    }
#ifdef Q_OS_UNIX
    const auto durationOf = [](const timeval &time) {
        return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
    };
    if (rusage used{}; getrusage(RUSAGE_SELF, &used) == 0) {
        usage.userTime = durationOf(used.ru_utime);
        usage.systemTime = durationOf(used.ru_stime);
    }
#endif
    return usage;
}

Counts &Counts::operator+=(const Counts &other)
{
    std::ranges::transform(values, other.values, values.begin(), std::plus());
    longestWaitMs = std::max(longestWaitMs, other.longestWaitMs);
    return *this;
}

Meters::Visit::Visit(Meters &meters, const Uuid &tenant, std::string_view queue,
                     std::string_view worker)
    : m_meters(meters),
      m_tenant(tenant),
      m_queue(queue),
      m_worker(worker),
      m_place(meters.m_visits.insert(meters.m_visits.end(), this))
{
}

Meters::Visit::~Visit()
{
    m_meters.m_visits.erase(m_place);
    m_meters.see(*this, now());
    Counts &counts = m_meters.of(groupIds.size() == 1 ? Subject{.groupId = groupIds.front()}
                                                      : Subject{.tenant = m_tenant});
    ++counts[Counter::PopRequests];
    counts[Counter::EmptyPops] += isEmpty ? 1 : 0;
}

QCoro::Task<Meters::Reading> Meters::read()
{
    return runOn(&m_home, [this]() -> QCoro::Task<Reading> {
        Reading reading{totals(), waitingPops(), vitals};
        {
            const std::lock_guard lock(m_mutex);
            reading.tallies = m_tallies;
            reading.latencies = m_latencies;
        }
        co_return reading;
    });
}

void Meters::tally(const Series &series, std::int64_t count)
{
    const std::lock_guard lock(m_mutex);
    m_tallies[series] += count;
}

void Meters::time(const Series &series, std::chrono::duration<double> duration, std::int64_t times)
{
    const std::lock_guard lock(m_mutex);
    m_latencies[series].add(duration, times);
}

DatabaseState Meters::database() const
{
    const std::lock_guard lock(m_mutex);
    return m_database;
}

void Meters::noteDatabase(std::optional<std::string> error)
{
    const std::lock_guard lock(m_mutex);
    if (m_database.isUp == error.has_value())
        m_database.since = wallClock();
    m_database.isUp = !error;
    m_database.error = std::move(error).value_or("");
}

Counts &Meters::of(const Subject &subject)
{
    return m_traffic[{wallClock().time_since_epoch() / 1s, subject}];
}

Meters::Traffic Meters::takeTraffic()
{
    Traffic traffic = std::exchange(m_traffic, {});
    for (const auto &[key, counts] : traffic)
        m_taken += counts;
    for (const auto &[key, counts] : std::exchange(m_unrecorded, {}))
        traffic[key] += counts;
    return traffic;
}

void Meters::putBack(const Traffic &traffic)
{
    m_unrecorded = traffic;
    while (m_unrecorded.size() > mostUnrecorded)
        m_unrecorded.erase(std::prev(m_unrecorded.end()));
}

Counts Meters::totals() const
{
    Counts totals = m_taken;
    for (const auto &[key, counts] : m_traffic)
        totals += counts;
    return totals;
}

Meters::WaitingPops Meters::waitingPops() const
{
    WaitingPops waiting;
    for (const Visit *visit : m_visits) {
        if (visit->isWaiting)
            ++waiting[{visit->m_tenant, std::string(visit->m_queue)}];
    }
    return waiting;
}

void Meters::see(const Visit &visit, Instant time)
{
    for (const std::int64_t groupId : visit.groupIds) {
        auto &workers = m_workers[groupId];
        if (const auto known = workers.find(visit.m_worker); known != workers.end())
            known->second.seenAt = time;
        else if (workers.size() < mostWorkersOfGroup)
            workers.emplace(visit.m_worker, Worker{time});
    }
}

std::vector<Meters::Sighting> Meters::takeSightings()
{
    const Instant time = now();
    for (const Visit *visit : m_visits)
        see(*visit, time);

    std::vector<Sighting> sightings;
    for (auto &[groupId, workers] : m_workers) {
        for (auto each = workers.begin(); each != workers.end();) {
            Worker &worker = each->second;
            const bool isDue = !worker.takenAt || time - *worker.takenAt >= sightingInterval;
            if (isDue && worker.takenAt >= worker.seenAt) {
                each = workers.erase(each);
                continue;
            }
            if (isDue) {
                const auto age =
                    std::chrono::floor<std::chrono::milliseconds>(time - worker.seenAt);
                sightings.push_back({groupId, each->first, age});
                worker.takenAt = time;
            }
            ++each;
        }
    }
    std::erase_if(m_workers, [](const auto &group) { return group.second.empty(); });
    return sightings;
}

} // namespace laneway
