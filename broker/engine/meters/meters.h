#pragma once

#include "engine/meters/latencies.h"
#include "model/timestamp.h"
#include "model/uuid.h"

#include <QCoroTask>
#include <QObject>

#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace laneway {

/// What is counted for each queue and group. laneway.record_traffic() reads them in this order.
enum class Counter {
    PushRequests,
    Pushed,
    BytesIn,
    PartitionsCreated,
    PopRequests,
    EmptyPops,
    Delivered,
    WaitMs, ///< From push to delivery, summed over the messages delivered.
    AckRequests,
    Completed,
    Failed,
    Consumed,
    DeadLettered,
    Transactions,
    DatabaseErrors,
};

struct Counts {
    std::array<std::int64_t, std::size_t(Counter::DatabaseErrors) + 1> values{};
    std::int64_t longestWaitMs = 0;

    std::int64_t &operator[](Counter counter) { return values[std::size_t(counter)]; }
    std::int64_t operator[](Counter counter) const { return values[std::size_t(counter)]; }
    Counts &operator+=(const Counts &other);
};

/// Whose counts they are, as far as the counting code knows. SQL finds a group's queue and a
/// queue's tenant.
struct Subject {
    std::int64_t queueId = 0;
    std::int64_t groupId = 0;
    Uuid tenant;

    auto operator<=>(const Subject &) const = default;
};

/// A series that only this process keeps.
struct Series {
    enum class Family {
        Operation, ///< Timed, by operation.
        DeliveryWait,
        KvOps,      ///< By operation and result.
        KvDuration, ///< Timed, by operation.
        KvBytes,    ///< By direction.
        KvReadsRejected,
        TimersFired,
        TimerFailures,
        TimersRejected,
        TimerLateness,
    };

    Family family = Family::Operation;
    /// Constants, never a user's text.
    std::array<std::string_view, 2> labels;

    auto operator<=>(const Series &) const = default;
};

struct DatabaseState {
    bool isUp = true;
    /// When this broker found it so.
    Timestamp since;
    std::string error;
};

struct ProcessUsage {
    std::optional<std::int64_t> residentBytes;
    std::chrono::microseconds userTime{};
    std::chrono::microseconds systemTime{};

    [[nodiscard]] static ProcessUsage read();
};

/// What the engine's recorder last measured.
struct Vitals {
    std::chrono::microseconds eventLoopLag{};
    std::int64_t connections = 0;
    std::int64_t idleConnections = 0;
    double requestsPerSecond = 0;
    double messagesPerSecond = 0;
};

/// This process's clock.
[[nodiscard]] Timestamp wallClock();

/// What one broker has counted. Counting costs a lookup in memory; the Recorder takes it to the
/// database.
class Meters
{
public:
    /// By tenant and queue. Discovery pops have no queue.
    using WaitingPops = std::map<std::pair<Uuid, std::string>, std::int64_t>;
    /// By Unix second.
    using Traffic = std::map<std::pair<std::int64_t, Subject>, Counts>;

    struct Reading {
        /// Since the broker started.
        Counts totals;
        WaitingPops waitingPops;
        Vitals vitals;
        std::map<Series, std::int64_t> tallies;
        std::map<Series, Latencies> latencies;
    };

    struct Sighting {
        std::int64_t groupId = 0;
        std::string worker;
        std::chrono::milliseconds age{};
    };

    /// One pop, for as long as it lasts. The names must outlive it.
    class Visit
    {
    public:
        Visit(Meters &meters, const Uuid &tenant, std::string_view queue, std::string_view worker);
        ~Visit();
        Q_DISABLE_COPY_MOVE(Visit)

        /// Those that it may claim for.
        std::vector<std::int64_t> groupIds;
        bool isWaiting = false;
        bool isEmpty = false;

    private:
        friend class Meters;

        Meters &m_meters;
        Uuid m_tenant;
        std::string_view m_queue;
        std::string_view m_worker;
        std::list<const Visit *>::iterator m_place;
    };

    // Any thread may call these.

    QCoro::Task<Reading> read();
    void tally(const Series &series, std::int64_t count = 1);
    void time(const Series &series, std::chrono::duration<double> duration, std::int64_t times = 1);
    [[nodiscard]] DatabaseState database() const;
    [[nodiscard]] Timestamp startedAt() const { return m_startedAt; }

    // The rest is for the engine's thread.

    /// This second's counts, to add to.
    Counts &of(const Subject &subject);
    /// No error means that it is up.
    void noteDatabase(std::optional<std::string> error);

    [[nodiscard]] Traffic takeTraffic();
    /// For traffic that could not be recorded. What is too much to keep is dropped.
    void putBack(const Traffic &traffic);
    /// The workers that are new, or have been seen since they were last taken a while ago.
    [[nodiscard]] std::vector<Sighting> takeSightings();
    [[nodiscard]] Counts totals() const;
    [[nodiscard]] WaitingPops waitingPops() const;

    Vitals vitals;

private:
    struct Worker {
        Instant seenAt;
        std::optional<Instant> takenAt;
    };

    void see(const Visit &visit, Instant time);

    const Timestamp m_startedAt = wallClock();
    QObject m_home;
    Traffic m_traffic;
    Traffic m_unrecorded;
    Counts m_taken;
    std::list<const Visit *> m_visits;
    std::map<std::int64_t, std::map<std::string, Worker, std::less<>>> m_workers;

    /// Guards those below.
    mutable std::mutex m_mutex;
    DatabaseState m_database{.since = m_startedAt};
    std::map<Series, std::int64_t> m_tallies;
    std::map<Series, Latencies> m_latencies;
};

} // namespace laneway
