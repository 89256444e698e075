#include "engine/support/keylocks.h"
#include "support/testmain.h"
#include "unit/table.h"

#include <algorithm>
#include <deque>

using namespace laneway;
using namespace laneway::test;

namespace {

using Keys = std::vector<std::uint64_t>;

/// Coroutines that each hold their keys until told to finish.
class Holders
{
public:
    enum class State { Waiting, Holding, Finished };

    struct Holder {
        Keys keys;
        State state = State::Waiting;
        Completion<Done> mayFinish;
    };

    ~Holders()
    {
        for (Holder &holder : all)
            holder.mayFinish.finish({});
    }

    void ask(Keys keys) { hold(all.emplace_back(Holder{std::move(keys)})); }
    void finish(std::size_t index) { all[index].mayFinish.finish({}); }

    /// A letter for each holder's state.
    [[nodiscard]] QByteArray states() const
    {
        QByteArray letters;
        for (const Holder &holder : all)
            letters += "wHf"[int(holder.state)];
        return letters;
    }

    std::deque<Holder> all;

private:
    QCoro::Task<> hold(Holder &holder)
    {
        KeyLocks::Hold held(m_locks, holder.keys);
        co_await held.acquired();
        holder.state = State::Holding;
        co_await holder.mayFinish.wait();
        holder.state = State::Finished;
    }

    KeyLocks m_locks;
};

} // namespace

class KeyLocksTest : public QObject
{
    Q_OBJECT

private slots:
    void grantsFreeKeysAtOnce()
    {
        Holders holders;
        for (const Keys &keys : {Keys{1}, Keys{2, 3, 2}, Keys{}})
            holders.ask(keys);
        QCOMPARE(holders.states(), "HHH");
    }

    void letsNobodyOvertakeAHolderThatWaitsForSeveralKeys()
    {
        Holders holders;
        for (const Keys &keys : {Keys{1}, Keys{2, 1}, Keys{2}, Keys{1}})
            holders.ask(keys);
        QCOMPARE(holders.states(), "Hwww");
        holders.finish(0);
        QCOMPARE(holders.states(), "fHww");
        holders.finish(1);
        QCOMPARE(holders.states(), "ffHH");
    }

    void grantsExactlyWhenNoEarlierHolderSharesAKey()
    {
        for (unsigned seed = 1; seed <= 100; ++seed) {
            Dice dice(seed);
            Holders holders;
            for (int step = 0; step < 80; ++step) {
                // One that is told to finish while it waits lets go as soon as it is granted.
                if (step > 0 && !dice.oneIn(3))
                    holders.finish(dice.below(holders.all.size()));
                else
                    holders.ask({dice.below(8), dice.below(8)});

                Keys taken;
                for (const Holders::Holder &holder : holders.all) {
                    if (holder.state == Holders::State::Finished)
                        continue;
                    const bool isBlocked =
                        std::ranges::find_first_of(taken, holder.keys) != taken.end();
                    QVERIFY2(isBlocked == (holder.state == Holders::State::Waiting), dice.label());
                    taken.insert(taken.end(), holder.keys.begin(), holder.keys.end());
                }
            }
        }
    }
};

LANEWAY_SUITE(KeyLocksTest)
#include "tst_keylocks.moc"
