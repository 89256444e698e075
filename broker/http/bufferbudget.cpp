#include "http/bufferbudget.h"

namespace laneway {

BufferBudget::Share::Share(BufferBudget &budget, std::function<void()> wake)
    : m_budget(budget), m_wake(std::move(wake))
{
}

BufferBudget::Share::~Share()
{
    release();
}

bool BufferBudget::Share::request(std::size_t bytes)
{
    const std::lock_guard lock(m_budget.m_mutex);
    m_budget.remove(*this);
    m_budget.admitWaiting();
    m_bytes = bytes;
    auto &waiting = m_budget.classOf(bytes).waiting;
    m_isWaiting = !waiting.empty() || !m_budget.fits(bytes);
    if (m_isWaiting)
        waiting.push_back(this);
    else
        m_budget.add(*this);
    return !m_isWaiting;
}

void BufferBudget::Share::hold(std::size_t bytes)
{
    const std::lock_guard lock(m_budget.m_mutex);
    m_budget.remove(*this);
    m_bytes = bytes;
    m_budget.add(*this);
    m_budget.admitWaiting();
}

BufferBudget::BufferBudget(std::size_t capacityBytes)
    : m_mediumBytes(capacityBytes / 64),
      m_classes{{{.fillBytes = capacityBytes * 2},
                 {.fillBytes = capacityBytes},
                 {.fillBytes = capacityBytes / 8 * 7}}}
{
}

BufferBudget::SizeClass &BufferBudget::classOf(std::size_t bytes)
{
    if (bytes <= smallBytes)
        return m_classes[0];
    return bytes <= m_mediumBytes ? m_classes[1] : m_classes[2];
}

bool BufferBudget::fits(std::size_t bytes)
{
    const SizeClass &sizeClass = classOf(bytes);
    return sizeClass.heldBytes == 0 || m_heldBytes + bytes <= sizeClass.fillBytes;
}

void BufferBudget::add(Share &share)
{
    share.m_isWaiting = false;
    classOf(share.m_bytes).heldBytes += share.m_bytes;
    m_heldBytes += share.m_bytes;
}

void BufferBudget::remove(Share &share)
{
    SizeClass &sizeClass = classOf(share.m_bytes);
    if (share.m_isWaiting) {
        std::erase(sizeClass.waiting, &share);
    } else {
        sizeClass.heldBytes -= share.m_bytes;
        m_heldBytes -= share.m_bytes;
    }
}

void BufferBudget::admitWaiting()
{
    for (SizeClass &sizeClass : m_classes) {
        while (!sizeClass.waiting.empty() && fits(sizeClass.waiting.front()->m_bytes)) {
            Share &share = *sizeClass.waiting.front();
            sizeClass.waiting.pop_front();
            add(share);
            share.m_wake();
        }
    }
}

} // namespace laneway
