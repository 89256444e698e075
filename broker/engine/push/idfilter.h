#pragma once

#include "engine/push/cuckoofilter.h"
#include "model/timestamp.h"

#include <span>
#include <vector>

namespace laneway {

/// Remembers which transaction ids one partition may hold, in filters that each cover a
/// range of offsets. An id that it does not suspect is not among those before trustedEnd().
class IdFilter
{
public:
    struct Suspects {
        std::int64_t first = 0;
        std::int64_t end = 0;
        std::vector<IdHash> hashes;
    };

    /// `hashes` are at least all the ids from `first` to before `end` that are inside the window.
    void add(std::span<const IdHash> hashes, std::int64_t first, std::int64_t end, Instant time);
    /// No id before `end` is inside the window, apart from those that were added.
    void trustUpTo(std::int64_t end);
    /// Forgets ids that were added before `time`, where it can.
    void expire(Instant time);

    /// Those of `hashes` that may be there, and where to look for each.
    [[nodiscard]] std::vector<Suspects> suspects(std::span<const IdHash> hashes) const;

    [[nodiscard]] std::int64_t trustedEnd() const { return m_trustedEnd; }
    /// Ids are missing from trustedEnd() to here, if this is greater.
    [[nodiscard]] std::int64_t gapEnd() const { return m_aheadFirst; }
    [[nodiscard]] std::size_t memoryBytes() const;

private:
    struct Generation {
        CuckooFilter ids;
        std::size_t count = 0;
        std::int64_t first = 0;
        std::int64_t end = 0;
        Instant lastAddedAt;
    };

    Generation &generationFor(std::size_t count, std::int64_t first, std::int64_t end);

    std::vector<Generation> m_generations;
    std::int64_t m_trustedEnd = 0;
    /// The latest unbroken range that was added beyond a gap.
    std::int64_t m_aheadFirst = 0;
    std::int64_t m_aheadEnd = 0;
};

} // namespace laneway
