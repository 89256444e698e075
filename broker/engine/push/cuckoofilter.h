#pragma once

#include "model/idhash.h"

#include <span>
#include <vector>

namespace laneway {

/// A set of ids in 2.4 bytes each, which when full takes about one other id in 35,000 for its own.
/// A Bloom filter would need 3.7 bytes for that.
///
/// An id is an 18-bit fingerprint in one of two buckets of four slots (Fan and others, "Cuckoo
/// Filter: Practically Better Than Bloom", 2014).
class CuckooFilter
{
public:
    explicit CuckooFilter(std::size_t capacity);

    /// Now and then it is full a little short of its capacity.
    [[nodiscard]] bool isFull() const { return m_room == 0; }
    /// Only while it is not full.
    void add(const IdHash &hash);
    /// Appends those of `hashes` that it may hold.
    void findAmong(std::span<const IdHash> hashes, std::vector<IdHash> &found) const;

    [[nodiscard]] std::size_t memoryBytes() const { return m_words.size() * sizeof m_words[0]; }

private:
    /// A fingerprint, which is never zero, and one of its buckets.
    struct Place {
        std::uint32_t bucket = 0;
        std::uint32_t fingerprint = 0;

        bool operator==(const Place &) const = default;
    };

    [[nodiscard]] Place placeOf(const IdHash &hash) const;
    [[nodiscard]] Place otherOf(Place place) const;
    [[nodiscard]] bool holds(Place place) const;
    bool tryToPut(Place place);
    /// Puts a fingerprint into a slot of its bucket, and returns the one that was there.
    std::uint32_t exchange(Place place, unsigned slot);

    /// A word for each bucket, with the low 16 bits of its slots, which are all that most tests
    /// read. After those, the two high bits of every slot.
    std::vector<std::uint64_t> m_words;
    std::uint32_t m_buckets;
    std::uint32_t m_room;
    /// The one that found no slot, and so made the filter full.
    Place m_homeless;
};

} // namespace laneway
