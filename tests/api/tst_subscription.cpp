#include "support/cellfixture.h"

using namespace laneway::test;

namespace {

QString createdAt(const ApiClient &broker, const QString &queue, const QString &id)
{
    const Popped all = broker.pop(queue, "partitions=0&subscriptionMode=all&consumerGroup="
                                             + uniqueName("reader"));
    return all.messages().find("transactionId", id)["createdAt"].text();
}

} // namespace

class SubscriptionTest : public CellFixture
{
    Q_OBJECT

private slots:
    void theFirstPopChoosesTheStart_data()
    {
        QTest::addColumn<QString>("path");
        QTest::addColumn<QString>("query");
        QTest::addColumn<bool>("seesBacklog");
        const std::initializer_list<std::pair<const char *, bool>> starts = {
            {"", false},
            {"subscriptionMode=new", false},
            {"subscriptionMode=new-only", false},
            {"subscriptionMode=new_only", false},
            {"subscriptionMode=+NewOnly%20", false},
            {"subscriptionMode=all", true},
            {"subscriptionMode=from_beginning", true},
            {"subscriptionMode=all&subscriptionFrom=now", false},
            {"subscriptionMode=new&subscriptionFrom=2001-02-03T04:05:06Z", true},
            {"subscriptionFrom=2001-02-03T04:05:06.789%2B02:00", true}};
        for (const auto &[query, seesBacklog] : starts) {
            QTest::addRow("queue route: %s", query) << "pop/queue/%1?" << query << seesBacklog;
            QTest::addRow("partition route: %s", query)
                << "pop/queue/%1/partition/p?" << query << seesBacklog;
            QTest::addRow("discovery: %s", query) << "pop?namespace=%1&" << query << seesBacklog;
        }
    }

    void theFirstPopChoosesTheStart()
    {
        QFETCH(QString, path);
        QFETCH(QString, query);
        QFETCH(bool, seesBacklog);
        const QString pop = path.arg(queue) + "consumerGroup=g&autoAck=true&" + query;
        a.push(queue, "p", "old");
        QCOMPARE(toPopped(b.get(pop)).ids(), seesBacklog ? "old" : "");
        b.push(queue, "p", "new");
        QCOMPARE(toPopped(a.get(pop)).ids(), "new");
    }

    void queueModeAlwaysStartsAtTheOldest()
    {
        a.push(queue, "p", "x");
        a.push(queue, "r", "y");
        QCOMPARE(a.popPartition(queue, "p", "subscriptionMode=new").ids(), "x");
        QCOMPARE(a.pop(queue, "subscriptionFrom=now").ids(), "y");
    }

    void laterParametersMoveNothing()
    {
        a.push(queue, "p", "x y");
        QCOMPARE(a.pop(queue, "consumerGroup=late").ids(), "");
        QCOMPARE(b.drain(queue, "consumerGroup=late&subscriptionMode=all"), "");
        QCOMPARE(b.popPartition(queue, "p", "consumerGroup=late&subscriptionMode=all").ids(), "");

        QCOMPARE(
            a.pop(queue, "consumerGroup=early&subscriptionMode=all&batch=1&autoAck=true").ids(),
            "x");
        QCOMPARE(b.drain(queue, "consumerGroup=early&subscriptionFrom=now"), "y");
    }

    void theSubscriptionCoversPartitionsNotYetPopped()
    {
        a.push(queue, "p", "x");
        a.push(queue, "r", "x");
        QCOMPARE(a.pop(queue, "consumerGroup=g&subscriptionMode=all").ids(), "x");
        QCOMPARE(b.pop(queue, "consumerGroup=g&subscriptionMode=new").ids(), "x");
    }

    void aTimeStartsAtTheFirstMessageAtOrAfterIt()
    {
        for (const char *id : {"x", "y", "z"})
            a.push(queue, "p", id);
        QCOMPARE(b.drain(queue, "consumerGroup=g&subscriptionFrom=" + createdAt(a, queue, "y")),
                 "y z");
    }

    void aTimeAfterEveryMessageStartsAtTheEnd()
    {
        a.push(queue, "p", "old");
        QCOMPARE(a.drain(queue, "consumerGroup=g&subscriptionFrom=2999-01-01T00:00:00Z"), "");
        a.push(queue, "p", "new");
        QCOMPARE(b.drain(queue, "consumerGroup=g"), "new");
    }

    void aLaterPartitionIsReadFromItsStart()
    {
        QCOMPARE(a.pop(queue, "consumerGroup=g").ids(), "");
        b.push(queue, "p", "x y");
        b.push(queue, "r", "z");
        QCOMPARE(b.popPartition(queue, "p", "consumerGroup=g").ids(), "x y");
        QCOMPARE(a.pop(queue, "consumerGroup=g").ids(), "z");
    }

    void thePartitionRouteStoresNoSubscription()
    {
        a.push(queue, "p", "x");
        a.push(queue, "r", "y");
        QCOMPARE(a.popPartition(queue, "p", "consumerGroup=g").ids(), "");
        QCOMPARE(b.drain(queue, "consumerGroup=g&subscriptionMode=all"), "y");
    }

    void thePushThatCreatesAPartitionIsNotMissed()
    {
        QCOMPARE(a.popPartition(queue, "p", "consumerGroup=g").ids(), "");
        a.push(queue, "p", "x");
        QCOMPARE(b.popPartition(queue, "p", "consumerGroup=g").ids(), "x");
    }

    void thePushThatCreatesAQueueIsNotMissed()
    {
        QCOMPARE(a.discover("consumerGroup=g&namespace=" + queue).ids(), "");
        a.push(queue + ".t", "p", "x");
        QCOMPARE(b.discover("consumerGroup=g&namespace=" + queue).ids(), "x");
    }

    void aBadTimeIsRefusedAndSubscribesNothing()
    {
        a.push(queue, "p", "x");
        for (const QString &path :
             {"pop/queue/" + queue + '?', "pop/queue/" + queue + "/partition/p?",
              "pop?namespace=" + queue + '&'}) {
            for (const char *time : {"yesterday", "2027-13-45T00:00:00Z"})
                VERIFY_ERROR(a.get(path + "consumerGroup=g&subscriptionFrom=" + time), 400,
                             "subscriptionFrom");
        }
        QCOMPARE(a.drain(queue, "consumerGroup=g&subscriptionMode=all"), "x");
    }

    void theDefaultModeIsASetting()
    {
        Environment settings = environment();
        settings["DEFAULT_SUBSCRIPTION_MODE"] = "all";
        BrokerProcess broker;
        QVERIFY(broker.start(settings));
        a.push(queue, "p", "x");
        QCOMPARE(broker.pop(queue, "consumerGroup=g").ids(), "x");
        QCOMPARE(broker.pop(queue, "consumerGroup=h&subscriptionMode=new").ids(), "");
    }
};

LANEWAY_SUITE(SubscriptionTest)
#include "tst_subscription.moc"
