#include "adminfixture.h"

namespace laneway::test {

QString AdminFixture::fromStart(const QString &group, int batch)
{
    return "subscriptionMode=all&batch=" + QString::number(batch)
           + "&consumerGroup=" + encoded(group);
}

QString AdminFixture::address(const QString &partitionId, const QString &transactionId)
{
    return "messages/" + partitionId + "/" + encoded(transactionId);
}

void AdminFixture::consume(const QString &group, const QString &partition, int count) const
{
    const Popped popped = a.popPartition(queue, partition, fromStart(group, count));
    QCOMPARE(popped.messages().size(), count);
    a.ackAll(popped);
}

QString AdminFixture::deadLetter(const QString &group, const QString &error) const
{
    const Popped popped = a.pop(queue, fromStart(group, 1));
    if (a.ack(popped.ackItem(popped.ids(), "dlq").with("error", error))["success"] != true)
        fail("the message was not dead-lettered");
    return address(popped.partitionId(), popped.ids());
}

void AdminFixture::age(int seconds) const
{
    database.sql(R"(
        WITH aged AS (
            UPDATE laneway.partitions
            SET created_at = created_at - $2::interval, oldest_at = oldest_at - $2::interval,
                newest_at = newest_at - $2::interval
            WHERE queue_id = (SELECT id FROM laneway.queues WHERE name = $1) RETURNING id)
        UPDATE laneway.segments SET created_at = created_at - $2::interval
        WHERE partition_id IN (TABLE aged))",
                 {queue, QString::number(seconds) + " s"});
}

Json AdminFixture::browse(const QString &query) const
{
    return b.getJson("messages?queue=" + encoded(queue) + "&" + query);
}

Json AdminFixture::groupEntry(const QString &group) const
{
    for (const Json &entry : b.getJson("consumer-groups").elements()) {
        if (entry["name"] == group && entry["queueName"] == queue)
            return entry;
    }
    return {};
}

} // namespace laneway::test
