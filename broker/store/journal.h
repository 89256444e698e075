#pragma once

// A row of laneway.journal. commit(), claim() and announce() in sql/functions/ write its arrays.

#include "model/ackrule.h"
#include "store/rows.h"

#include <chrono>
#include <string>
#include <vector>

namespace laneway {

enum class Verdict {
    Done,
    Withheld, ///< Another part of its unit failed.
    Busy,     ///< Its row was locked, or had changed.
    Gone,
    Recheck, ///< Its ids need a closer look.
    Empty,
    Leased, ///< Or held, paused or backing off: more messages would change nothing.
    NotDue,
    Spare,   ///< Its pop was full without it.
    Refused, ///< A rider's condition did not hold.
    Paused,  ///< The whole queue or group is.
    Limited, ///< The group has all the leases it may.
    Sift,    ///< The broker must look at the next messages first.
};

struct AppendOutcome {
    Verdict verdict = Verdict::Done;
    std::uint64_t lane = 0;
    std::int64_t queueId = 0;
    std::int64_t partitionId = 0;
    std::int64_t first = 0;
    std::int64_t end = 0;
    Timestamp writtenAt;
    /// Whether all the partition's earlier ids had left the dedup window.
    bool idsLapsed = false;
    int topPriority = 0;
};

struct MoveOutcome {
    Verdict verdict = Verdict::Done;
    std::int64_t groupId = 0;
    std::int64_t partitionId = 0;
    std::int64_t next = 0;
    std::int64_t version = 0;
    bool isReleased = false;
};

struct ClaimOutcome {
    Verdict verdict = Verdict::Done;
    std::int64_t groupId = 0;
    std::int64_t partitionId = 0;
    /// The group's position, and the end of what was claimed from there.
    std::int64_t first = 0;
    std::int64_t end = 0;
    std::int64_t head = 0;
    std::int64_t version = 0;
    /// Until the lease expires or the messages are due.
    std::chrono::milliseconds wait{};
    bool isLeased = false;
    int failures = 0;
    /// The highest among the messages from `first` on, and from `end` on.
    int priority = 0;
    int restPriority = 0;
    /// At most what the claimed messages take in a reply.
    std::int64_t bytes = 0;
    std::string partition;
    /// With this delivery. Empty if it is the first of every message.
    DeliveryCounts deliveries;
};

struct RiderOutcome {
    Verdict verdict = Verdict::Done;
    std::string results;
};

/// Reads a cursor's delivery_counts.
[[nodiscard]] DeliveryCounts decodeDeliveryCounts(Field counts);

/// An administrative change.
struct Change {
    enum class Kind {
        QueueCreated = 1,
        QueueChanged,
        GroupChanged,
        CursorMoved,
        PopsStopped,
        PopsResumed
    };

    Kind kind = Kind::QueueChanged;
    std::int64_t queueId = 0;
    std::int64_t groupId = 0;
    std::int64_t partitionId = 0;
    std::int64_t next = 0;
    std::int64_t head = 0;
    std::int64_t version = 0;
};

struct JournalEntry {
    std::int64_t writerId = 0;
    /// Zero if the commit wrote nothing.
    std::int64_t seq = 0;
    bool isVoid = false;
    std::vector<AppendOutcome> appends;
    std::vector<MoveOutcome> moves;
    std::vector<Verdict> guards;
    std::vector<RiderOutcome> riders;
    std::vector<ClaimOutcome> claims;
    std::vector<Change> changes;

    static JournalEntry decode(Rows::Row row);
};

} // namespace laneway
