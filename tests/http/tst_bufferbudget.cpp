#include "http/bufferbudget.h"
#include "support/testmain.h"

#include <QTest>

using namespace laneway;

namespace {

constexpr std::size_t mebibyte = 1 << 20;

struct Client {
    explicit Client(BufferBudget &budget) : share(budget, [this] { ++wakes; }) {}

    int wakes = 0;
    BufferBudget::Share share;
};

} // namespace

class BufferBudgetTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void largeRequestsKeepTheirOrderAndMayWithdraw()
    {
        BufferBudget budget(64 * mebibyte);
        Client holder(budget), first(budget), second(budget);
        QVERIFY(holder.share.request(40 * mebibyte));
        QVERIFY(!first.share.request(40 * mebibyte));
        QVERIFY(!second.share.request(2 * mebibyte));
        first.share.release();
        QCOMPARE(first.wakes, 0);
        QCOMPARE(second.wakes, 1);
    }

    void largeRequestsLeaveAnEighthToMediumOnes()
    {
        BufferBudget budget(64 * mebibyte);
        std::deque<Client> clients;
        const auto ask = [&](std::size_t bytes) {
            return clients.emplace_back(budget).share.request(bytes);
        };
        QVERIFY(ask(56 * mebibyte));
        QVERIFY(!ask(2 * mebibyte));
        for (int i = 0; i < 8; ++i)
            QVERIFY(ask(mebibyte));
        QVERIFY(!ask(mebibyte));
        QVERIFY(ask(BufferBudget::smallBytes));
    }

    void aBodyLargerThanTheCapacityGoesAlone()
    {
        BufferBudget budget(mebibyte);
        Client first(budget), second(budget);
        QVERIFY(first.share.request(9 * mebibyte));
        QVERIFY(!second.share.request(9 * mebibyte));
        first.share.shrink(mebibyte / 2);
        QCOMPARE(second.wakes, 0);
        first.share.release();
        QCOMPARE(second.wakes, 1);
    }

    void shrinkingMakesRoom()
    {
        BufferBudget budget(64 * mebibyte);
        Client first(budget), second(budget);
        QVERIFY(first.share.request(40 * mebibyte));
        QVERIFY(!second.share.request(40 * mebibyte));
        first.share.shrink(mebibyte);
        QCOMPARE(second.wakes, 1);
    }

    void unsentRepliesPastTheCapacityStopEveryRequest()
    {
        BufferBudget budget(mebibyte);
        Client reader(budget), bodiless(budget);
        reader.share.holdReply(2 * mebibyte);
        QVERIFY(!bodiless.share.request(0));
        reader.share.release();
        QCOMPARE(bodiless.wakes, 1);
    }
};

LANEWAY_SUITE(BufferBudgetTest)
#include "tst_bufferbudget.moc"
