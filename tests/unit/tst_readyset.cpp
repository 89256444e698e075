#include "engine/pop/readyset.h"
#include "support/testmain.h"
#include "unit/table.h"

#include <array>
#include <functional>

using namespace laneway;
using namespace laneway::test;
using namespace std::chrono_literals;

namespace {

using Ids = std::vector<std::int64_t>;

constexpr Instant start{1h};

Ids readyIn(ReadySet &set)
{
    Ids ids;
    while (set.hasReady())
        ids.push_back(set.take().partitionId);
    for (const std::int64_t id : ids)
        set.putBack(id);
    return ids;
}

/// Partition 1 holds ten messages and is being claimed.
void beginClaim(ReadySet &set)
{
    set.appended(1, 0, 10);
    set.take();
}

ClaimOutcome outcome(Verdict verdict, std::int64_t first = 0)
{
    return {.verdict = verdict,
            .partitionId = 1,
            .first = first,
            .end = 10,
            .head = 10,
            .version = 1,
            .wait = 5s};
}

/// A database, other brokers and a journal that reports late, twice and out of order.
class Simulation
{
public:
    explicit Simulation(Dice &dice) : m_dice(dice) {}

    void step()
    {
        const auto id = std::int64_t(m_dice.below(m_partitions.size()));
        switch (m_dice.below(12)) {
        case 0:
            return append(id);
        case 1:
            return release(id);
        case 2:
            return m_dice.oneIn(3) ? seek(id) : m_set.expect(id);
        case 3:
            claim(id);
            return;
        case 4:
            m_now += 1s;
            return m_set.wakeDue(m_now);
        case 5:
        case 6:
            return takeTurn();
        case 7:
            if (!m_heard.empty())
                m_dice.pick(m_heard)();
            return;
        default:
            return deliverOne();
        }
    }

    /// Delivers everything under way. Then every partition with work must be ready, or leased and
    /// ready as soon as the lease has expired.
    [[nodiscard]] bool holdsEnoughOnceQuiet()
    {
        while (!m_underWay.empty())
            deliverOne();
        m_now += 10ms;
        m_set.wakeDue(m_now);
        const Ids ready = readyIn(m_set);
        for (std::int64_t id = 0; id < std::ssize(m_partitions); ++id) {
            const Partition &partition = m_partitions[id];
            if (partition.next < partition.head && partition.leasedUntil <= m_now
                && std::ranges::count(ready, id) != 1)
                return false;
        }
        return true;
    }

    /// Consumes through the set alone, which must end with no work and nothing held.
    [[nodiscard]] bool drains()
    {
        for (int round = 0; round < 1000 && (m_set.hasReady() || m_set.nextDue()); ++round) {
            takeTurn();
            m_now += 1s;
            if (!holdsEnoughOnceQuiet())
                return false;
        }
        return !m_set.hasReady() && !m_set.nextDue();
    }

private:
    struct Partition {
        std::int64_t head = 0;
        std::int64_t next = 0;
        std::int64_t version = 0;
        std::int64_t leaseEnd = 0;
        Instant leasedUntil;
    };

    void report(const std::function<void()> &tell)
    {
        m_underWay.emplace_back([this, tell] {
            tell();
            m_heard.push_back(tell);
        });
    }

    void deliverOne()
    {
        if (m_underWay.empty())
            return;
        std::swap(m_underWay[m_dice.below(m_underWay.size())], m_underWay.back());
        const std::function<void()> event = std::move(m_underWay.back());
        m_underWay.pop_back();
        event();
    }

    void append(std::int64_t id)
    {
        const std::int64_t first = m_partitions[id].head;
        const std::int64_t end = m_partitions[id].head += 1 + std::int64_t(m_dice.below(3));
        report([=, this] { m_set.appended(id, first, end); });
    }

    Partition moveCursor(std::int64_t id, std::int64_t next)
    {
        Partition &partition = m_partitions[id];
        return partition = {.head = partition.head, .next = next, .version = partition.version + 1};
    }

    void finishAt(std::int64_t id, std::int64_t next)
    {
        const std::int64_t version = moveCursor(id, next).version;
        report([=, this] { m_set.released(id, next, version); });
    }

    void release(std::int64_t id)
    {
        const Partition &partition = m_partitions[id];
        if (partition.leaseEnd > 0)
            finishAt(id, m_dice.oneIn(3) ? partition.next : partition.leaseEnd);
    }

    void seek(std::int64_t id)
    {
        const Partition moved =
            moveCursor(id, std::int64_t(m_dice.below(m_partitions[id].head + 1)));
        report([=, this] { m_set.offer(id, moved.next, moved.head, moved.version); });
    }

    ClaimOutcome claim(std::int64_t id)
    {
        Partition &partition = m_partitions[id];
        ClaimOutcome result{.partitionId = id,
                            .first = partition.next,
                            .end = std::min(partition.next + 4, partition.head),
                            .head = partition.head,
                            .isLeased = m_dice.oneIn(2)};
        if (partition.leasedUntil > m_now) {
            result.verdict = Verdict::Leased;
        } else if (partition.next == partition.head) {
            result.verdict = Verdict::Empty;
        } else if (m_dice.oneIn(8)) {
            result.verdict = Verdict::Busy;
        } else if (result.isLeased) {
            partition = {partition.head, partition.next, partition.version + 1, result.end,
                         m_now + 3s};
        } else {
            finishAt(id, result.end);
        }
        result.version = partition.version;
        result.wait = std::chrono::floor<std::chrono::milliseconds>(
            std::max(partition.leasedUntil, m_now) - m_now);
        return result;
    }

    /// The claim reaches the database at one later moment, and its answer returns at another.
    void takeTurn()
    {
        if (!m_set.hasReady())
            return;
        m_underWay.emplace_back([this, id = m_set.take().partitionId, sentAt = m_now] {
            m_underWay.emplace_back(
                [this, sentAt, result = claim(id)] { m_set.settle(result, sentAt); });
        });
    }

    Dice &m_dice;
    ReadySet m_set;
    Instant m_now = start;
    std::array<Partition, 3> m_partitions;
    std::vector<std::function<void()>> m_underWay;
    std::vector<std::function<void()>> m_heard;
};

} // namespace

class ReadySetTest : public QObject
{
    Q_OBJECT

private slots:
    void givesTurnsInRotationHoweverBusyOnePartitionIs()
    {
        ReadySet set;
        for (const std::int64_t id : {3, 1, 2})
            set.appended(id, 0, 100);
        Ids turns;
        for (std::int64_t turn = 1; turn <= 7; ++turn) {
            set.appended(1, 100, 100 + turn);
            turns.push_back(set.take().partitionId);
            set.settle({.partitionId = turns.back(), .end = turn, .head = 100, .version = turn},
                       start);
        }
        QCOMPARE(turns, (Ids{3, 1, 2, 3, 1, 2, 3}));
    }

    void countsTheBacklogOfTheNextTurns()
    {
        ReadySet set;
        set.offer(1, 4, 10, 1);
        set.appended(2, 50, 53);
        set.expect(3);
        QCOMPARE(set.backlog(1, 100), 6);
        QCOMPARE(set.backlog(9, 7), 9);
        QCOMPARE(set.backlog(9, 100), 10);
        QCOMPARE(set.take().backlog, 6);
    }

    void offersNoPartitionThatIsBeingClaimed()
    {
        ReadySet set;
        beginClaim(set);
        set.appended(1, 10, 11);
        set.offer(1, 0, 11, 1);
        set.released(1, 5, 2);
        QVERIFY(!set.hasReady());
        set.putBack(1);
        QCOMPARE(readyIn(set), Ids{1});
    }

    void dropsAFinishedPartitionUnlessItGrewMeanwhile()
    {
        for (const ClaimOutcome &last : {outcome(Verdict::Done), outcome(Verdict::Empty, 10)}) {
            for (const bool grows : {false, true}) {
                ReadySet set;
                beginClaim(set);
                set.appended(1, 9, grows ? 11 : 10);
                set.settle(last, start);
                QCOMPARE(set.hasReady(), grows);
                QVERIFY(!set.nextDue());
            }
        }
    }

    void dropsAPartitionThatIsGone()
    {
        ReadySet set;
        beginClaim(set);
        set.settle({.verdict = Verdict::Gone, .partitionId = 1}, start);
        QVERIFY(!set.hasReady() && !set.nextDue());
    }

    void sleepsUntilDue()
    {
        for (const Verdict verdict : {Verdict::Leased, Verdict::NotDue}) {
            ReadySet set;
            beginClaim(set);
            set.settle(outcome(verdict), start);
            QCOMPARE(set.nextDue(), start + 5s);
            set.wakeDue(start + 4999ms);
            QVERIFY(!set.hasReady());
            set.wakeDue(start + 5s);
            QVERIFY(set.hasReady() && !set.nextDue());
        }
    }

    void letsAnAppendEndAWindowButNotALease()
    {
        for (const Verdict verdict : {Verdict::Leased, Verdict::NotDue}) {
            ReadySet set;
            beginClaim(set);
            set.settle(outcome(verdict), start);
            set.appended(1, 10, 11);
            QCOMPARE(set.hasReady(), verdict == Verdict::NotDue);
        }
    }

    void heedsOnlyANewerRelease()
    {
        ReadySet set;
        beginClaim(set);
        set.settle(outcome(Verdict::Leased), start);
        set.released(1, 10, 1);
        QVERIFY(!set.hasReady() && set.nextDue());
        set.released(1, 4, 2);
        QVERIFY(set.hasReady() && !set.nextDue());
        set.released(1, 10, 3);
        QVERIFY(!set.hasReady());
    }

    void neverHoldsTooLittle()
    {
        for (unsigned seed = 1; seed <= 1500; ++seed) {
            Dice dice(seed);
            Simulation simulation(dice);
            for (int step = 0; step < 300; ++step) {
                simulation.step();
                if (dice.oneIn(30))
                    QVERIFY2(simulation.holdsEnoughOnceQuiet(), dice.label());
            }
            QVERIFY2(simulation.holdsEnoughOnceQuiet() && simulation.drains(), dice.label());
        }
    }
};

LANEWAY_SUITE(ReadySetTest)
#include "tst_readyset.moc"
