#include "faults/databaserelay.h"
#include "faults/pushload.h"
#include "support/cellfixture.h"

using namespace laneway::test;

namespace {

using Cut = DatabaseRelay::Cut;

} // namespace

class ConnectionsTest : public CellFixture
{
    Q_OBJECT

private slots:
    void terminatedBackendsNeitherLoseNorDouble()
    {
        a.configure(queue, object({{"dedupWindowSeconds", 0}}));
        PushLoad load(queue, {&a, &b});
        for (int i = 0; i < 8; ++i) {
            QVERIFY(load.makesProgress());
            const QString ended =
                database.sql("SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity "
                             "WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()");
            QVERIFY(ended.toInt() > 0);
        }
        QVERIFY(load.makesProgress());
        load.stop();
        QCOMPARE(load.brokenPromise(b), "");
    }

    void aCutCommitIsReportedTruly_data()
    {
        QTest::addColumn<Cut>("cut");
        QTest::addColumn<bool>("inTransaction");
        for (const bool inTransaction : {false, true}) {
            const char *call = inTransaction ? "transaction" : "push";
            QTest::addRow("%s, request lost", call) << Cut::LoseRequest << inTransaction;
            QTest::addRow("%s, reply lost", call) << Cut::LoseReply << inTransaction;
            QTest::addRow("%s, request delayed", call) << Cut::DelayRequest << inTransaction;
        }
    }

    void aCutCommitIsReportedTruly()
    {
        QFETCH(Cut, cut);
        QFETCH(bool, inTransaction);
        DatabaseRelay relay(database);
        BrokerProcess broker;
        QVERIFY(broker.start({{"DATABASE_URL", relay.connectionString()}}));
        broker.configure(queue, object({{"dedupWindowSeconds", 0}}));
        broker.push(queue, "p", "before");

        // So small a segment is not compressed, and its id can be seen on the wire.
        relay.arm(cut, "marked");
        const Response response =
            inTransaction
                ? broker.post(
                    "transaction",
                    object({{"operations", array({pushOperation(queue, "p", "marked")})}}))
                : broker.post("push", object({{"items", pushItems(queue, "p", "marked")}}));
        QVERIFY(eventually([&] { return relay.cutsMade() == 1; }));

        const Json reply = response.json();
        const bool accepted =
            inTransaction ? reply["success"] == true : reply[0]["status"] == "queued";
        QVERIFY2(accepted || (cut != Cut::LoseReply && response.status == 503),
                 qPrintable(response.summary()));
        broker.push(queue, "p", "after");
        const Popped stored = a.pop(queue);
        QCOMPARE(stored.ids(), accepted ? "before marked after" : "before after");
        if (accepted)
            QCOMPARE(stored.messages()[1]["id"],
                     inTransaction ? reply["results"][0]["messageId"] : reply[0]["message_id"]);
    }

    void lostRepliesUnderLoadNeitherLoseNorDouble()
    {
        DatabaseRelay relay(database);
        BrokerProcess broker;
        QVERIFY(broker.start({{"DATABASE_URL", relay.connectionString()}}));
        broker.configure(queue, object({{"dedupWindowSeconds", 0}}));
        PushLoad load(queue, {&broker});
        for (int cuts = 1; cuts <= 8; ++cuts) {
            QVERIFY(load.makesProgress());
            relay.arm(Cut::LoseReply, "{\"id\":\"m");
            QVERIFY(eventually([&] { return relay.cutsMade() == cuts; }));
        }
        QVERIFY(load.makesProgress());
        load.stop();
        QCOMPARE(load.brokenPromise(a), "");
    }
};

LANEWAY_SUITE(ConnectionsTest)
#include "tst_connections.moc"
