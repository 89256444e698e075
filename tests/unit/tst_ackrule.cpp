#include "model/ackrule.h"
#include "support/testmain.h"
#include "unit/table.h"

#include <algorithm>

using namespace laneway;
using namespace laneway::test;

namespace {

using enum AckStatus;
using enum AckEffect;

struct Case {
    Cursor before;
    std::vector<PlacedAck> acks;
    Cursor after;
    std::vector<AckEffect> effects;
    std::optional<std::size_t> signal;
    RetryPolicy policy{.retryLimit = 3};
};

QString shown(const Cursor &cursor)
{
    return QString("next %1, batch end %2, failures %3")
        .arg(cursor.next)
        .arg(cursor.batchEnd.value_or(-1))
        .arg(cursor.failures);
}

} // namespace

class AckRuleTest : public QObject
{
    Q_OBJECT

private slots:
    void readsStatuses()
    {
        for (const char *word : {"completed", "success", "acked", "ok", "Completed"})
            QCOMPARE(parseAckStatus(word), Completed);
        QCOMPARE(parseAckStatus("FAILED"), Failed);
        QCOMPARE(parseAckStatus("retry"), Retry);
        QCOMPARE(parseAckStatus("dlq"), DeadLetter);
        QVERIFY(!parseAckStatus("complete") && !parseAckStatus(""));
    }

    void decides_data()
    {
        QTest::addColumn<Case>("given");
        const auto row = [](const char *behaviour, const Case &given) {
            QTest::newRow(behaviour) << given;
        };
        constexpr std::nullopt_t none = std::nullopt;
        const Cursor leased{5, 10, 1};
        const Cursor spent{5, 10, 3};
        const Cursor idle{5, none, 1};
        const RetryPolicy noDeadLetters{3, false};

        row("part of a batch keeps the lease and the counter",
            {leased, {{7, Completed}}, {8, 10, 1}, {Applied}});
        row("the last message completes the batch", {leased, {{9, Completed}}, {10}, {Applied}});
        row("a repeated completion is a no-op", {leased, {{4, Completed}}, leased, {Noop}});
        row("a signal behind the cursor is too late", {leased,
                                                       {{4, Failed}, {3, Retry}, {2, DeadLetter}},
                                                       leased,
                                                       {TooLate, TooLate, TooLate}});
        row("a late signal holds nothing back",
            {leased, {{4, Failed}, {9, Completed}}, {10}, {TooLate, Applied}});
        row("the lease survives unknown ids",
            {leased, {{none, Completed}, {none, Failed}}, leased, {Unresolvable, Unresolvable}});
        row("a retry is free", {spent, {{5, Retry}}, {5, none, 3}, {Applied}, 0});
        row("the last retry is granted", {{5, 10, 2}, {{5, Failed}}, {5, none, 3}, {Applied}, 0});
        row("failures cost one retry for the set",
            {leased, {{6, Failed}, {5, Failed}}, {5, none, 2}, {Applied, Applied}, 1});
        row("only completions below the signal count",
            {leased,
             {{9, Completed}, {8, Failed}, {6, Completed}},
             {7, none, 2},
             {Applied, Applied, Applied},
             1});
        row("a spent counter dead-letters one message",
            {spent, {{7, Failed}, {8, Failed}}, {8}, {DeadLettered, Applied}, 0});
        row("a lowered limit applies at once",
            {leased, {{5, Failed}}, {6}, {DeadLettered}, 0, {.retryLimit = 0}});
        row("with dead letters off it is dropped",
            {spent, {{5, Failed}}, {6}, {Dropped}, 0, noDeadLetters});
        row("dlq needs neither a spent counter nor dead letters on",
            {leased, {{5, DeadLetter}}, {6}, {DeadLettered}, 0, noDeadLetters});
        row("the lowest signal wins",
            {leased, {{6, DeadLetter}, {5, Retry}}, idle, {Applied, Applied}, 1});
        row("dlq beats failed on one message",
            {leased, {{5, Failed}, {5, DeadLetter}}, {6}, {Applied, DeadLettered}, 1});
        row("failed beats retry on one message",
            {leased, {{5, Retry}, {5, Failed}}, {5, none, 2}, {Applied, Applied}, 1});
        row("retry beats completed on one message",
            {leased, {{5, Completed}, {5, Retry}}, idle, {Applied, Applied}, 1});
        row("without a batch a completion advances", {idle, {{7, Completed}}, {8}, {Applied}});
        row("without a batch a signal does nothing", {idle, {{5, DeadLetter}}, idle, {Applied}});
        row("without a batch a signal still bounds completions",
            {{5}, {{5, Completed}, {6, Failed}, {7, Completed}}, {6}, {Applied, Applied, Applied}});
    }

    void decides()
    {
        QFETCH(Case, given);
        const AckDecision decision = decideAcks(given.before, given.policy, given.acks);
        QCOMPARE(shown(decision.cursor), shown(given.after));
        QCOMPARE(decision.effects, given.effects);
        QCOMPARE(decision.signal, given.signal);
    }

    void ignoresOrderAndNeverPassesAMessageThatIsOwedARetry()
    {
        for (unsigned seed = 1; seed <= 5000; ++seed) {
            Dice dice(seed);
            Cursor before{.next = 3, .failures = int(dice.below(3))};
            if (!dice.oneIn(4))
                before.batchEnd = 8;
            std::vector<PlacedAck> acks(dice.below(7));
            for (PlacedAck &ack : acks)
                ack = {dice.below(8), dice.oneIn(2) ? Completed : AckStatus(dice.below(3))};

            const RetryPolicy policy{.retryLimit = 2};
            const AckDecision decision = decideAcks(before, policy, acks);
            const Cursor &after = decision.cursor;
            QVERIFY2(after.next >= 3 && after.next <= 8 && after.failures <= 2, dice.label());
            const auto buried = std::ranges::count(decision.effects, DeadLettered);
            QVERIFY2(buried <= 1, dice.label());
            for (const PlacedAck &ack : acks) {
                if (ack.status != Completed && *ack.offset >= before.next)
                    QVERIFY2(!after.batchEnd && after.next <= *ack.offset + buried, dice.label());
            }

            std::ranges::reverse(acks);
            QVERIFY2(decideAcks(before, policy, acks).cursor == after, dice.label());
        }
    }
};

LANEWAY_SUITE(AckRuleTest)
#include "tst_ackrule.moc"
