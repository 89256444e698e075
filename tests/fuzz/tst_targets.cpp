// Runs each fuzz target briefly and without libFuzzer, so that every build keeps them working.

#include "fuzz/fuzztarget.h"
#include "support/testmain.h"

#include <QRandomGenerator>
#include <QTest>

using namespace laneway::test;

namespace {

/// A stretch of `text` is replaced by one of `donor`, and a byte may change.
std::string mutated(std::string text, const std::string &donor, QRandomGenerator &random)
{
    const auto below = [&](std::size_t bound) { return random.bounded(quint32(bound)); };
    const std::size_t at = below(text.size());
    const std::size_t removed = below(6);
    const std::size_t from = below(donor.size());
    text.replace(at, removed, donor, from, below(12));
    if (!text.empty() && below(2) == 0) {
        const char byte = char(below(256));
        text[below(text.size())] = byte;
    }
    return text;
}

} // namespace

class FuzzTargetsTest : public QObject
{
    Q_OBJECT

private slots:
    void propertiesHoldNearTheSeeds_data()
    {
        QTest::addColumn<int>("index");
        int index = 0;
        for (const FuzzTarget *target : fuzzTargets())
            QTest::newRow(std::string(target->name).c_str()) << index++;
    }

    /// A property that fails ends the process, and names its line.
    void propertiesHoldNearTheSeeds()
    {
        QFETCH(const int, index);
        const FuzzTarget &target = *fuzzTargets()[std::size_t(index)];
        const std::vector<std::string> seeds = target.seeds();
        QVERIFY(!seeds.empty());
        QRandomGenerator random(1);
        for (const std::string &seed : seeds) {
            target.check(seed);
            for (int round = 0; round < 200; ++round)
                target.check(mutated(seed, seeds[random.bounded(quint32(seeds.size()))], random));
        }
    }
};

LANEWAY_SUITE(FuzzTargetsTest)
#include "tst_targets.moc"
