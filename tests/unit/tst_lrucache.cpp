#include "engine/support/lrucache.h"
#include "support/testmain.h"
#include "unit/table.h"

using namespace laneway;
using namespace laneway::test;

namespace {

/// Large enough that an entry's own size does not change how many fit.
constexpr std::size_t unit = 10000;

using Cache = LruCache<int, int>;

/// Holds keys 1, 2 and 3, and has no room for a fourth.
void fill(Cache &cache)
{
    for (const int key : {1, 2, 3})
        cache.put(key, 10 * key, unit);
}

QByteArray keysOf(Cache &cache)
{
    QByteArray keys;
    for (int key = 0; key < 10; ++key)
        keys += cache.find(key) != nullptr ? QByteArray::number(key) : "";
    return keys;
}

/// A moment after every use so far, and no later than the next.
Instant nextTick()
{
    const Instant before = Instant::clock::now();
    Instant after = before;
    while (after == before)
        after = Instant::clock::now();
    return after;
}

} // namespace

class LruCacheTest : public QObject
{
    Q_OBJECT

    Cache m_cache{3 * unit + unit / 2};

private slots:
    void init()
    {
        m_cache.clear();
        QCOMPARE(keysOf(m_cache), "");
        fill(m_cache);
    }

    void evictsTheLeastRecentlyUsed()
    {
        QCOMPARE(*m_cache.find(1), 10);
        m_cache.put(4, 40, unit);
        QCOMPARE(keysOf(m_cache), "134");
    }

    void aValueThatGrowsGoesItselfRatherThanOneThatIsSpared()
    {
        const Instant tick = nextTick();
        m_cache.find(2);
        m_cache.put(4, 40, unit, tick);
        m_cache.put(5, 50, unit, tick);
        m_cache.put(6, 60, unit, tick);
        QCOMPARE(keysOf(m_cache), "245");
        m_cache.resize(4, 2 * unit, tick);
        QCOMPARE(keysOf(m_cache), "25");
    }

    void countsAReplacedValueOnce()
    {
        m_cache.put(3, 31, unit);
        QCOMPARE(*m_cache.find(3), 31);
        QCOMPARE(keysOf(m_cache), "123");
    }

    void reusesTheRoomOfErasedAndShrunkValues()
    {
        m_cache.erase(2);
        m_cache.erase(9);
        m_cache.resize(3, 0);
        m_cache.put(4, 40, 2 * unit);
        QCOMPARE(keysOf(m_cache), "134");
    }

    void evictsWhenAValueGrows()
    {
        m_cache.resize(3, 2 * unit);
        QCOMPARE(keysOf(m_cache), "23");
    }

    void keepsNoValueBeyondItsBudget()
    {
        m_cache.put(4, 40, 4 * unit);
        QVERIFY(m_cache.find(4) == nullptr);
    }

    void chargesForValuesThatOwnNothing()
    {
        LruCache<int, int> cache(unit);
        for (int key = 0; key < int(unit); ++key)
            cache.put(key, key, 0);
        QVERIFY(cache.find(0) == nullptr && cache.find(unit - 1) != nullptr);
    }

    void evictsUntilAValueIsNotSpent()
    {
        m_cache.evictWhile([](int value, Instant) { return value != 20; });
        QCOMPARE(keysOf(m_cache), "23");
    }

    void evictsWhatWasNotUsedSince()
    {
        const Instant time = nextTick();
        m_cache.find(1);
        m_cache.evictUnusedSince(time);
        QCOMPARE(keysOf(m_cache), "1");
    }

    void letsNoResizedValueShieldUnusedOnes()
    {
        const Instant time = nextTick();
        m_cache.resize(1, unit);
        m_cache.evictUnusedSince(time);
        QCOMPARE(keysOf(m_cache), "1");
    }
};

LANEWAY_SUITE(LruCacheTest)
#include "tst_lrucache.moc"
