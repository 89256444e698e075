#include "api/model/comparison.h"
#include "support/cellfixture.h"

#include <cstdio>
#include <deque>

using namespace laneway::test;

namespace {

constexpr int sequences = 12;
constexpr int rounds = 4;
constexpr int stepsPerRound = 80;

quint32 chosenSeed()
{
    bool isSet = false;
    const quint32 seed = qEnvironmentVariable("LANEWAY_TEST_SEED").toUInt(&isSet);
    return isSet ? seed : 1;
}

} // namespace

class ModelTest : public CellFixture
{
    Q_OBJECT

private slots:
    void theBrokerAgreesWithTheModel()
    {
        const quint32 seed = chosenSeed();
        QRandomGenerator seeds(seed);
        std::deque<Comparison> comparisons;
        for (int i = 0; i < sequences; ++i)
            comparisons.emplace_back(seeds.generate(), std::array<const ApiClient *, 2>{&a, &b});

        // Each sequence has its own queue. Run together, they share commits and waits for expiry.
        for (int round = 0; round < rounds; ++round) {
            inParallel(sequences, [&](int i) {
                comparisons[i].runSteps(stepsPerRound);
                comparisons[i].runTimedSteps();
                Stopwatch().waitUntil(1100ms);
                comparisons[i].expire();
            });
        }
        inParallel(sequences, [&](int i) {
            comparisons[i].runSteps(stepsPerRound);
            comparisons[i].compareTotals();
        });

        const Comparison *shortest = nullptr;
        for (const Comparison &comparison : comparisons) {
            if (!comparison.difference().isEmpty()
                && (!shortest || comparison.history().size() < shortest->history().size()))
                shortest = &comparison;
        }
        if (shortest) {
            std::printf("%s\n", qUtf8Printable(shortest->history().join('\n')));
            QFAIL(qUtf8Printable(QString("With LANEWAY_TEST_SEED=%1, at the last step above: %2")
                                     .arg(seed)
                                     .arg(shortest->difference())));
        }
    }
};

LANEWAY_SUITE(ModelTest)
#include "tst_model.moc"
