#pragma once

// What the engine is asked to do, and what it answers.

#include "engine/span.h"
#include "model/ackrule.h"
#include "model/messagefilter.h"
#include "model/subscription.h"
#include "model/uuid.h"
#include "store/commit.h"

#include <QCoroTask>

#include <algorithm>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace laneway {

/// The messages of one request for one partition. No transaction id repeats among them.
struct PartitionPush {
    std::string queue;
    std::string partition;
    std::vector<SegmentPtr> segments;
    /// The only groups that are to see the messages, if not all.
    std::optional<std::vector<std::string>> audience;
    std::vector<DelayedMessage> delayed;
    /// Then ids may repeat, though not within a segment.
    bool ignoresDedup = false;
    /// Rows that are deleted in the same commit, even if every message is a duplicate. If one is
    /// missing or locked, nothing happens and the push fails as NotFound. Not in a transaction.
    std::vector<SpentRow> spends;

    /// Its part of a commit, apart from the queue's key.
    [[nodiscard]] Append toAppend(std::uint64_t lane) const
    {
        return {lane, 0, partition, segments, audience, delayed, ignoresDedup};
    }
};

struct Duplicate {
    IdHash hash;
    /// The id of the message that came first; all zeros if that is gone.
    Uuid firstId;
};

/// The messages that were not stored because they were there already.
using PushOutcome = Result<std::vector<Duplicate>>;

struct PopRequest {
    enum class Route { Queue, Partition, Discovery };

    Uuid tenant;
    Route route = Route::Queue;
    std::string queue;
    std::string partition;
    /// The discovery filter. An empty label matches any.
    std::string namespaceLabel;
    std::string taskLabel;

    std::string group;
    Subscription subscription;
    /// Stored only with a new subscription.
    MessageFilter filter;
    std::string worker;
    int batch = 1;
    int maxPartitions = 1;
    bool autoAck = false;
    std::optional<int> leaseSeconds;
    /// How long to wait for messages; zero answers at once.
    std::chrono::milliseconds patience{};
    std::stop_token hangUp;
    /// If set, awaited on the engine's thread before messages of about that many bytes are read.
    std::function<QCoro::Task<>(std::size_t)> awaitRoom;
    Instant arrivedAt = std::chrono::steady_clock::now();
};

struct Delivery {
    struct Part {
        std::string queue;
        std::string partition;
        /// Empty if this is the first delivery of them all.
        DeliveryCounts deliveries;
        Span span;
        /// The only messages of the span to deliver, in order; empty for all.
        std::vector<std::int64_t> offsets;
    };

    /// Nothing with autoAck.
    std::optional<Uuid> leaseId;
    /// Empty if there was nothing to deliver.
    std::vector<Part> parts;
};

struct Ack {
    IdHash hash;
    AckStatus status = AckStatus::Completed;
    std::optional<std::string> error;
    /// In place of the queue's backoff.
    std::optional<std::chrono::milliseconds> delay;
};

/// The leases of which a cursor's live one must be one. With none it is not checked. Copies share
/// their list, since every ack set of a transaction may have the same long one.
class LeaseIds
{
public:
    LeaseIds() = default;
    LeaseIds(const Uuid &only) : LeaseIds(std::vector{only}) {}
    explicit LeaseIds(std::vector<Uuid> ids)
    {
        std::ranges::sort(ids);
        m_sorted = std::make_shared<const std::vector<Uuid>>(std::move(ids));
    }

    [[nodiscard]] std::span<const Uuid> all() const
    {
        return m_sorted ? std::span<const Uuid>(*m_sorted) : std::span<const Uuid>();
    }
    [[nodiscard]] bool empty() const { return all().empty(); }
    [[nodiscard]] bool contains(const Uuid &id) const
    {
        return std::ranges::binary_search(all(), id);
    }

private:
    std::shared_ptr<const std::vector<Uuid>> m_sorted;
};

/// Acks on one cursor that are decided together.
struct AckSet {
    /// A stream's way to end a batch, by count instead of by id.
    struct Cycle {
        /// If not, the lease is released and nothing moves.
        bool completes = true;
        /// If so the whole batch completes; otherwise `count` messages do, and the lease stays.
        bool releases = true;
        std::int64_t count = 0;
    };

    std::int64_t partitionId = 0;
    std::string group;
    LeaseIds leaseIds;
    std::vector<Ack> acks;
    /// In place of acks.
    std::optional<Cycle> cycle;
};

struct AckOutcome {
    enum class Refusal { NoCursor, BadLease, AfterSeek, Held };

    /// Why none of the acks was looked at.
    std::optional<Refusal> refusal;
    /// Otherwise one for each ack.
    std::vector<AckEffect> effects;
    bool isLeaseReleased = false;
    /// How many messages the cursor passed.
    std::int64_t moved = 0;
};

/// Pushes and acks that all happen or none does. It names each partition and cursor only once.
struct Transaction {
    Uuid tenant;
    std::vector<PartitionPush> pushes;
    std::vector<AckSet> ackSets;
    std::vector<Uuid> requiredLeases;
    std::optional<Riders> riders;
};

struct TransactionOutcome {
    enum class Kind { Committed, Duplicate, AckRejected, LeaseLost, RiderRefused };

    Kind kind = Kind::Committed;
    /// The index of the push, ack set or lease that rolled it back.
    std::size_t culprit = 0;
    /// One for each ack set when it committed. When one was rejected, that of `culprit` says why.
    std::vector<AckOutcome> acks;
    /// One for each push, when it committed.
    std::vector<std::int64_t> firstOffsets;
    /// What laneway.apply_rider() answered.
    std::string riderResults;
};

} // namespace laneway
