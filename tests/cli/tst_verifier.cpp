#include "cli/bench/verifier.h"
#include "support/testmain.h"

#include <QTest>

#include <random>

using namespace laneway::bench;

namespace {

using History = std::vector<Stamp>;
/// Spoils a history at the index of a message that is not its partition's last.
using Fault = void (*)(History &, std::size_t);

constexpr std::uint32_t partitionCount = 5;

void swapWithNextInPartition(History &history, std::size_t index)
{
    const auto next = std::ranges::find(history.begin() + long(index) + 1, history.end(),
                                        history[index].partition, &Stamp::partition);
    std::swap(history[index], *next);
}

} // namespace

class VerifierTest : public QObject
{
    Q_OBJECT

private slots:
    void judges_data()
    {
        QTest::addColumn<Fault>("fault");
        QTest::addColumn<Violations>("expected");
        const auto row = [](const char *name, Violations expected, Fault fault) {
            QTest::newRow(name) << fault << expected;
        };

        row("partitions may interleave", {}, [](History &, std::size_t) {});
        row("a gap is a loss", {.lost = 1},
            [](History &history, std::size_t at) { history.erase(history.begin() + long(at)); });
        row("a missing tail is a loss", {.lost = 1},
            [](History &history, std::size_t) { history.pop_back(); });
        row("a repeat is only a duplicate", {.duplicated = 1},
            [](History &history, std::size_t at) { history.push_back(history[at]); });
        row("a repeat does not make up for a loss", {.lost = 1, .duplicated = 1},
            [](History &history, std::size_t at) { history.back() = history[at]; });
        row("a swap is only a reordering", {.reordered = 1}, swapWithNextInPartition);
        row("a sequence never sent", {.lost = 1, .damaged = 1},
            [](History &history, std::size_t at) { history[at].sequence = 1'000'000; });
        row("a stranger's message", {.damaged = 1},
            [](History &history, std::size_t) { history.emplace_back(); });
    }

    void judges()
    {
        QFETCH(Fault, fault);
        QFETCH(Violations, expected);
        for (unsigned seed = 1; seed <= 100; ++seed) {
            std::mt19937 random(seed);
            Verifier verifier(partitionCount);
            History history;
            const auto send = [&](std::uint32_t partition) {
                const int count = 1 + int(random() % 4);
                const std::uint64_t first = verifier.send(partition, count);
                for (int index = 0; index < count; ++index)
                    history.push_back({partition, first + std::uint64_t(index)});
            };
            for (int push = 0; push < 30; ++push)
                send(std::uint32_t(random() % partitionCount));
            const std::size_t index = random() % history.size();
            for (std::uint32_t partition = 0; partition < partitionCount; ++partition)
                send(partition);

            fault(history, index);
            for (const Stamp &stamp : history)
                verifier.deliver(stamp);
            QCOMPARE(describe(verifier.violations()).c_str(), describe(expected).c_str());
        }
    }
};

LANEWAY_SUITE(VerifierTest)
#include "tst_verifier.moc"
