#include "api/model/generator.h"

#include "support/wire.h"

#include <algorithm>

namespace laneway::test {
namespace {

bool overlaps(const std::vector<AckSet> &sets, const AckSet &other)
{
    return std::ranges::any_of(sets, [&](const AckSet &set) {
        return set.group == other.group && set.partition == other.partition;
    });
}

} // namespace

const QStringList &Generator::groups()
{
    static const QStringList names{queueModeGroup, "g", "h"};
    return names;
}

QueueSettings Generator::settings()
{
    return {.retryLimit = between(0, 2),
            .keepsDeadLetters = chance(70),
            .dedup = chance(65),
            .maxDeliveries = chance(50) ? between(1, 3) : 0,
            .holds = chance(40),
            .filteredGroup = chance(60) ? groups().back() : QString()};
}

Step Generator::next(const QueueModel &model)
{
    Step step = propose(model);
    while (!model.decides(step))
        step = propose(model);
    return step;
}

std::vector<Step> Generator::timedSteps(const QueueModel &model)
{
    std::vector<Step> steps;
    for (const QString &group : groups()) {
        PopStep step = pop(group);
        step.autoAck = false;
        step.shortLease = true;
        if (model.settings().maxDeliveries > 0) {
            // With two doomed partitions, the visit to one could use up the group's leases.
            step.partitions = 1;
            step.batch = chance(70) ? 1 : step.batch;
        }
        steps.emplace_back(step);
    }
    if (m_deliveries.empty())
        return steps;

    if (const Delivery &delivered = delivery(model); model.isLive(delivered.lease)) {
        AckItem item = ackItem(oneOf(delivered.messages).id, 100);
        item.delay = Delay::Short;
        steps.emplace_back(
            AckStep{{{delivered.group, delivered.partition, delivered.lease, {item}}}});
    }
    PushStep push{pushItems(between(1, 6), 10)};
    for (PushItem &item : push.items)
        item.isBrief = chance(50);
    steps.emplace_back(push);
    return steps;
}

PopStep Generator::visit(const QueueModel::CursorKey &key)
{
    return {.group = key.first, .partition = key.second, .batch = between(1, 3)};
}

Step Generator::propose(const QueueModel &model)
{
    const int roll = between(1, m_deliveries.empty() ? 48 : 112);
    if (roll > 100)
        return control(model);
    if (roll <= 18)
        return PushStep{pushItems(between(1, 6), 25)};
    if (roll <= 48)
        return pop(oneOf(groups()));
    if (roll <= 81)
        return ack(model);
    if (roll <= 92)
        return transaction(model);
    if (roll <= 96)
        return seek();
    const QString lease = delivery(model).lease;
    return ExtendStep{lease.isEmpty() ? unknownUuid : lease};
}

QString Generator::partition()
{
    // New partitions keep appearing, after groups have subscribed.
    return "p" + QString::number(between(0, std::min(1 + int(m_pushed.size()) / 20, 4)));
}

std::vector<PushItem> Generator::pushItems(int count, int repeatPercent)
{
    std::vector<PushItem> items;
    QString name = partition();
    for (int i = 0; i < count; ++i) {
        const int payload = int(m_pushed.size());
        if (chance(30))
            name = partition();
        PushItem item{name, "m" + QString::number(payload), payload, chance(60)};
        if (payload > 0 && chance(repeatPercent)) {
            const PushItem &earlier = m_pushed[between(std::max(0, payload - 12), payload - 1)];
            item.id = earlier.id;
            item.partition = chance(80) ? earlier.partition : name;
        }
        m_pushed.push_back(item);
        items.push_back(item);
    }
    return items;
}

PopStep Generator::pop(const QString &group)
{
    return {.group = group,
            .partition = chance(35) ? partition() : QString(),
            .batch = chance(15) ? 50 : between(1, 6),
            .partitions = between(0, 2),
            .autoAck = chance(15),
            .subscribesToAll = chance(50)};
}

const Delivery &Generator::delivery(const QueueModel &model)
{
    std::vector<const Delivery *> live;
    for (const Delivery &delivered : m_deliveries) {
        if (model.isLive(delivered.lease))
            live.push_back(&delivered);
    }
    if (!live.empty() && chance(70))
        return *oneOf(live);
    const int last = int(m_deliveries.size()) - 1;
    return m_deliveries[between(std::max(0, last - 5), last)];
}

AckItem Generator::ackItem(const QString &id, int signalPercent)
{
    using enum AckStatus;
    static const std::vector signalMix{Failed, Failed, Failed, Retry, Dlq};
    return {.id = id,
            .status = chance(signalPercent) ? oneOf(signalMix) : Completed,
            .error = chance(40) ? "e" + QString::number(between(0, 999)) : QString(),
            .delay = chance(5) ? Delay::Long : Delay::None};
}

AckSet Generator::ackSet(const Delivery &delivered)
{
    AckSet set{delivered.group, delivered.partition, delivered.lease};
    const int mentionPercent = chance(50) ? 100 : 50;
    const int signalPercent = chance(50) ? 0 : 40;
    for (const PushItem &message : delivered.messages) {
        if (chance(mentionPercent))
            set.items.push_back(ackItem(message.id, signalPercent));
    }
    if (set.items.empty() || chance(8))
        set.items.push_back(ackItem(oneOf(delivered.messages).id, 50));
    if (chance(12))
        set.items.push_back(ackItem(chance(30) ? "unknown" : oneOf(m_pushed).id, 30));
    if (chance(25))
        std::swap(set.items.front(), set.items.back());

    if (chance(25))
        set.lease.clear();
    else if (chance(4))
        set.lease = oneOf(m_deliveries).lease;
    return set;
}

AckStep Generator::ack(const QueueModel &model)
{
    AckStep step{{ackSet(delivery(model))}};
    for (int tries = between(0, 3); tries > 0; --tries) {
        const AckSet set = ackSet(delivery(model));
        if (set.group == step.sets.front().group && !overlaps(step.sets, set))
            step.sets.push_back(set);
    }
    if (step.sets.size() == 1 && chance(3))
        step.sets.front().group = "stranger";
    return step;
}

TransactionStep Generator::transaction(const QueueModel &model)
{
    TransactionStep step{.pushes = pushItems(between(0, 3), 12)};
    const int style = between(1, 10);
    for (int tries = between(0, 2); tries > 0; --tries) {
        const Delivery &delivered = delivery(model);
        AckSet set = ackSet(delivered);
        if (overlaps(step.sets, set))
            continue;
        // Leases go on every operation, or only in requiredLeases, or nowhere.
        const QString lease = delivered.lease.isEmpty() ? unknownUuid : delivered.lease;
        set.lease = style <= 4 ? lease : QString();
        if (style > 4 && style <= 9)
            step.requiredLeases << lease;
        step.sets.push_back(set);
    }
    return step;
}

SeekStep Generator::seek()
{
    using enum SeekStep::Target;
    const PushItem &message = oneOf(oneOf(m_deliveries).messages);
    const QString group = oneOf(groups());
    if (chance(50))
        return {group, message.partition, Message, message.payload};
    return {group, chance(50) ? message.partition : QString(), chance(40) ? Beginning : End};
}

Step Generator::control(const QueueModel &model)
{
    // Mostly it undoes, so that the queue keeps moving.
    const Delivery &delivered = oneOf(m_deliveries);
    const auto action = ReleaseStep::Action(between(0, 2));
    if (const auto holds = model.holds(); !holds.empty() && chance(60)) {
        const auto &[group, partition] = oneOf(holds);
        return ReleaseStep{group, partition, action};
    }
    if (const std::vector pauses(model.pauses().begin(), model.pauses().end());
        !pauses.empty() && chance(75)) {
        const auto &[group, partition] = oneOf(pauses);
        return PauseStep{group, partition, false};
    }
    if (chance(10))
        return ReleaseStep{delivered.group, delivered.partition, action};
    if (chance(45))
        return LimitStep{oneOf(groups()), between(0, 3)};
    return PauseStep{chance(65) ? delivered.group : QString(),
                     chance(65) ? delivered.partition : QString()};
}

} // namespace laneway::test
