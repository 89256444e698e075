#include "engine/support/keylocks.h"

#include <algorithm>

namespace laneway {

KeyLocks::Hold::Hold(KeyLocks &locks, std::vector<std::uint64_t> keys)
    : m_locks(locks), m_keys(std::move(keys))
{
    std::ranges::sort(m_keys);
    m_keys.erase(std::unique(m_keys.begin(), m_keys.end()), m_keys.end());
    for (const std::uint64_t key : m_keys) {
        std::list<Hold *> &queue = m_locks.m_queues[key];
        m_missing += queue.empty() ? 0 : 1;
        queue.push_back(this);
    }
    if (m_missing == 0)
        m_granted.finish({});
}

KeyLocks::Hold::~Hold()
{
    for (const std::uint64_t key : m_keys) {
        const auto queue = m_locks.m_queues.find(key);
        queue->second.pop_front();
        if (queue->second.empty())
            m_locks.m_queues.erase(queue);
        else if (--queue->second.front()->m_missing == 0)
            m_locks.m_granted.push_back(queue->second.front());
    }
    if (std::exchange(m_locks.m_isGranting, true))
        return;
    for (; !m_locks.m_granted.empty(); m_locks.m_granted.pop_front())
        m_locks.m_granted.front()->m_granted.finish({});
    m_locks.m_isGranting = false;
}

} // namespace laneway
