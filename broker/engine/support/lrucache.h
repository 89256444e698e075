#pragma once

#include "model/timestamp.h"

#include <list>
#include <unordered_map>
#include <utility>

namespace laneway {

/// Values within a budget of bytes; the least recently used go first.
template <typename Key, typename Value>
class LruCache
{
public:
    explicit LruCache(std::size_t budgetBytes) : m_budgetBytes(budgetBytes) {}

    /// The pointer is valid until the cache next changes.
    Value *find(const Key &key) { return use(m_index.find(key)); }

    /// `bytes` is what the value owns beyond its own size.
    void put(const Key &key, Value value, std::size_t bytes, Instant sparedSince = Instant::max())
    {
        erase(key);
        m_index.emplace(key, m_entries.insert(m_entries.end(), Entry{key, std::move(value)}));
        resize(key, bytes, sparedSince);
    }

    /// Records that a value has grown or shrunk, which may evict any value, that one included. It
    /// goes itself rather than one that was used since `sparedSince`: values that are used in turn
    /// and do not quite fit would otherwise each be evicted just before their turn.
    void resize(const Key &key, std::size_t bytes, Instant sparedSince = Instant::max())
    {
        constexpr std::size_t nodeBytes = sizeof(Entry) + sizeof(Key) + 64;
        if (bytes + nodeBytes > m_budgetBytes)
            return erase(key);
        use(m_index.find(key));
        Entry &entry = m_entries.back();
        m_bytes += bytes + nodeBytes - std::exchange(entry.bytes, bytes + nodeBytes);
        while (m_bytes > m_budgetBytes)
            erase(m_entries.front().usedAt < sparedSince ? m_entries.front().key
                                                         : m_entries.back().key);
    }

    void erase(const Key &key)
    {
        const auto found = m_index.find(key);
        if (found == m_index.end())
            return;
        const auto entry = found->second;
        m_bytes -= entry->bytes;
        m_index.erase(found);
        m_entries.erase(entry);
    }

    /// Evicts from the least recently used on, while `isSpent(value, lastUse)` says so.
    template <typename Predicate>
    void evictWhile(Predicate isSpent)
    {
        while (!m_entries.empty() && isSpent(m_entries.front().value, m_entries.front().usedAt))
            erase(m_entries.front().key);
    }

    void evictUnusedSince(Instant time)
    {
        evictWhile([time](const Value &, Instant usedAt) { return usedAt < time; });
    }

    void clear() { evictUnusedSince(Instant::max()); }

private:
    struct Entry {
        Key key;
        Value value;
        std::size_t bytes = 0;
        Instant usedAt;
    };
    using Index = std::unordered_map<Key, typename std::list<Entry>::iterator>;

    Value *use(typename Index::iterator found)
    {
        if (found == m_index.end())
            return nullptr;
        m_entries.splice(m_entries.end(), m_entries, found->second);
        found->second->usedAt = std::chrono::steady_clock::now();
        return &found->second->value;
    }

    std::size_t m_budgetBytes;
    std::size_t m_bytes = 0;
    std::list<Entry> m_entries;
    Index m_index;
};

} // namespace laneway
