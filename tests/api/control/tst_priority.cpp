#include "controlfixture.h"

using namespace laneway::test;

class PriorityTest : public ControlFixture
{
    Q_OBJECT

    void pushAt(int priority, const QString &partition, const QString &id) const
    {
        pushWith(partition, id, object({{"priority", priority}}));
    }

    /// The ids that `count` pops of one message each give on `b`.
    [[nodiscard]] QString turns(int count, const QString &path) const
    {
        QStringList ids;
        for (int i = 0; i < count; ++i)
            ids << toPopped(b.get(path + "&batch=1&autoAck=true")).ids();
        return ids.join(' ');
    }

private slots:
    void theHighestGoesFirstFromItsHead_data()
    {
        QTest::addColumn<QString>("history");
        QTest::newRow("for a new group") << "none";
        QTest::newRow("for a group that was already reading") << "subscribed";
        QTest::newRow("after a restart") << "restarted";
    }

    void theHighestGoesFirstFromItsHead()
    {
        QFETCH(QString, history);
        if (history != "none")
            QVERIFY(isQuiet(as("g")));
        a.push(queue, "plain", "plain");
        pushAt(4, "middle", "middle");
        a.push(queue, "urgent", "head");
        pushAt(9, "urgent", "urgent");
        if (history == "restarted")
            QVERIFY(restartBoth());
        // Every broker is to know within a second.
        Stopwatch().waitUntil(history == "subscribed" ? 1s : 0s);
        QCOMPARE(turns(4, popPath(as("g"))), "head urgent middle plain");
    }

    void aFinishedMessageGivesNoMorePriority()
    {
        pushAt(9, "p", "urgent");
        a.push(queue, "p", "plain");
        pushAt(1, "other", "low");
        QCOMPARE(turns(3, popPath(as("g"))), "urgent low plain");
    }

    void aNewGroupFindsTheHighestAmongManyPartitions()
    {
        std::vector<Json> items;
        for (const QString &name : numberedIds("p", 12'000).split(' '))
            items.push_back(pushItem(queue, name, "plain"));
        a.push(items);
        pushAt(9, "z", "urgent");
        // Pops need not wait for a broker to read the whole backlog, so a few may come first.
        QVERIFY(turns(300, popPath(as("g"))).contains("urgent"));
    }

    void aLowerPartitionGetsATurnAfterSixteen()
    {
        a.push(queue, "plain", "low");
        std::vector<Json> items;
        for (const Json &item : pushItems(queue, "urgent", numberedIds("m", 30)).elements())
            items.push_back(item.with("priority", 9));
        a.push(items);
        QCOMPARE(turns(18, popPath(as("g"))), numberedIds("m", 16) + " low m16");
    }

    void discoveryPrefersTheHigherQueueButStarvesNone()
    {
        for (const auto &[name, priority] : {std::pair{"a", 0}, {"b", 5}}) {
            a.postJson("configure", object({{"queue", queue + name},
                                            {"namespace", queue},
                                            {"options", object({{"priority", priority}})}}));
        }
        a.push(queue + "a", "p", "low");
        a.push(queue + "b", "p", numberedIds("m", 30));
        QCOMPARE(turns(18, "pop?namespace=" + queue), numberedIds("m", 16) + " low m16");
    }
};

LANEWAY_SUITE(PriorityTest)
#include "tst_priority.moc"
