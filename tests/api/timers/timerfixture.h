#pragma once

#include "support/cellfixture.h"

namespace laneway::test {

/// What the suites of timers, the inbox and the shovel share.
class TimerFixture : public CellFixture
{
protected:
    static constexpr int farOffMs = 3'600'000;

    static Json base64(const QByteArray &bytes) { return bytes.toBase64().constData(); }

    /// A schedule whose transaction id is its key, and whose payload is {"id": key}.
    [[nodiscard]] Json timer(const QString &key, const Json &delayMs,
                             const QString &partition = "p") const
    {
        return object({{"op", "schedule"},
                       {"queue", queue},
                       {"timerKey", key},
                       {"txn", key},
                       {"partition", partition},
                       {"delayMs", delayMs},
                       {"payload", base64(object({{"id", key}}).dump())}});
    }

    [[nodiscard]] Json cancelOf(const QString &key) const
    {
        return object({{"op", "cancel"}, {"queue", queue}, {"timerKey", key}});
    }

    [[nodiscard]] QString pathOf(const QString &key) const { return "timers/" + queue + "/" + key; }

    /// Posts ops to a broker, and gives their results.
    static Json apply(const ApiClient &broker, const Json &ops, Caller caller = Caller::current())
    {
        return broker.postJson("timers", object({{"operations", ops}}), caller)["results"];
    }

    /// Pops with autoAck until `count` messages have come, or a long wait brings none.
    [[nodiscard]] Json await(const ApiClient &broker, int count, const QString &query = {}) const
    {
        std::vector<Json> messages;
        while (int(messages.size()) < count) {
            const Popped popped = broker.pop(
                queue, "wait=true&timeout=15000&autoAck=true&batch=5000&partitions=500&" + query);
            if (popped.isEmpty())
                break;
            for (const Json &message : popped.messages().elements())
                messages.push_back(message);
        }
        return messages;
    }

    [[nodiscard]] QString awaitIds(const ApiClient &broker, int count,
                                   const QString &query = {}) const
    {
        return await(broker, count, query).each("transactionId");
    }

    static QString termsOf(const QString &group)
    {
        return "subscriptionMode=all&consumerGroup=" + group;
    }

    /// Dead-letters a group's next messages one by one, and gives their ids.
    QString reject(int count, const QString &group = "g") const
    {
        QStringList ids;
        for (int i = 0; i < count; ++i) {
            const Popped popped = a.pop(queue, "batch=1&wait=true&timeout=15000&" + termsOf(group));
            if (popped.isEmpty())
                break;
            ids << popped.ids();
            a.ack(popped.ackItem(ids.last(), "dlq"));
        }
        return ids.join(' ');
    }

    void configure(const Json &options) const
    {
        b.postJson("configure",
                   object({{"queue", queue}, {"mode", "merge"}, {"options", options}}));
    }

    /// How many rows of laneway.timers or laneway.inbox are for this test's queue.
    [[nodiscard]] int rowsIn(const QString &table) const
    {
        return database.sql("SELECT count(*) FROM laneway." + table + " WHERE queue = $1", {queue})
            .toInt();
    }

    void setFiring(bool isOn) const
    {
        database.sql("UPDATE laneway.cell SET timers_fire_enabled = $1", {isOn ? "t" : "f"});
    }

    /// Returns once a broker has looked for work and moved it, since the call began.
    void awaitMovers() const
    {
        const QString probe = uniqueName("probe");
        database.sql("SELECT laneway.push($1, 'p', '1')", {probe});
        if (a.pop(probe, "wait=true&timeout=15000").isEmpty())
            fail("No broker moves the inbox");
    }
};

} // namespace laneway::test
