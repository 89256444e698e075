#pragma once

// What the engine is asked to do, and what it answers.

#include "engine/span.h"
#include "model/ackrule.h"
#include "model/subscription.h"
#include "model/uuid.h"
#include "store/segment.h"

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
    /// The only groups that are to see the messages, if not all. Only a transaction may set it.
    std::optional<std::vector<std::string>> audience;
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
    std::string worker;
    int batch = 1;
    int maxPartitions = 1;
    bool autoAck = false;
    std::optional<int> leaseSeconds;
    /// How long to wait for messages; zero answers at once.
    std::chrono::milliseconds patience{};
    std::stop_token hangUp;
};

struct Delivery {
    struct Part {
        std::string queue;
        std::string partition;
        int attempt = 0;
        Span span;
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
};

/// Acks on one cursor that are decided together.
struct AckSet {
    std::int64_t partitionId = 0;
    std::string group;
    /// The cursor's live lease must be one of these. If there are none it is not checked.
    std::vector<Uuid> leaseIds;
    std::vector<Ack> acks;
};

struct AckOutcome {
    enum class Refusal { NoCursor, BadLease, AfterSeek };

    /// Why none of the acks was looked at.
    std::optional<Refusal> refusal;
    /// Otherwise one for each ack.
    std::vector<AckEffect> effects;
    bool isLeaseReleased = false;
};

/// Pushes and acks that all happen or none does. It names each partition and cursor only once.
struct Transaction {
    Uuid tenant;
    std::vector<PartitionPush> pushes;
    std::vector<AckSet> ackSets;
    std::vector<Uuid> requiredLeases;
    /// Keys of dead letters that must exist, and are deleted.
    std::vector<std::int64_t> spentDeadLetters;
};

struct TransactionOutcome {
    enum class Kind { Committed, Duplicate, AckRejected, LeaseLost, DeadLetterGone };

    Kind kind = Kind::Committed;
    /// The index of the push, ack set, lease or dead letter that rolled it back.
    std::size_t culprit = 0;
    /// One for each ack set when it committed. When one was rejected, that of `culprit` says why.
    std::vector<AckOutcome> acks;
};

} // namespace laneway
