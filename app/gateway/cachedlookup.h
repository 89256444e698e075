#pragma once

#include "engine/support/alarms.h"
#include "engine/support/lrucache.h"
#include "engine/support/singleflight.h"
#include "engine/support/tasks.h"

#include <atomic>
#include <memory>
#include <mutex>

namespace laneway::gateway {

/// What the caches of one directory share.
struct CacheTerms {
    /// Lookups run on its thread, as tasks of `background`.
    QObject &home;
    Background &background;
    std::chrono::milliseconds refreshInterval;
    std::chrono::milliseconds outageGrace;
    /// Raised when something has changed, which puts every entry out of date.
    std::atomic<std::uint64_t> generation = 0;
    /// Whether the latest lookup failed. Nobody then waits for one while an old answer will do.
    std::atomic<bool> isFailing = false;
};

/// Answers from the database, remembered by key. An entry in use is read again before it is out of
/// date, so that requests do not wait. Any thread may use it.
template <typename T>
class CachedLookup
{
public:
    /// Null if there is no such thing.
    using Value = std::shared_ptr<const T>;
    using Load = std::function<QCoro::Task<Result<Value>>(std::string)>;

    CachedLookup(CacheTerms &terms, Load load) : m_terms(terms), m_load(std::move(load)) {}

    /// `name` is what the lookup is given, and `key` stands for it in memory.
    QCoro::Task<Result<Value>> find(std::string key, std::string name)
    {
        const Remembered remembered = recall(key);
        if (remembered.value && (remembered.isCurrent || m_terms.isFailing)) {
            if (remembered.isDue) {
                QMetaObject::invokeMethod(
                    &m_terms.home,
                    [this, key, name] {
                        if (!m_terms.background.isStopping())
                            m_terms.background.add(refresh(key, name));
                    },
                    Qt::QueuedConnection);
            }
            co_return Value(*remembered.value);
        }
        const auto work = [&] { return load(key, name); };
        Result<Value> loaded = co_await runOn(&m_terms.home, work);
        if (!loaded && remembered.value)
            co_return Value(*remembered.value);
        co_return loaded;
    }

private:
    static constexpr std::size_t entryBytes = 1024;
    static constexpr std::size_t knownBytes = std::size_t(64) << 20;
    static constexpr std::size_t unknownBytes = std::size_t(4) << 20;
    static constexpr int mostLookups = 1000;
    static constexpr std::chrono::seconds retryInterval{1};

    struct Entry {
        Value value;
        std::uint64_t generation = 0;
        Instant readAt;
        Instant triedAt;
    };

    struct Remembered {
        std::optional<Value> value;
        bool isCurrent = false;
        bool isDue = false;
    };

    Remembered recall(const std::string &key)
    {
        const Instant time = now();
        const std::lock_guard lock(m_mutex);
        Entry *entry = m_known.find(key);
        if (entry == nullptr)
            entry = m_unknown.find(key);
        const auto lifetime = 3 * m_terms.refreshInterval;
        if (entry == nullptr || time - entry->readAt > lifetime + m_terms.outageGrace)
            return {};
        const bool isCurrent =
            entry->generation == m_terms.generation && time - entry->readAt < lifetime;
        const bool isDue = (!isCurrent || time - entry->readAt > m_terms.refreshInterval)
                           && time - entry->triedAt > retryInterval;
        if (isDue)
            entry->triedAt = time;
        return {entry->value, isCurrent, isDue};
    }

    QCoro::Task<> refresh(std::string key, std::string name)
    {
        static_cast<void>(co_await load(key, std::move(name)));
    }

    /// A lookup that began before a change is not joined after it.
    QCoro::Task<Result<Value>> load(const std::string &key, std::string name)
    {
        const std::uint64_t generation = m_terms.generation;
        return m_flights.run(
            std::to_string(generation) + ' ' + key,
            [this, key, own = std::move(name), generation] { return read(key, own, generation); });
    }

    QCoro::Task<Result<Value>> read(std::string key, std::string name, std::uint64_t generation)
    {
        if (m_lookups >= mostLookups)
            co_return Error::unavailable("too many lookups are waiting");
        const Instant began = now();
        ++m_lookups;
        Result<Value> value = co_await m_load(std::move(name));
        --m_lookups;
        m_terms.isFailing = !value;
        if (value) {
            const std::lock_guard lock(m_mutex);
            (*value ? m_unknown : m_known).erase(key);
            (*value ? m_known : m_unknown).put(key, Entry{*value, generation, began}, entryBytes);
        }
        co_return value;
    }

    CacheTerms &m_terms;
    Load m_load;
    SingleFlight<Result<Value>> m_flights;
    int m_lookups = 0;

    std::mutex m_mutex;
    /// Apart, so that a flood of wrong names cannot evict a right one.
    LruCache<std::string, Entry> m_known{knownBytes};
    LruCache<std::string, Entry> m_unknown{unknownBytes};
};

} // namespace laneway::gateway
