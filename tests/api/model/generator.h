#pragma once

#include "api/model/queuemodel.h"

#include <QRandomGenerator>

namespace laneway::test {

/// Makes random steps for one queue: mostly what a sound client would do next, and some of what a
/// confused or late one would.
class Generator
{
public:
    /// Keeps a reference to `deliveries`, all that the queue has delivered so far.
    Generator(quint32 seed, const std::vector<Delivery> &deliveries)
        : m_random(seed), m_deliveries(deliveries)
    {
    }

    static const QStringList &groups();

    QueueSettings settings();
    /// A step that `model` decides. It takes no short lease.
    Step next(const QueueModel &model);
    /// Steps that start one-second leases, delays and lifetimes, of which none depends on when
    /// those of the others end. Ask `model` whether it decides each when its turn comes.
    std::vector<Step> timedSteps(const QueueModel &model);
    /// A pop of one partition that takes a long lease.
    PopStep visit(const QueueModel::CursorKey &key);
    bool chance(int percent) { return between(1, 100) <= percent; }

private:
    int between(int low, int high) { return m_random.bounded(low, high + 1); }
    template <typename List>
    const auto &oneOf(const List &list)
    {
        return list[between(0, int(list.size()) - 1)];
    }

    Step propose(const QueueModel &model);
    QString partition();
    std::vector<PushItem> pushItems(int count, int repeatPercent);
    PopStep pop(const QString &group);
    const Delivery &delivery(const QueueModel &model);
    AckSet ackSet(const Delivery &delivered);
    AckItem ackItem(const QString &id, int signalPercent);
    AckStep ack(const QueueModel &model);
    TransactionStep transaction(const QueueModel &model);
    SeekStep seek();
    Step control(const QueueModel &model);

    QRandomGenerator m_random;
    const std::vector<Delivery> &m_deliveries;
    std::vector<PushItem> m_pushed;
};

} // namespace laneway::test
