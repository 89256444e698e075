#pragma once

#include "model/result.h"
#include "store/async.h"

#include <deque>
#include <list>
#include <unordered_map>
#include <vector>

namespace laneway {

/// Lets one coroutine at a time work on a partition or cursor, in the order they asked. A holder
/// queues for all its keys at once, so holders cannot deadlock.
class KeyLocks
{
public:
    class Hold
    {
    public:
        Hold(KeyLocks &locks, std::vector<std::uint64_t> keys);
        /// Only after acquired(). Resumes the next holders at once.
        ~Hold();
        Q_DISABLE_COPY_MOVE(Hold)

        [[nodiscard]] auto acquired() { return m_granted.wait(); }

    private:
        KeyLocks &m_locks;
        std::vector<std::uint64_t> m_keys;
        std::size_t m_missing = 0;
        Completion<Done> m_granted;
    };

private:
    std::unordered_map<std::uint64_t, std::list<Hold *>> m_queues;
    /// Holders to resume. They are resumed in a loop, so that a long queue needs no deep stack.
    std::deque<Hold *> m_granted;
    bool m_isGranting = false;
};

} // namespace laneway
