#include "api/model/queuemodel.h"

#include "support/wire.h"

#include <algorithm>

namespace laneway::test {

void QueueModel::Cursor::release()
{
    batchEnd.reset();
    lease.clear();
}

bool QueueModel::decides(const Step &step) const
{
    QueueModel trial = *this;
    trial.m_metOpenCase = false;
    if (const auto *acks = std::get_if<AckStep>(&step)) {
        for (const AckSet &set : acks->sets)
            trial.ack(set);
    } else if (const auto *transaction = std::get_if<TransactionStep>(&step)) {
        trial.transact(*transaction);
    } else if (const auto *pop = std::get_if<PopStep>(&step); pop && pop->autoAck) {
        // Open: whether a pop that takes no lease is subject to the limit on leases.
        trial.m_metOpenCase = isAtLeaseLimit(pop->group);
        // Open: whether an automatic ack zeroes the retry counter.
        for (const auto &[partition, messages] : trial.offer(*pop))
            trial.m_metOpenCase |= trial.m_cursors[{pop->group, partition}].retries > 0;
    }
    return !trial.m_metOpenCase;
}

std::vector<QueueModel::PushOutcome> QueueModel::push(const std::vector<PushItem> &items)
{
    ++m_writes;
    std::vector<PushOutcome> outcomes;
    for (const PushItem &item : items) {
        std::vector<Message> &messages = m_partitions[item.partition];
        const auto first = std::ranges::find_if(messages, [&](const Message &message) {
            return message.item.id == item.id && (m_settings.dedup || message.write == m_writes);
        });
        if (first != messages.end()) {
            outcomes.push_back({.isDuplicate = true, .payload = first->item.payload});
        } else {
            outcomes.push_back({.payload = item.payload});
            messages.push_back({item, m_writes});
        }
    }
    return outcomes;
}

std::map<QString, std::vector<QueueModel::Offered>> QueueModel::offer(const PopStep &pop)
{
    m_groups.insert(pop.group);
    // Whatever a subscribed group has no cursor on appeared after it subscribed.
    const bool fromOldest =
        pop.group == queueModeGroup || pop.subscribesToAll || m_subscribed.contains(pop.group);
    if (pop.partition.isEmpty())
        m_subscribed.insert(pop.group);

    std::map<QString, std::vector<Offered>> offered;
    for (const QString &partition :
         pop.partition.isEmpty() ? partitions() : QStringList{pop.partition}) {
        const Cursor start{.next = fromOldest ? 0 : size(partition)};
        Cursor &cursor = m_cursors.try_emplace({pop.group, partition}, start).first->second;
        if (cursor.fence == Cursor::Fence::Up)
            cursor.fence = Cursor::Fence::Open;
        if (std::vector<Offered> messages = deliverable({pop.group, partition}, cursor);
            !messages.empty())
            offered[partition] = std::move(messages);
    }
    if (isAtLeaseLimit(pop.group))
        offered.clear();
    return offered;
}

void QueueModel::deliver(const PopStep &pop, const Delivery &delivery)
{
    Cursor &cursor = m_cursors.at({pop.group, delivery.partition});
    const std::vector<Offered> offered = deliverable({pop.group, delivery.partition}, cursor);
    int end = 0;
    for (std::size_t i = 0; i < delivery.messages.size(); ++i) {
        cursor.deliveries[offered.at(i).offset] = offered[i].attempt;
        end = offered[i].offset + 1;
    }
    cursor.next = offered.at(0).offset;
    cursor.isUsed = true;
    cursor.fence = Cursor::Fence::None;
    if (pop.autoAck) {
        cursor.next = end;
        cursor.release();
    } else {
        cursor.batchEnd = end;
        cursor.lease = delivery.lease;
        cursor.leaseIsShort = pop.shortLease;
    }
}

std::vector<QueueModel::AckOutcome> QueueModel::ack(const AckSet &set)
{
    const int count = int(set.items.size());
    if (const std::optional<QString> error = refusal(set))
        return std::vector<AckOutcome>(count, {.success = false, .error = *error});

    Cursor &cursor = m_cursors.at({set.group, set.partition});
    const std::vector<int> positions = resolve(set, cursor);
    std::vector<AckOutcome> outcomes(count);
    int signal = -1;
    for (int i = 0; i < count; ++i) {
        const AckStatus status = set.items[i].status;
        if (positions[i] >= 0) {
            const bool leads =
                signal < 0 || positions[i] < positions[signal]
                || (positions[i] == positions[signal] && status > set.items[signal].status);
            if (status != AckStatus::Completed && leads)
                signal = i;
        } else if (!isBehind(set, cursor, set.items[i].id)) {
            outcomes[i] = {.success = false, .error = "unresolvable"};
        } else if (status != AckStatus::Completed) {
            outcomes[i] = {.success = false, .error = "already committed"};
        } else {
            outcomes[i].noop = true;
        }
    }

    const Cursor before = cursor;
    for (int i = 0; i < count; ++i) {
        if (set.items[i].status == AckStatus::Completed
            && (signal < 0 || positions[i] < positions[signal]))
            cursor.next = std::max(cursor.next, positions[i] + 1);
    }

    if (!before.batchEnd) {
        // Open: whether finishing a message outside any batch zeroes the retry counter, or ends a
        // delay.
        m_metOpenCase |=
            cursor.next != before.next && (cursor.retries > 0 || cursor.delay != Delay::None);
        return outcomes;
    }

    bool givenUp = false;
    if (signal >= 0) {
        givenUp = applySignal(set, set.items[signal], positions[signal], cursor);
    } else if (cursor.next == *cursor.batchEnd) {
        cursor.retries = 0;
        cursor.release();
    }
    // Open: whether the last message of a batch was alone if the others are acked after expiry.
    m_metOpenCase |= isDoomed(cursor);

    for (int i = 0; i < count; ++i) {
        AckOutcome &outcome = outcomes[i];
        if (!cursor.batchEnd)
            outcome.leaseReleased =
                positions[i] >= 0 && !before.lease.isEmpty() ? std::optional(true) : std::nullopt;
        if (!givenUp || positions[i] != positions[signal])
            continue;
        const bool kept = m_settings.keepsDeadLetters || set.items[signal].status == AckStatus::Dlq;
        const auto forSignal = [&](bool flag) {
            return i == signal ? std::optional(flag) : std::nullopt;
        };
        outcome.held = forSignal(cursor.hold.has_value());
        outcome.deadLettered = forSignal(!cursor.hold && kept);
        outcome.dropped = forSignal(!cursor.hold && !kept);
    }
    return outcomes;
}

std::optional<QString> QueueModel::refusal(const AckSet &set)
{
    const auto found = m_cursors.find({set.group, set.partition});
    if (found == m_cursors.end() || !found->second.isUsed) {
        // Open: whether a position that a subscription only implies counts as a cursor.
        m_metOpenCase |= m_groups.contains(set.group) || set.group == queueModeGroup;
        return "consumer not found";
    }
    const Cursor &cursor = found->second;
    if (cursor.hold)
        return "";
    if (!set.lease.isEmpty())
        return set.lease == cursor.lease ? std::nullopt
                                         : std::optional<QString>("invalid or expired lease");
    m_metOpenCase |= cursor.fence == Cursor::Fence::Open;
    return cursor.fence == Cursor::Fence::None ? std::nullopt : std::optional<QString>("");
}

std::vector<int> QueueModel::resolve(const AckSet &set, const Cursor &cursor)
{
    const std::vector<Message> &messages = m_partitions.at(set.partition);
    std::map<QString, int> mentions;
    std::vector<int> positions;
    for (const AckItem &item : set.items) {
        // Open: an ack of a message that the group is never given.
        m_metOpenCase |= std::ranges::any_of(messages, [&](const Message &message) {
            return message.item.id == item.id && isHidden(set.group, message);
        });
        std::vector<int> occurrences;
        for (int i = cursor.next; i < cursor.batchEnd.value_or(size(set.partition)); ++i) {
            if (messages[i].item.id == item.id)
                occurrences.push_back(i);
        }
        const int mention = mentions[item.id]++;
        const int last = int(occurrences.size()) - 1;
        // Open: further mentions of a repeated id, past its last occurrence or outside a batch.
        m_metOpenCase |= last > 0 && mention > (cursor.batchEnd ? last : 0);
        positions.push_back(last < 0 ? -1 : occurrences[std::min(mention, last)]);
    }
    return positions;
}

bool QueueModel::isBehind(const AckSet &set, const Cursor &cursor, const QString &id) const
{
    const std::vector<Message> &messages = m_partitions.at(set.partition);
    return std::any_of(messages.begin(), messages.begin() + cursor.next,
                       [&](const Message &message) { return message.item.id == id; });
}

bool QueueModel::applySignal(const AckSet &set, const AckItem &signal, int position, Cursor &cursor)
{
    cursor.release();
    const bool hasDeliveriesLeft =
        m_settings.maxDeliveries == 0 || cursor.deliveries[position] < m_settings.maxDeliveries;
    const bool isCharged = signal.status == AckStatus::Failed;
    if (signal.status != AckStatus::Dlq && hasDeliveriesLeft
        && (!isCharged || cursor.retries < m_settings.retryLimit)) {
        cursor.retries += isCharged ? 1 : 0;
        cursor.delay = signal.delay;
        return false;
    }

    QString error = signal.error;
    for (const AckItem &item : set.items) {
        if (error.isEmpty() && item.status != AckStatus::Completed)
            error = item.error;
    }
    if (error.isEmpty())
        error = "Retries exhausted";
    if (signal.status == AckStatus::Dlq)
        pass({set.group, set.partition}, position, error, true);
    else
        exhaust({set.group, set.partition}, position, error);
    return true;
}

int QueueModel::extend(const QString &lease)
{
    int renewed = 0;
    for (auto &[key, cursor] : m_cursors) {
        if (cursor.lease == lease) {
            cursor.leaseIsShort = false;
            ++renewed;
        }
    }
    return renewed;
}

QueueModel::TransactionOutcome QueueModel::transact(const TransactionStep &step)
{
    QueueModel after = *this;
    TransactionOutcome outcome{.pushes = after.push(step.pushes)};
    for (const PushOutcome &pushed : outcome.pushes) {
        const auto isInThisCall = [&](const PushItem &item) {
            return item.payload == pushed.payload;
        };
        if (std::ranges::none_of(step.pushes, isInThisCall))
            return {.reason = "duplicate"};
    }

    bool accepted = std::ranges::all_of(step.requiredLeases,
                                        [this](const QString &lease) { return isLive(lease); });
    for (const AckSet &set : step.sets) {
        accepted &= after.holdsRequiredLease(set, step.requiredLeases);
        for (const AckOutcome &acked : after.ack(set)) {
            accepted &= acked.success && !acked.noop;
            outcome.acks.push_back(acked);
        }
    }
    m_metOpenCase = after.m_metOpenCase;
    if (!accepted)
        return {.reason = "ack_rejected"};
    *this = std::move(after);
    return outcome;
}

bool QueueModel::holdsRequiredLease(const AckSet &set, const QStringList &required)
{
    const auto found = m_cursors.find({set.group, set.partition});
    if (required.isEmpty() || found == m_cursors.end())
        return true;
    // Open: an ack of a partition that nobody holds, in a call that names other leases.
    m_metOpenCase |=
        found->second.lease.isEmpty()
        && std::ranges::all_of(required, [this](const QString &lease) { return isLive(lease); });
    return required.contains(found->second.lease);
}

void QueueModel::seek(const SeekStep &step)
{
    m_groups.insert(step.group);
    for (const QString &partition :
         step.partition.isEmpty() ? partitions() : QStringList{step.partition}) {
        const std::vector<Message> &messages = m_partitions.at(partition);
        int next = step.target == SeekStep::Target::End ? size(partition) : 0;
        if (step.target == SeekStep::Target::Message) {
            const auto sought =
                std::ranges::find(messages, step.payload,
                                  [](const Message &message) { return message.item.payload; });
            next =
                int(std::ranges::find(messages, sought->write, &Message::write) - messages.begin());
        }
        m_cursors[{step.group, partition}] = {
            .next = next, .fence = Cursor::Fence::Up, .isUsed = true};
    }
}

QStringList QueueModel::partitions() const
{
    QStringList names;
    for (const auto &[name, messages] : m_partitions)
        names << name;
    return names;
}

bool QueueModel::isLive(const QString &lease) const
{
    return !lease.isEmpty() && std::ranges::any_of(m_cursors, [&](const auto &entry) {
        return entry.second.lease == lease;
    });
}

int QueueModel::size(const QString &partition) const
{
    const auto found = m_partitions.find(partition);
    return found == m_partitions.end() ? 0 : int(found->second.size());
}

} // namespace laneway::test
