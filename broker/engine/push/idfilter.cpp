#include "engine/push/idfilter.h"

#include <algorithm>

namespace laneway {
namespace {

/// Four bytes an id. A full generation then suspects about one innocent id in 50,000.
constexpr std::size_t idsPerBlock = 16;
/// Bounds the search that a suspect costs, while keeping few generations to test.
constexpr std::size_t largestGeneration = 32'768;

std::size_t blockOf(const IdHash &hash, std::size_t blocks)
{
    return std::size_t((hash.first >> 32) * blocks >> 32);
}

std::uint64_t bitOf(const IdHash &hash, std::size_t word)
{
    return std::uint64_t(1) << ((hash.second >> (6 * word)) & 63);
}

} // namespace

IdFilter::Generation &IdFilter::generationFor(std::size_t count, std::int64_t first,
                                              std::int64_t end)
{
    if (!m_generations.empty()) {
        Generation &last = m_generations.back();
        const auto span = std::size_t(std::max(last.end, end) - std::min(last.first, first));
        if (last.count + count <= last.blocks.size() * idsPerBlock && span <= 2 * largestGeneration)
            return last;
    }
    std::size_t held = 0;
    for (const Generation &generation : m_generations)
        held += generation.count;
    const std::size_t capacity = std::max(count, std::min(3 * held, largestGeneration));
    std::vector<Block> blocks((capacity + idsPerBlock - 1) / idsPerBlock);
    return m_generations.emplace_back(Generation{std::move(blocks), 0, first, end});
}

void IdFilter::add(std::span<const IdHash> hashes, std::int64_t first, std::int64_t end,
                   Instant time)
{
    if (!hashes.empty()) {
        Generation &generation = generationFor(hashes.size(), first, end);
        for (const IdHash &hash : hashes) {
            Block &block = generation.blocks[blockOf(hash, generation.blocks.size())];
            for (std::size_t word = 0; word < block.words.size(); ++word)
                block.words[word] |= bitOf(hash, word);
        }
        generation.count += hashes.size();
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
        const std::vector<Block> &blocks = generation.blocks;
        for (const IdHash &hash : hashes)
            __builtin_prefetch(&blocks[blockOf(hash, blocks.size())]);
        Suspects here{generation.first, generation.end};
        for (const IdHash &hash : hashes) {
            const Block &block = blocks[blockOf(hash, blocks.size())];
            const auto has = [&](std::size_t word) {
                return block.words[word] & bitOf(hash, word);
            };
            if (has(0) && has(1) && has(2) && has(3) && has(4) && has(5) && has(6) && has(7))
                here.hashes.push_back(hash);
        }
        if (!here.hashes.empty())
            found.push_back(std::move(here));
    }
    return found;
}

std::size_t IdFilter::memoryBytes() const
{
    std::size_t bytes = m_generations.capacity() * sizeof(Generation);
    for (const Generation &generation : m_generations)
        bytes += (generation.blocks.size() + 1) * sizeof(Block);
    return bytes;
}

} // namespace laneway
