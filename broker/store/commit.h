#pragma once

// The arguments of laneway.commit(). sql/migrations/002_commit_types.sql describes each field.

#include "store/segment.h"
#include "store/statement.h"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace laneway {

/// How far an append's ids are known not to repeat earlier ones.
struct Clearance {
    std::int64_t partitionId = 0;
    int windowSeconds = 0;
    std::int64_t end = 0;
};

/// A message that joins its partition later.
struct DelayedMessage {
    /// It holds that one message.
    SegmentPtr segment;
    Uuid id;
    std::chrono::milliseconds delay{};
    /// In place of the delay.
    std::optional<Timestamp> deliverAt;
};

struct Append {
    std::uint64_t lane = 0;
    std::int64_t queueId = 0;
    std::string partition;
    std::vector<SegmentPtr> segments;
    /// The only groups that are to see the messages, if not all.
    std::optional<std::vector<std::string>> audience;
    std::vector<DelayedMessage> delayed;
    bool ignoresDedup = false;
    Clearance cleared;

    /// Those of its segments, in order, and then those of its delayed messages.
    [[nodiscard]] std::vector<IdHash> hashes() const;
};

struct Move {
    std::int64_t groupId = 0;
    std::int64_t partitionId = 0;
    std::int64_t version = 0;
    bool needsLiveLease = false;
    std::int64_t next = 0;
    bool releases = false;
    int failures = 0;
    std::int64_t consumed = 0;
    std::optional<std::string> error;
    std::chrono::milliseconds wait{};
    bool holds = false;
    std::int64_t expired = 0;
    bool isSifted = false;
};

struct NewDeadLetter {
    std::int64_t queueId = 0;
    std::int64_t partitionId = 0;
    std::string group;
    std::int64_t offset = 0;
    Timestamp pushedAt;
    int failures = 0;
    int deliveries = 0;
    int redrives = 0;
    std::optional<std::string> worker;
    std::string error;
    SegmentPtr message;
    bool hasExpired = false;
};

/// A row that a message is being moved out of.
struct SpentRow {
    /// A pending audit record is confirmed instead of deleted.
    enum class Table { DeadLetters = 1, Timers, Inbox, OperationItems, Audit, SpoolTickets };

    Table table = Table::DeadLetters;
    std::int64_t id = 0;
};

/// It has a lease or a row.
struct Guard {
    Uuid tenant;
    std::optional<Uuid> leaseId;
    std::optional<SpentRow> row;
};

/// State that is written with a unit. sql/functions/riders.sql says what each part is.
struct Riders {
    Records kv;
    Records timers;
    Records streamState;
    std::optional<Uuid> streamQuery;
    std::optional<Uuid> streamPartition;
};

/// A range that the broker has looked through, and found to begin and end with messages that are
/// to be delivered.
struct SiftedRange {
    std::int64_t first = 0;
    std::int64_t end = 0;
    /// When the first of them expires.
    std::optional<Timestamp> until;
};

struct ClaimTarget {
    std::int64_t queueId = 0;
    std::int64_t groupId = 0;
    std::int64_t partitionId = 0;
    std::optional<SiftedRange> sifted;
    /// For the express path: its part of the pop's batch, and whether to take that if there is
    /// more. Either all the claims of a pop have a share or none has.
    int share = 0;
    bool mayCut = false;
};

/// What the claims of one pop share.
struct ClaimTerms {
    int batch = 1;
    int maxPartitions = 1;
    std::optional<Uuid> leaseId;
    std::optional<int> leaseSeconds;
    bool isOnQueueRoute = false;
    /// Whether an earlier commit has already given the pop messages.
    bool holdsMessages = false;
    std::string worker;
};

/// Writes that stand or fall together, or the claims of one pop.
struct Unit {
    std::vector<Append> appends;
    std::vector<Move> moves;
    std::vector<NewDeadLetter> deadLetters;
    std::vector<Guard> guards;
    /// They belong to `tenant`, and must outlive the unit.
    const Riders *riders = nullptr;
    Uuid tenant;
    std::vector<ClaimTarget> claims;
    ClaimTerms terms;

    /// Roughly what it adds to a commit's statement.
    [[nodiscard]] std::size_t bytes() const;
};

/// A commit's place in the journal.
struct JournalKey {
    std::int64_t writerId = 0;
    std::int64_t seq = 0;
};

/// A unit on its way into a commit.
struct SentUnit {
    const Unit *unit = nullptr;
    /// Whether it may take the express path, which leaves out of the journal what it cannot do.
    bool triesExpress = false;
};

/// Its one row is a JournalEntry. A patient commit waits for locked rows instead of skipping them.
[[nodiscard]] Statement commitStatement(JournalKey key, std::span<const SentUnit> units,
                                        bool isPatient);

} // namespace laneway
