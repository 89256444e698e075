#include "engine/push/idfilter.h"

#include <algorithm>

namespace laneway {
namespace {

constexpr std::size_t smallestGeneration = 14;
/// Bounds the search that a suspect costs, while keeping few generations to test.
constexpr std::size_t largestGeneration = 32'768;

} // namespace

IdFilter::Generation &IdFilter::generationFor(std::size_t count, std::int64_t first,
                                              std::int64_t end)
{
    if (!m_generations.empty()) {
        Generation &last = m_generations.back();
        const auto span = std::size_t(std::max(last.end, end) - std::min(last.first, first));
        if (!last.ids.isFull() && span <= 2 * largestGeneration)
            return last;
    }
    std::size_t held = 0;
    for (const Generation &generation : m_generations)
        held += generation.count;
    const std::size_t capacity =
        std::max({count, smallestGeneration, std::min(3 * held, largestGeneration)});
    return m_generations.emplace_back(Generation{CuckooFilter(capacity), 0, first, end});
}

void IdFilter::add(std::span<const IdHash> hashes, std::int64_t first, std::int64_t end,
                   Instant time)
{
    while (!hashes.empty()) {
        Generation &generation = generationFor(hashes.size(), first, end);
        for (; !hashes.empty() && !generation.ids.isFull(); hashes = hashes.subspan(1)) {
            generation.ids.add(hashes.front());
            ++generation.count;
        }
        generation.first = std::min(generation.first, first);
        generation.end = std::max(generation.end, end);
        generation.lastAddedAt = time;
    }

    if (first <= m_trustedEnd) {
        trustUpTo(end);
    } else if (first >= m_aheadEnd) {
        m_aheadFirst = first == m_aheadEnd ? m_aheadFirst : first;
        m_aheadEnd = end;
    }
}

void IdFilter::trustUpTo(std::int64_t end)
{
    m_trustedEnd = std::max(m_trustedEnd, end);
    if (m_trustedEnd >= m_aheadFirst)
        m_trustedEnd = std::max(m_trustedEnd, m_aheadEnd);
}

void IdFilter::expire(Instant time)
{
    std::erase_if(m_generations,
                  [time](const Generation &generation) { return generation.lastAddedAt < time; });
}

std::vector<IdFilter::Suspects> IdFilter::suspects(std::span<const IdHash> hashes) const
{
    std::vector<Suspects> found;
    for (const Generation &generation : m_generations) {
        Suspects here{generation.first, generation.end};
        generation.ids.findAmong(hashes, here.hashes);
        if (!here.hashes.empty())
            found.push_back(std::move(here));
    }
    return found;
}

std::size_t IdFilter::memoryBytes() const
{
    std::size_t bytes = m_generations.capacity() * sizeof(Generation);
    for (const Generation &generation : m_generations)
        bytes += generation.ids.memoryBytes();
    return bytes;
}

} // namespace laneway
