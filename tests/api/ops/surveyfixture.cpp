#include "surveyfixture.h"

namespace laneway::test {

QString SurveyFixture::about(const QString &route, const QString &more) const
{
    return "ops/" + route + "?queue=" + encoded(queue) + (more.isEmpty() ? more : '&' + more);
}

Json SurveyFixture::settled(const std::function<Json()> &read, const Json &pattern, Caller caller)
{
    Json value;
    const bool matches = eventually([&] {
        value = read();
        return value.mismatch(pattern).isEmpty();
    });
    if (!matches)
        fail(value.mismatch(pattern) + " in " + QString::fromUtf8(value.dump()), caller);
    return value;
}

Json SurveyFixture::settled(const QString &path, const Json &pattern, Caller caller) const
{
    return settled([&] { return b.getJson(path, caller); }, pattern, caller);
}

void SurveyFixture::subscribe(const QString &group) const
{
    database.sql("SELECT laneway.subscribe(id, $2, 'all', NULL, NULL, NULL, NULL, 0) "
                 "FROM laneway.queues WHERE name = $1",
                 {queue, group});
}

void SurveyFixture::reject(const QString &group, const QString &partition, const QString &status,
                           const QString &error) const
{
    const Popped popped = a.popPartition(queue, partition, as(group, "batch=1"));
    a.ack(popped.ackItem(popped.ids(), status).with("error", error));
}

void SurveyFixture::crash(const QString &group, const QString &partition, int times) const
{
    for (int i = 0; i < times; ++i) {
        const Popped popped = a.popPartition(queue, partition, as(group));
        database.sql("UPDATE laneway.cursors SET lease_expires_at = now() WHERE lease_id = $1",
                     {popped.leaseId()});
    }
}

void SurveyFixture::age(int seconds) const
{
    database.sql(R"(
        WITH aged AS (
            UPDATE laneway.partitions
            SET oldest_at = oldest_at - $2::interval, newest_at = newest_at - $2::interval
            WHERE queue_id = (SELECT id FROM laneway.queues WHERE name = $1) RETURNING id)
        UPDATE laneway.segments SET created_at = created_at - $2::interval
        WHERE partition_id IN (TABLE aged))",
                 {queue, QString::number(seconds) + " s"});
}

} // namespace laneway::test
