#include "timerfixture.h"

using namespace laneway::test;

class ShovelTest : public TimerFixture
{
    Q_OBJECT

    [[nodiscard]] QString redrives() const
    {
        return database.sql("SELECT string_agg(redrives::text, ' ' ORDER BY message_offset) "
                            "FROM laneway.dead_letters_view WHERE queue = $1",
                            {queue});
    }

    /// Returns once a run that began after the call has ended.
    [[nodiscard]] bool awaitRun() const
    {
        const QString since = database.sql("SELECT now() + interval '0.5 s'");
        return eventually([&] {
            return database.sql("SELECT began_at > $2 AND last_id IS NULL FROM laneway.shovels "
                                "JOIN laneway.queues ON id = queue_id WHERE name = $1",
                                {queue, since})
                   == "t";
        });
    }

private slots:
    void redrivesInOrderToOnlyTheGroupThatFailed()
    {
        a.push(queue, "p", "a b c");
        QCOMPARE(reject(3), "a b c");
        QCOMPARE(reject(1, "h"), "a");
        QCOMPARE(a.drain(queue, termsOf("h")), "b c");
        QCOMPARE(a.drain(queue, termsOf("content")), "a b c");
        awaitMovers();
        QCOMPARE(redrives(), "0 0 0 0");

        configure(object({{"shovelIntervalSeconds", 1}}));
        const Json messages = await(b, 3, termsOf("g"));
        QCOMPARE(messages.each("transactionId"), "a b c");
        QCOMPARE(messages[1]["data"], object({{"id", "b"}}));
        QCOMPARE(awaitIds(b, 1, termsOf("h")), "a");
        QCOMPARE(redrives(), "");
        for (const char *group : {"g", "h", "content"})
            QCOMPARE(a.drain(queue, termsOf(group)), "");
    }

    void givesUpAtTheLimitUntilItIsRaised()
    {
        configure(object({{"shovelIntervalSeconds", 1}, {"shovelMaxRedrives", 2}}));
        a.push(queue, "p", "a");
        QCOMPARE(reject(3), "a a a");
        QVERIFY(awaitRun());
        QCOMPARE(redrives(), "2");

        a.push(queue, "p", "b");
        QCOMPARE(reject(1), "b");
        QCOMPARE(awaitIds(b, 1, termsOf("g")), "b");
        configure(object({{"shovelMaxRedrives", 3}}));
        QCOMPARE(awaitIds(b, 1, termsOf("g")), "a");
    }

    void keepsToItsScheduleAndRateAcrossBrokers()
    {
        const QString ids = numberedIds("m", 42);
        a.push(queue, "p", ids);
        QCOMPARE(reject(42), ids);
        const Stopwatch watch;
        configure(object({{"shovelIntervalSeconds", 1}, {"shovelRatePerSecond", 20}}));
        QCOMPARE(awaitIds(a, 42, termsOf("g")), ids);
        // A second until the run, then twenty pauses of 100 ms between pairs.
        QVERIFY(watch.elapsed() >= 2900ms);
    }

    void goesOnAfterBrokersAreKilled()
    {
        const QString ids = numberedIds("m", 30);
        a.push(queue, "p", ids);
        QCOMPARE(reject(30), ids);
        configure(object({{"shovelIntervalSeconds", 1}, {"shovelRatePerSecond", 20}}));
        QVERIFY(eventually([&] { return redrives().count('0') < 30; }));
        a.kill();
        b.kill();
        QVERIFY(b.restart());
        QCOMPARE(awaitIds(b, 30, termsOf("g")), ids);
        QCOMPARE(redrives(), "");
    }

    void passesOverADamagedLetter()
    {
        a.push(queue, "p", "bad good");
        reject(2);
        database.sql("UPDATE laneway.dead_letters SET body = 'x' WHERE message_offset = 0 "
                     "AND queue_id = (SELECT id FROM laneway.queues WHERE name = $1)",
                     {queue});
        configure(object({{"shovelIntervalSeconds", 1}, {"shovelRatePerSecond", 10}}));
        QCOMPARE(awaitIds(b, 1, termsOf("g")), "good");
        QCOMPARE(redrives(), "3");
    }
};

LANEWAY_SUITE(ShovelTest)
#include "tst_shovel.moc"
