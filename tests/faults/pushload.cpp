#include "faults/pushload.h"

#include <QSet>

namespace laneway::test {

PushLoad::PushLoad(QString queue, std::vector<const ApiClient *> brokers)
    : m_queue(std::move(queue)), m_brokers(std::move(brokers))
{
    for (Producer &producer : m_producers) {
        producer.partition = uniqueName("p");
        producer.thread = std::jthread(
            [this, &producer](const std::stop_token &stopped) { produce(producer, stopped); });
    }
}

bool PushLoad::makesProgress() const
{
    std::vector<int> goals;
    for (const Producer &producer : m_producers)
        goals.push_back(producer.successes + 10);
    return eventually([&] {
        return std::ranges::equal(m_producers, goals, [](const Producer &producer, int goal) {
            return producer.successes >= goal;
        });
    });
}

void PushLoad::stop()
{
    for (Producer &producer : m_producers)
        producer.thread.request_stop();
    for (Producer &producer : m_producers)
        producer.thread.join();
}

QString PushLoad::brokenPromise(const ApiClient &broker) const
{
    for (const Producer &producer : m_producers) {
        const QSet<QString> promised(producer.queued.begin(), producer.queued.end());
        QSet<QString> seen;
        QStringList kept;
        const auto next = [&] {
            return broker.popPartition(m_queue, producer.partition, "autoAck=true&batch=10000");
        };
        for (Popped popped = next(); !popped.isEmpty(); popped = next()) {
            for (const QString &id : popped.ids().split(' ')) {
                if (seen.contains(id))
                    return id + " is stored twice in " + producer.partition;
                seen << id;
                if (promised.contains(id))
                    kept << id;
            }
        }
        for (qsizetype i = 0; i < producer.queued.size(); ++i) {
            const QString &id = producer.queued[i];
            if (kept.value(i) != id)
                return id + (seen.contains(id) ? " is out of order in " : " is missing from ")
                       + producer.partition;
        }
    }
    return {};
}

Json PushLoad::queuedItems() const
{
    std::vector<Json> items;
    for (const Producer &producer : m_producers) {
        for (const QString &id : producer.queued)
            items.push_back(pushItem(m_queue, producer.partition, id));
    }
    return items;
}

void PushLoad::produce(Producer &producer, const std::stop_token &stopped) const
{
    const Stopwatch watch;
    for (int turn = 0; !stopped.stop_requested() && watch.elapsed() < 2min; ++turn) {
        const QString ids = numberedIds(QString("m%1-").arg(turn), 1 + turn % 3);
        const Response response = m_brokers[turn % m_brokers.size()]->post(
            "push", object({{"items", pushItems(m_queue, producer.partition, ids)}}));

        const qsizetype before = producer.queued.size();
        for (const Json &result : response.json().elements()) {
            if (result["status"] == "queued")
                producer.queued << result["transaction_id"].text();
        }
        if (producer.queued.size() > before)
            ++producer.successes;
        else
            std::this_thread::sleep_for(10ms);
    }
}

} // namespace laneway::test
