#pragma once

#include "ops/ops.h"

#include <atomic>
#include <mutex>
#include <set>
#include <unordered_map>

namespace laneway {

class SpoolFiles;
struct SpoolRecord;

struct SpoolStatus {
    enum class State { Off, Empty, Spooling, Draining, Full };

    State state = State::Off;
    std::int64_t messages = 0;
    std::int64_t bytes = 0;
    std::int64_t capBytes = 0;
    /// Records in the folder `failed`.
    std::int64_t unreplayable = 0;
    std::int64_t unreplayableBytes = 0;
    /// When the oldest of those that wait was spooled.
    std::optional<Timestamp> since;
    bool isMaintenance = false;
    std::string folder;
    /// Why it last failed to write, or to open.
    std::optional<std::string> error;

    [[nodiscard]] bool takesPushes() const
    {
        return state != State::Off && state != State::Full && !error;
    }
    /// As the API's Spool, which is null if it is off.
    [[nodiscard]] std::string toJson() const;
};

/// Takes pushes while the database is away or in push maintenance, and replays each once, in order.
/// Its public members may be called from any thread.
class Spool
{
public:
    struct Outcome {
        /// If spooled, it lists no duplicates: they are found at the replay.
        PushOutcome stored;
        /// Whether it went to the spool, which may have refused it.
        bool isSpooled = false;
    };

    explicit Spool(OpsContext &context);
    ~Spool();

    /// As Engine::push(), through the spool where that is needed. A push stays InDoubt only if the
    /// spool cannot take it.
    QCoro::Task<std::vector<Outcome>> push(Uuid tenant, std::vector<PartitionPush> pushes);
    /// For pushes that cannot be spooled: waits a while until they would overtake nothing in the
    /// spool, and otherwise fails as Unavailable.
    QCoro::Task<Result<>> awaitTurn(Uuid tenant, const std::vector<PartitionPush> &pushes);

    [[nodiscard]] SpoolStatus status() const;
    /// Reads the maintenance switch now, and publishes the status.
    QCoro::Task<Result<>> refresh();

private:
    struct Write {
        std::string bytes;
        Completion<Result<>> done;
    };

    template <typename Work>
    auto onDisk(Work work) -> QCoro::Task<decltype(work())>;

    QCoro::Task<> run();
    QCoro::Task<Result<>> open();
    QCoro::Task<Result<>> report();
    void publish();

    QCoro::Task<std::vector<bool>> route(std::vector<std::uint64_t> lanes);
    QCoro::Task<std::vector<Result<>>> store(std::vector<SpoolRecord> records);
    QCoro::Task<Result<>> storeOne(SpoolRecord record);
    QCoro::Task<> flush();
    void count(const SpoolRecord &record, std::int64_t size, int sign);

    QCoro::Task<> drain();
    QCoro::Task<Result<>> drainBatch();

    OpsContext &m_context;
    const SpoolOptions m_options;
    QThread m_diskThread;
    QObject m_disk;
    /// Used only on the disk's thread.
    std::unique_ptr<SpoolFiles> m_files;

    /// Whether pushes may go straight to the engine.
    std::atomic<bool> m_isBypassed = false;
    mutable std::mutex m_mutex;
    SpoolStatus m_published;

    // The rest belongs to the services' thread.
    SpoolStatus m_status;
    /// How many records each partition has waiting.
    std::unordered_map<std::uint64_t, std::int64_t> m_lanes;
    std::int64_t m_records = 0;
    std::vector<Write *> m_writes;
    /// For a broker with no key: each queue that is flagged for encryption, after its tenant.
    std::set<std::string> m_flagged;
    bool m_hasTriedToOpen = false;
    bool m_isOpen = false;
    bool m_isFlushing = false;
    bool m_isDraining = false;
    bool m_isStalled = false;
    bool m_isFull = false;
};

template <typename Work>
auto Spool::onDisk(Work work) -> QCoro::Task<decltype(work())>
{
    co_await resumeOn(&m_disk);
    auto result = work();
    co_await resumeOn(&m_context.home);
    co_return result;
}

} // namespace laneway
