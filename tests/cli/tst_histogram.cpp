#include "cli/bench/histogram.h"
#include "support/testmain.h"

#include <QTest>

#include <random>

using namespace laneway::bench;

class HistogramTest : public QObject
{
    Q_OBJECT

private slots:
    void hasNoPercentileWhenEmpty() { QVERIFY(!Histogram().percentileMs(50)); }

    void agreesWithSortingToOnePercent()
    {
        for (unsigned seed = 1; seed <= 50; ++seed) {
            std::mt19937_64 random(seed);
            Histogram histogram;
            std::vector<std::int64_t> latencies(1 + random() % 2000);
            for (std::int64_t &latency : latencies) {
                const std::uint64_t shift = 24 + random() % 40;
                latency = std::int64_t(random() >> shift);
                histogram.record(std::chrono::nanoseconds(latency));
            }
            std::ranges::sort(latencies);

            for (std::size_t percent = 1; percent <= 100; ++percent) {
                const std::size_t rank = (percent * latencies.size() + 99) / 100;
                const double exact = double(latencies[rank - 1]) / 1e6;
                const double reported = *histogram.percentileMs(double(percent));
                QVERIFY2(reported >= exact && reported <= exact * 1.01,
                         qPrintable(QString("seed %1, p%2").arg(seed).arg(percent)));
            }
            QCOMPARE(*histogram.percentileMs(100), double(latencies.back()) / 1e6);
        }
    }
};

LANEWAY_SUITE(HistogramTest)
#include "tst_histogram.moc"
