#include "engine/push/cuckoofilter.h"

#include <bit>

namespace laneway {
namespace {

constexpr unsigned bucketSlots = 4;
constexpr std::uint64_t everySlot = 0x0001'0001'0001'0001;
constexpr std::uint32_t lowBits = 0xFFFF;
/// Any fuller, and finding a free slot takes long.
constexpr std::size_t fullPercent = 94;
constexpr int mostMoves = 500;

/// The top bit of each slot of a bucket's word that equals `low`.
std::uint64_t slotsEqualTo(std::uint64_t word, std::uint32_t low)
{
    constexpr std::uint64_t belowTop = everySlot * 0x7FFF;
    const std::uint64_t difference = word ^ everySlot * low;
    return ~(((difference & belowTop) + belowTop) | difference | belowTop);
}

std::uint32_t scaled(std::uint32_t random, std::uint32_t range)
{
    return std::uint32_t(std::uint64_t(random) * range >> 32);
}

} // namespace

CuckooFilter::CuckooFilter(std::size_t capacity)
    : m_buckets(std::uint32_t(capacity * 100 / fullPercent / bucketSlots + 1)),
      m_room(std::uint32_t(capacity))
{
    m_words.resize(m_buckets + (m_buckets + 7) / 8);
}

inline CuckooFilter::Place CuckooFilter::placeOf(const IdHash &hash) const
{
    const auto fingerprint = std::uint32_t(hash.second & 0x3FFFF);
    // Low bits of zero mark a free slot.
    return {scaled(std::uint32_t(hash.first >> 32), m_buckets),
            fingerprint | std::uint32_t((fingerprint & lowBits) == 0)};
}

/// The two buckets add up to a number that the fingerprint gives, so each leads to the other.
inline CuckooFilter::Place CuckooFilter::otherOf(Place place) const
{
    const std::uint32_t sum = scaled(place.fingerprint * 0x9E37'79B1, m_buckets);
    return {sum - place.bucket + (sum < place.bucket ? m_buckets : 0), place.fingerprint};
}

inline bool CuckooFilter::holds(Place place) const
{
    for (std::uint64_t equal = slotsEqualTo(m_words[place.bucket], place.fingerprint & lowBits);
         equal != 0; equal &= equal - 1) {
        const std::size_t slot =
            std::size_t(place.bucket) * bucketSlots + std::countr_zero(equal) / 16;
        if ((m_words[m_buckets + slot / 32] >> slot % 32 * 2 & 3) == place.fingerprint >> 16)
            return true;
    }
    return place == m_homeless;
}

std::uint32_t CuckooFilter::exchange(Place place, unsigned slot)
{
    const auto swapBits = [](std::uint64_t &word, unsigned shift, std::uint64_t mask, auto bits) {
        const std::uint64_t old = word >> shift & mask;
        word ^= (old ^ bits) << shift;
        return std::uint32_t(old);
    };
    const std::size_t index = std::size_t(place.bucket) * bucketSlots + slot;
    return swapBits(m_words[place.bucket], slot * 16, lowBits, place.fingerprint & lowBits)
           | swapBits(m_words[m_buckets + index / 32], index % 32 * 2, 3, place.fingerprint >> 16)
                 << 16;
}

bool CuckooFilter::tryToPut(Place place)
{
    const std::uint64_t free = slotsEqualTo(m_words[place.bucket], 0);
    if (free != 0)
        exchange(place, unsigned(std::countr_zero(free)) / 16);
    return free != 0;
}

void CuckooFilter::add(const IdHash &hash)
{
    Place place = placeOf(hash);
    const Place other = otherOf(place);
    if (holds(place) || holds(other))
        return;
    --m_room;
    if (tryToPut(place) || tryToPut(other))
        return;
    std::uint64_t random = hash.second;
    for (int move = 0; move < mostMoves; ++move) {
        random = random * 6364136223846793005 + 1442695040888963407;
        place = otherOf({place.bucket, exchange(place, unsigned(random >> 62))});
        if (tryToPut(place))
            return;
    }
    m_homeless = place;
    m_room = 0;
}

void CuckooFilter::findAmong(std::span<const IdHash> hashes, std::vector<IdHash> &found) const
{
    // Nearly every read misses the processor's caches, so they are all begun first.
    for (const IdHash &hash : hashes) {
        const Place place = placeOf(hash);
        __builtin_prefetch(&m_words[place.bucket]);
        __builtin_prefetch(&m_words[otherOf(place).bucket]);
    }
    for (const IdHash &hash : hashes) {
        const Place place = placeOf(hash);
        if (holds(place) || holds(otherOf(place)))
            found.push_back(hash);
    }
}

} // namespace laneway
