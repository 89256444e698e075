#include "timerfixture.h"

using namespace laneway::test;

class AgingTest : public TimerFixture
{
    Q_OBJECT

    /// The id of a new trace on a new message of the queue.
    QString trace(const QString &onQueue) const
    {
        a.push(onQueue, "p", uniqueName("m"));
        const Popped popped = a.pop(onQueue, "autoAck=true");
        return a
            .post("traces", object({{"transactionId", popped.ids()},
                                    {"partitionId", popped.partitionId()},
                                    {"traceNames", array({onQueue})},
                                    {"data", 1}}))
            .json()["traceId"]
            .text();
    }

    /// Runs a chore to its end, in the smallest steps that make progress.
    void runChore(const QString &name) const
    {
        database.sql("DO $$ DECLARE place text; BEGIN LOOP place := laneway." + name
                     + "(place, 2); EXIT WHEN place IS NULL; END LOOP; END $$");
    }

private slots:
    void deadLettersAgeOnlyIfTheQueueAsks()
    {
        a.push(queue, "p", "a b c d e young");
        reject(6);
        database.sql("UPDATE laneway.dead_letters SET failed_at = now() - interval '2 h' "
                     "WHERE message_offset < 5");
        runChore("expire_dead_letters");
        QCOMPARE(a.deadLetters(queue).size(), 6);
        configure(object({{"deadLetterRetentionSeconds", 3600}}));
        runChore("expire_dead_letters");
        QCOMPARE(a.deadLetters(queue).each("transactionId"), "young");
    }

    void tracesAgeIfTheirQueueAsksOrIsGone()
    {
        const QString kept = uniqueName();
        const QString deleted = uniqueName();
        const QString old = trace(kept);
        for (const QString &each : {queue, queue, queue, deleted})
            trace(each);
        database.sql("UPDATE laneway.traces SET created_at = now() - interval '2 days'");
        const QString young = trace(queue);
        configure(object({{"traceRetentionSeconds", 3600}}));
        VERIFY_STATUS(a.remove("resources/queues/" + deleted), 200);

        runChore("expire_traces");
        QCOMPARE(database.sql("SELECT public_id FROM laneway.traces ORDER BY id"),
                 old + "\n" + young);
        QCOMPARE(database.sql("SELECT name FROM laneway.trace_names ORDER BY trace_id"),
                 kept + "\n" + queue);
    }
};

LANEWAY_SUITE(AgingTest)
#include "tst_aging.moc"
