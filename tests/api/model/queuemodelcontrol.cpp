// The model's rules of expiry, filters, exhaustion, pauses and limits.

#include "api/model/queuemodel.h"

#include <algorithm>

namespace laneway::test {

void QueueModel::pause(const PauseStep &step)
{
    if (step.pauses)
        m_pauses.insert({step.group, step.partition});
    else
        m_pauses.erase({step.group, step.partition});
}

bool QueueModel::release(const ReleaseStep &step)
{
    const CursorKey key{step.group, step.partition};
    Cursor &cursor = m_cursors.at(key);
    const std::optional<QString> error = std::exchange(cursor.hold, std::nullopt);
    if (!error)
        return false;
    if (step.action == ReleaseStep::Action::Retry) {
        cursor.retries = 0;
        cursor.deliveries.clear();
    } else {
        pass(key, cursor.next, *error, step.action == ReleaseStep::Action::DeadLetter);
    }
    return true;
}

void QueueModel::passTime()
{
    for (auto &[key, cursor] : m_cursors) {
        if (cursor.leaseIsShort)
            cursor.lease.clear();
        if (cursor.delay == Delay::Short)
            cursor.delay = Delay::None;
    }
    for (auto &[name, messages] : m_partitions) {
        for (Message &message : messages)
            message.hasExpired = message.item.isBrief;
    }
}

std::pair<int, int> QueueModel::lag(const QString &group, const QString &partition) const
{
    const auto found = m_cursors.find({group, partition});
    const std::vector<Message> &messages = m_partitions.at(partition);
    const auto next = messages.begin() + (found == m_cursors.end() ? 0 : found->second.next);
    const auto firstShown = std::find_if(
        next, messages.end(), [&](const Message &message) { return !isHidden(group, message); });
    return {int(messages.end() - firstShown), int(messages.end() - next)};
}

bool QueueModel::hasGapsAhead(const QString &group) const
{
    return std::ranges::any_of(m_partitions, [&](const auto &entry) {
        const auto &[name, messages] = entry;
        return std::any_of(messages.end() - lag(group, name).second, messages.end(),
                           [&](const Message &message) { return isHidden(group, message); });
    });
}

std::vector<QueueModel::CursorKey> QueueModel::holds() const
{
    std::vector<CursorKey> keys;
    for (const auto &[key, cursor] : m_cursors) {
        if (cursor.hold)
            keys.push_back(key);
    }
    return keys;
}

std::vector<QueueModel::CursorKey> QueueModel::doomed() const
{
    std::vector<CursorKey> keys;
    for (const auto &[key, cursor] : m_cursors) {
        if (isDoomed(cursor))
            keys.push_back(key);
    }
    return keys;
}

bool QueueModel::isHidden(const QString &group, const Message &message) const
{
    return message.hasExpired || (group == m_settings.filteredGroup && !message.item.isFlagged);
}

bool QueueModel::isPaused(const CursorKey &key) const
{
    return m_pauses.contains(key) || m_pauses.contains({key.first, {}})
           || m_pauses.contains({{}, key.second}) || m_pauses.contains({});
}

bool QueueModel::isAtLeaseLimit(const QString &group) const
{
    std::set<QString> leases;
    for (const auto &[key, cursor] : m_cursors) {
        if (key.first == group && !cursor.lease.isEmpty())
            leases.insert(cursor.lease);
    }
    const auto limit = m_leaseLimits.find(group);
    return limit != m_leaseLimits.end() && limit->second > 0 && int(leases.size()) >= limit->second;
}

bool QueueModel::isDoomed(const Cursor &cursor) const
{
    return m_settings.maxDeliveries > 0 && cursor.lease.isEmpty()
           && cursor.batchEnd == cursor.next + 1
           && cursor.deliveries.at(cursor.next) >= m_settings.maxDeliveries;
}

std::vector<QueueModel::Offered> QueueModel::deliverable(const CursorKey &key, Cursor &cursor)
{
    if (isDoomed(cursor)) {
        cursor.release();
        exhaust(key, cursor.next,
                QString("lease expired %1 times").arg(cursor.deliveries[cursor.next]));
    }
    if (!cursor.lease.isEmpty() || cursor.hold || cursor.delay != Delay::None || isPaused(key))
        return {};

    const int aloneAfter = std::clamp(m_settings.maxDeliveries - 1, 1, 2);
    std::vector<Offered> offered;
    for (int i = cursor.next; i < size(key.second); ++i) {
        const Message &message = m_partitions[key.second][i];
        if (isHidden(key.first, message))
            continue;
        offered.push_back({message.item, i, cursor.deliveries[i] + 1});
        if (m_settings.maxDeliveries > 0 && cursor.deliveries[i] >= aloneAfter)
            break;
    }
    return offered;
}

void QueueModel::exhaust(const CursorKey &key, int position, const QString &error)
{
    if (!m_settings.holds)
        return pass(key, position, error, m_settings.keepsDeadLetters);
    Cursor &cursor = m_cursors.at(key);
    cursor.next = position;
    cursor.hold = error;
}

void QueueModel::pass(const CursorKey &key, int position, const QString &error,
                      bool keepsDeadLetter)
{
    Cursor &cursor = m_cursors.at(key);
    if (keepsDeadLetter) {
        m_deadLetters.push_back({key.first, m_partitions.at(key.second)[position].item, error,
                                 cursor.retries, cursor.deliveries[position]});
    }
    cursor.next = position + 1;
    cursor.retries = 0;
}

} // namespace laneway::test
