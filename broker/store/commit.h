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

struct Append {
    std::uint64_t lane = 0;
    std::int64_t queueId = 0;
    std::string partition;
    std::vector<SegmentPtr> segments;
    /// The only groups that are to see the messages, if not all.
    std::optional<std::vector<std::string>> audience;
    Clearance cleared;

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
};

struct NewDeadLetter {
    std::int64_t queueId = 0;
    std::int64_t partitionId = 0;
    std::string group;
    std::int64_t offset = 0;
    Timestamp pushedAt;
    int failures = 0;
    int deliveries = 0;
    std::optional<std::string> worker;
    std::string error;
    SegmentPtr message;
};

struct Guard {
    Uuid tenant;
    std::optional<Uuid> leaseId;
    std::optional<std::int64_t> deadLetterId;
};

struct ClaimTarget {
    std::int64_t queueId = 0;
    std::int64_t groupId = 0;
    std::int64_t partitionId = 0;
};

/// What the claims of one pop share.
struct ClaimTerms {
    int batch = 1;
    int maxPartitions = 1;
    std::optional<Uuid> leaseId;
    std::optional<int> leaseSeconds;
    bool isOnQueueRoute = false;
    std::string worker;
};

/// Writes that stand or fall together, or the claims of one pop.
struct Unit {
    std::vector<Append> appends;
    std::vector<Move> moves;
    std::vector<NewDeadLetter> deadLetters;
    std::vector<Guard> guards;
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

/// Its one row is a JournalEntry. A patient commit waits for locked rows instead of skipping them.
[[nodiscard]] Statement commitStatement(JournalKey key, std::span<const Unit *const> units,
                                        bool isPatient);

} // namespace laneway
