#include "engine/pop/readyset.h"
#include "model/ackrule.h"
#include "model/envelope.h"
#include "model/messagefilter.h"
#include "support/testmain.h"

#include <QTest>

#include <random>

using namespace laneway;
using namespace std::chrono_literals;

class DeliveryRulesTest : public QObject
{
    Q_OBJECT

private slots:
    void backoffGrowsWithinItsJitterUpToItsMaximum()
    {
        std::mt19937 random(1);
        for (int round = 0; round < 2000; ++round) {
            const RetryPolicy policy{.backoffMs = int(random() % 5000) + 1,
                                     .backoffMultiplier = 1 + double(random() % 40) / 10,
                                     .backoffMaxMs = 600'000};
            double nominal = policy.backoffMs;
            for (int failures = 1; failures < 30; ++failures, nominal *= policy.backoffMultiplier) {
                const auto wait =
                    double(policy.backoff(failures, double(random() % 101) / 100).count());
                QVERIFY(wait >= std::min<double>(nominal, policy.backoffMaxMs) - 1);
                QVERIFY(wait <= std::min<double>(nominal * 1.2 + 1, policy.backoffMaxMs));
            }
        }
        const RetryPolicy steep{.backoffMs = 1, .backoffMultiplier = 100, .backoffMaxMs = 5};
        QCOMPARE(steep.backoff(1'000'000, 1), 5ms);
        QCOMPARE(RetryPolicy().backoff(1'000'000, 1), 0ms);
    }

    void aMessageIsExhaustedByItsOwnDeliveries()
    {
        // Offsets 0 and 1 have gone out three times, and offset 2 once.
        const DeliveryCounts deliveries{{{3, 1}, {2, 2}}};
        const Cursor cursor{.next = 0, .batchEnd = 3};
        RetryPolicy policy{.retryLimit = 9, .maxDeliveries = 3};
        const auto nack = [&](std::int64_t offset, AckStatus status) {
            const std::array acks{PlacedAck{offset, status}};
            const AckDecision decision = decideAcks(cursor, policy, acks, deliveries);
            return std::pair(decision.effects.front(), decision.cursor.next);
        };
        const auto is = [](AckEffect effect, std::int64_t next) { return std::pair(effect, next); };

        QVERIFY(nack(2, AckStatus::Retry) == is(AckEffect::Applied, 0));
        QVERIFY(nack(1, AckStatus::Retry) == is(AckEffect::DeadLettered, 2));
        policy.holdsWhenExhausted = true;
        QVERIFY(nack(1, AckStatus::Failed) == is(AckEffect::Held, 1));
        QVERIFY(nack(1, AckStatus::DeadLetter) == is(AckEffect::DeadLettered, 2));
    }

    void filtersHeaders_data()
    {
        QTest::addColumn<QByteArray>("filter");
        QTest::addColumn<QByteArray>("headers");
        QTest::addColumn<bool>("matches");
        const auto row = [](const char *name, QByteArray filter, QByteArray headers, bool matches) {
            QTest::newRow(name) << filter.replace('\'', '"') << headers.replace('\'', '"')
                                << matches;
        };
        row("no condition", "{}", "", true);
        row("no headers", "{'a':''}", "", false);
        row("equal", "{'a':'x'}", "{'b':'y','a':'x'}", true);
        row("equal once decoded", "{'a':{'equals':'\\u00e9'}}", "{'a':'é'}", true);
        row("equals is no prefix", "{'a':'x'}", "{'a':'xy'}", false);
        row("prefix", "{'a':{'prefix':'x'}}", "{'a':'xy'}", true);
        row("an empty prefix needs the header", "{'a':{'prefix':''}}", "{'b':'x'}", false);
        row("one of", "{'a':{'oneOf':['w','x']}}", "{'a':'x'}", true);
        row("all must hold", "{'a':'x','b':'y'}", "{'a':'x','b':'z'}", false);
        row("a header named like a payload", "{'data':{'prefix':'x'}}", "{'data':'xy'}", true);
    }

    void filtersHeaders()
    {
        QFETCH(const QByteArray, filter);
        QFETCH(const QByteArray, headers);
        const Result<HeaderFilter> parsed = HeaderFilter::parse(filter.toStdString());
        QVERIFY(parsed);
        QTEST(parsed->matches(headers.toStdString()), "matches");
    }

    void onlyStarAndQuestionMarkAreWildInAPattern()
    {
        const std::string json = "{\"partition\":\"a*b?%_\\\\*\\\\\"}";
        const Result<JsonDocument> document = JsonDocument::parse(json);
        const Result<MessageFilter> filter = MessageFilter::parse(document->root());
        QCOMPARE(filter->partitionLike.value_or(""), std::string("a%b_\\%\\_*\\\\"));
    }

    void countingARedriveKeepsTheRestOfTheEnvelope()
    {
        QCOMPARE(Envelope::read(withRedriveCounted("")).redrives, 1);
        const std::string twice =
            withRedriveCounted(withRedriveCounted("{\"headers\":{\"a\":\"b\"},\"priority\":4}"));
        const Envelope envelope = Envelope::read(twice);
        QCOMPARE(envelope.redrives, 2);
        QCOMPARE(envelope.priority, 4);
        QCOMPARE(std::string(envelope.headers), std::string("{\"a\":\"b\"}"));
    }

    void higherPrioritiesGoFirstAndStarveNone()
    {
        ReadySet set;
        set.appended(1, 0, 1);
        set.appended(2, 0, 1, 3);
        set.appended(3, 0, 1);
        set.appended(3, 1, 2, 9);
        QCOMPARE(set.take().partitionId, 3);

        int turnsBefore = 1;
        for (; set.take().partitionId == 2; ++turnsBefore)
            set.putBack(2);
        QCOMPARE(turnsBefore, 16);
    }
};

LANEWAY_SUITE(DeliveryRulesTest)
#include "tst_deliveryrules.moc"
