#include "engine/push/idfilter.h"
#include "support/testmain.h"
#include "unit/table.h"

#include <algorithm>

using namespace laneway;
using namespace laneway::test;

namespace {

Instant at(std::int64_t second)
{
    return Instant(std::chrono::seconds(second));
}

/// Each offset has its own id.
std::vector<IdHash> idsOf(std::int64_t first, std::int64_t end)
{
    std::vector<IdHash> hashes;
    for (std::int64_t offset = first; offset < end; ++offset)
        hashes.push_back(IdHash::of(std::to_string(offset)));
    return hashes;
}

void add(IdFilter &filter, std::int64_t first, std::int64_t end, std::int64_t second = 0)
{
    filter.add(idsOf(first, end), first, end, at(second));
}

/// Whether the filter would send a search for the offset's id to a range that holds it.
bool leadsTo(const IdFilter &filter, std::int64_t offset)
{
    const std::vector<IdHash> id = idsOf(offset, offset + 1);
    return std::ranges::any_of(filter.suspects(id), [&](const IdFilter::Suspects &range) {
        return range.first <= offset && offset < range.end && range.hashes == id;
    });
}

} // namespace

class IdFilterTest : public QObject
{
    Q_OBJECT

private slots:
    void trustsNothingBeyondAGapUntilItIsFilled()
    {
        IdFilter filter;
        add(filter, 0, 10);
        add(filter, 20, 30);
        add(filter, 30, 40);
        QCOMPARE(filter.trustedEnd(), 10);
        QCOMPARE(filter.gapEnd(), 20);
        add(filter, 10, 19);
        QCOMPARE(filter.trustedEnd(), 19);
        add(filter, 19, 20);
        QCOMPARE(filter.trustedEnd(), 40);
        QVERIFY(filter.gapEnd() <= filter.trustedEnd());
    }

    void doesNotJumpASecondGap()
    {
        IdFilter filter;
        add(filter, 10, 20);
        add(filter, 30, 40);
        add(filter, 0, 10);
        QVERIFY(filter.trustedEnd() <= 20);
        QCOMPARE(filter.gapEnd(), 30);
    }

    void closesAGapWhoseIdsHaveLapsed()
    {
        IdFilter filter;
        add(filter, 20, 30);
        filter.add({}, 0, 5, at(0));
        QCOMPARE(filter.trustedEnd(), 5);
        filter.trustUpTo(20);
        filter.trustUpTo(3);
        QCOMPARE(filter.trustedEnd(), 30);
    }

    void forgetsOldIdsAndFreesTheirMemory()
    {
        IdFilter filter;
        add(filter, 0, 1600, 1);
        add(filter, 1600, 1700, 5);
        const std::size_t before = filter.memoryBytes();
        filter.expire(at(5));
        QVERIFY(!leadsTo(filter, 0) && leadsTo(filter, 1600));
        QVERIFY(filter.memoryBytes() < before);
        filter.expire(at(6));
        QVERIFY(filter.suspects(idsOf(0, 1700)).empty());
        QCOMPARE(filter.trustedEnd(), 1700);
    }

    void neverMissesALiveIdBelowTrustedEnd()
    {
        for (unsigned seed = 1; seed <= 60; ++seed) {
            Dice dice(seed);
            IdFilter filter;
            std::vector<std::int64_t> writtenAt;
            std::int64_t windowStart = 0;
            for (std::int64_t second = 0; second < 60; ++second) {
                const std::int64_t first = std::ssize(writtenAt);
                writtenAt.insert(writtenAt.end(), 1 + dice.below(12), second);
                const std::int64_t head = std::ssize(writtenAt);
                // The others are another broker's pushes.
                if (!dice.oneIn(4))
                    add(filter, first, head, second);
                if (dice.oneIn(2)) {
                    const auto from =
                        dice.oneIn(3) ? std::int64_t(dice.below(head)) : filter.trustedEnd();
                    add(filter, from, std::min<std::int64_t>(from + dice.below(40), head), second);
                }
                if (dice.oneIn(10)) {
                    windowStart = second - 15;
                    filter.expire(at(windowStart));
                    filter.trustUpTo(std::ranges::lower_bound(writtenAt, windowStart)
                                     - writtenAt.begin());
                }

                QVERIFY2(filter.trustedEnd() <= head, dice.label());
                for (std::int64_t offset = 0; offset < filter.trustedEnd(); ++offset)
                    QVERIFY2(writtenAt[offset] < windowStart || leadsTo(filter, offset),
                             dice.label());
            }
            QVERIFY2(filter.trustedEnd() > 0, dice.label());
        }
    }

    void suspectsFewInnocentIdsWhenFull()
    {
        constexpr std::int64_t held = 32768;
        IdFilter filter;
        add(filter, 0, held);
        std::size_t suspected = 0;
        for (const IdFilter::Suspects &range : filter.suspects(idsOf(held, held + 1000000)))
            suspected += range.hashes.size();
        // One in 35,000 would be 29.
        QVERIFY2(suspected <= 50, std::to_string(suspected).c_str());
    }

    void missesNoIdWhileItsFiltersFillUp()
    {
        for (unsigned seed = 1; seed <= 20; ++seed) {
            Dice dice(seed);
            IdFilter filter;
            const std::int64_t from = std::int64_t(seed) * 1000000;
            std::int64_t end = from;
            while (end < from + 3000 * std::int64_t(seed)) {
                const std::int64_t first = std::exchange(end, end + 1 + dice.below(seed * seed));
                add(filter, first, end);
            }
            for (std::int64_t offset = from; offset < end; ++offset)
                QVERIFY2(leadsTo(filter, offset), dice.label());
        }
    }

    void keepsIdsThatAllWantTheSameBuckets()
    {
        std::vector<IdHash> hashes = idsOf(0, 500);
        for (IdHash &hash : hashes)
            hash.first = 0;
        IdFilter filter;
        for (std::int64_t offset = 0; offset < std::ssize(hashes); ++offset)
            filter.add(std::span(hashes).subspan(offset, 1), offset, offset + 1, at(0));
        for (const IdHash &hash : hashes)
            QVERIFY(!filter.suspects(std::span(&hash, 1)).empty());
    }

    void takesAboutTwoAndAHalfBytesAnId()
    {
        constexpr std::int64_t held = 500000;
        IdFilter filter;
        for (std::int64_t first = 0; first < held; first += 100)
            add(filter, first, first + 100);
        QCOMPARE_LT(double(filter.memoryBytes()) / held, 2.55);
    }

    void boundsTheRangeThatASuspectCosts()
    {
        IdFilter filter;
        for (std::int64_t first = 0; first < 200000; first += 100)
            add(filter, first, first + 100);
        add(filter, 5000000, 5000001);
        const std::vector<IdFilter::Suspects> ranges = filter.suspects(idsOf(0, 200000));
        QVERIFY(ranges.size() > 1 && ranges.size() < 20);
        for (const IdFilter::Suspects &range : ranges)
            QVERIFY(range.end - range.first <= 65536);
    }
};

LANEWAY_SUITE(IdFilterTest)
#include "tst_idfilter.moc"
