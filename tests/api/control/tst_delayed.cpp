#include "controlfixture.h"

using namespace laneway::test;

class DelayedTest : public ControlFixture
{
    Q_OBJECT

private slots:
    void itJoinsItsPartitionWhenDueAndDoesNotBlockIt()
    {
        const Stopwatch watch;
        const Json headers = object({{"k", "v"}});
        const Json pushed =
            pushWith("p", "late", object({{"delayMs", 1500}, {"headers", headers}}));
        pushWith("p", "later", object({{"delayMs", hourMs}}));
        a.push(queue, "p", "x");
        VERIFY_FIELDS(pushed, {"status", "queued"}, {"transaction_id", "late"});
        QCOMPARE(b.pop(queue, "autoAck=true&batch=1").ids(), "x");

        const Popped popped = await("autoAck=true");
        QVERIFY(watch.elapsed() >= 1500ms);
        QCOMPARE(popped.ids(), "late");
        VERIFY_FIELDS(popped.messages()[0], {"id", pushed["message_id"]}, {"offset", 1},
                      {"headers", headers}, {"data", object({{"id", "late"}})});
        QVERIFY(isQuiet({}));
    }

    void deliverAtSurvivesARestart()
    {
        const QString time = timeIn(2s);
        pushWith("p", "x", object({{"deliverAt", time}}));
        QVERIFY(restartBoth());
        QCOMPARE(await("autoAck=true").ids(), "x");
        QVERIFY(secondsUntil(time) <= 0);
        QVERIFY(isQuiet({}));
    }

    void noDelayAndAPastTimeAreDueAtOnce()
    {
        pushWith("p", "x", object({{"delayMs", 0}}));
        QCOMPARE(await("autoAck=true").ids(), "x");
        pushWith("p", "y", object({{"deliverAt", "2001-01-01T00:00:00Z"}}));
        QCOMPARE(await("autoAck=true").ids(), "y");
    }

    void messagesDueTogetherKeepTheirOrder()
    {
        const QString time = timeIn(700ms);
        std::vector<Json> items;
        for (const Json &item : pushItems(queue, "p", numberedIds("m", 30)).elements())
            items.push_back(item.with("deliverAt", time));
        a.push(items);
        QCOMPARE((await("autoAck=true").ids() + ' ' + b.drain(queue)).trimmed(),
                 numberedIds("m", 30));
    }

    void itIsDeduplicatedWhenPushed()
    {
        const Json later = object({{"delayMs", hourMs}});
        const Json stored = b.push(queue, "p", "stored")[0];
        VERIFY_FIELDS(pushWith("p", "stored", later), {"status", "duplicate"},
                      {"message_id", stored["message_id"]});

        const Json pending = pushWith("p", "pending", later);
        const Json duplicate =
            object({{"status", "duplicate"}, {"message_id", pending["message_id"]}});
        QCOMPARE(pushWith("p", "pending", later).mismatch(duplicate), "");
        QCOMPARE(b.push(queue, "p", "pending")[0].mismatch(duplicate), "");
        QVERIFY(restartBoth());
        QCOMPARE(a.push(queue, "p", "pending")[0].mismatch(duplicate), "");
        VERIFY_FIELDS(b.transact(array({pushOperation(queue, "p", "pending")})),
                      {"reason", "duplicate"});
        QCOMPARE(b.push(queue, "other", "pending").each("status"), "queued");
    }

    void ofConcurrentPushesOfOneIdOneIsQueued()
    {
        constexpr int pushers = 8;
        std::vector<Json> results(pushers);
        inParallel(pushers, [&](int i) {
            const Json item = pushItem(queue, "p", "x").with("delayMs", i < 6 ? Json(200) : Json());
            results[i] = (i % 2 == 0 ? a : b).push(array({item}))[0];
        });
        QCOMPARE(Json(results).each("status").count("queued"), 1);
        pushWith("p", "end", object({{"delayMs", 400}}));
        QString ids = await("autoAck=true").ids();
        if (!ids.endsWith("end"))
            ids += ' ' + await("autoAck=true").ids();
        QCOMPARE(ids, "x end");
    }

    void aTransactionDelaysOnlyIfItCommits()
    {
        const auto delayed = [&](const QString &id) {
            return pushItem(queue, "p", id).with("type", "push").with("delayMs", 600);
        };
        const Json rolledBack = a.transact(array({delayed("lost")}), array({unknownUuid}));
        VERIFY_FIELDS(rolledBack, {"success", false});

        const Stopwatch watch;
        VERIFY_FIELDS(a.transact(array({delayed("x")})), {"success", true});
        VERIFY_FIELDS(b.transact(array({delayed("x")})), {"reason", "duplicate"});
        QCOMPARE(await("autoAck=true").ids(), "x");
        QVERIFY(watch.elapsed() >= 600ms);
    }
};

LANEWAY_SUITE(DelayedTest)
#include "tst_delayed.moc"
