#include "http/bufferbudget.h"

namespace laneway {

BufferBudget::Share::Share(BufferBudget &budget, std::function<void()> wake)
    : m_budget(budget), m_wake(std::move(wake)), m_class(&budget.m_small)
{
}

BufferBudget::Share::~Share()
{
    release();
}

bool BufferBudget::Share::request(std::size_t bytes)
{
    return ask(bytes, true);
}

bool BufferBudget::Share::tryRequest(std::size_t bytes)
{
    return ask(bytes, false);
}

bool BufferBudget::Share::ask(std::size_t bytes, bool waits)
{
    const std::lock_guard lock(m_budget.m_mutex);
    m_budget.remove(*this);
    m_budget.admitWaiting();
    m_class = &m_budget.classOf(bytes);
    m_bytes = bytes;
    const bool fits = m_class->waiting.empty() && m_budget.fits(*this);
    m_isWaiting = !fits && waits;
    if (!fits && !waits)
        m_bytes = 0;
    if (m_isWaiting)
        m_class->waiting.push_back(this);
    else
        m_budget.add(*this);
    return fits;
}

void BufferBudget::Share::shrink(std::size_t bytes)
{
    m_budget.replace(*this, *m_class, bytes);
}

void BufferBudget::Share::holdReply(std::size_t bytes)
{
    m_budget.replace(*this, m_budget.m_small, bytes);
}

BufferBudget::SizeClass &BufferBudget::classOf(std::size_t bytes)
{
    if (bytes <= smallBytes)
        return m_small;
    return bytes <= m_capacityBytes / 64 ? m_medium : m_large;
}

bool BufferBudget::fits(const Share &share) const
{
    if (m_small.heldBytes > m_capacityBytes)
        return false;
    if (share.m_class == &m_small || share.m_class->heldBytes == 0)
        return true;
    const std::size_t limit = share.m_class == &m_large ? m_capacityBytes / 8 * 7 : m_capacityBytes;
    return m_heldBytes + share.m_bytes <= limit;
}

void BufferBudget::replace(Share &share, SizeClass &sizeClass, std::size_t bytes)
{
    const std::lock_guard lock(m_mutex);
    remove(share);
    share.m_class = &sizeClass;
    share.m_bytes = bytes;
    add(share);
    admitWaiting();
}

void BufferBudget::add(Share &share)
{
    share.m_isWaiting = false;
    share.m_class->heldBytes += share.m_bytes;
    m_heldBytes += share.m_bytes;
}

void BufferBudget::remove(Share &share)
{
    if (share.m_isWaiting) {
        std::erase(share.m_class->waiting, &share);
    } else {
        share.m_class->heldBytes -= share.m_bytes;
        m_heldBytes -= share.m_bytes;
    }
}

void BufferBudget::admitWaiting()
{
    for (SizeClass *sizeClass : {&m_small, &m_medium, &m_large}) {
        while (!sizeClass->waiting.empty() && fits(*sizeClass->waiting.front())) {
            Share &share = *sizeClass->waiting.front();
            sizeClass->waiting.pop_front();
            add(share);
            share.m_wake();
        }
    }
}

} // namespace laneway
