#pragma once

// The spool's format, which docs/outages.md describes.

#include "engine/requests.h"

namespace laneway {

/// A commit that may have stored a push before the database went away.
struct DoubtfulCommit {
    Uuid brokerId;
    JournalKey key;
};

/// One request's messages for one partition, as they wait on disk.
struct SpoolRecord {
    Uuid tenant;
    Timestamp spooledAt;
    /// Only its names, segments and delayed messages are kept.
    PartitionPush push;
    std::optional<DoubtfulCommit> doubt;

    [[nodiscard]] std::int64_t messageCount() const;
    /// With its frame: mark, length and checksum.
    [[nodiscard]] std::string encode() const;
};

/// What is at some place in a spool file.
struct SpoolEntry {
    enum class Kind {
        Record,
        /// The file ends within a record, or in zeros: a write that was never confirmed.
        Torn,
        /// Bytes that are no record, up to the next record or the file's end.
        Damaged,
        /// A record that is encrypted with a key which this broker lacks.
        Locked,
    };

    Kind kind = Kind::Torn;
    std::size_t size = 0;
    SpoolRecord record;
    /// Which key a locked one needs, as a sentence.
    std::string obstacle;

    /// `rest` is the file from that place to its end, and is not empty.
    static SpoolEntry read(std::string_view rest);
};

} // namespace laneway
