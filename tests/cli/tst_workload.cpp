#include "cli/await.h"
#include "cli/bench/workload.h"
#include "support/testmain.h"

#include <QTest>

using namespace laneway;
using namespace laneway::bench;
using namespace std::chrono_literals;

namespace {

enum class Fault { None, Lose, Repeat, Swap, FailAck };

/// A queue in memory that mishandles its first push or ack.
class MemoryTarget : public Target
{
public:
    explicit MemoryTarget(Fault fault = Fault::None) : m_fault(fault) {}

    QCoro::Task<Result<>> open(Shape shape) override
    {
        m_shape = shape;
        m_leased.resize(std::size_t(shape.consumers));
        co_return Done{};
    }

    QCoro::Task<Result<>> push(int, Stamp first) override
    {
        for (int index = 0; index < m_shape.pushBatch; ++index, ++first.sequence)
            m_queue.push_back(first);
        if (isDue(Fault::Lose))
            m_queue.pop_back();
        if (isDue(Fault::Repeat))
            m_queue.push_back(m_queue.back());
        if (isDue(Fault::Swap))
            std::swap(m_queue[0], m_queue[1]);
        pushed += m_shape.pushBatch;
        mostUnacked = std::max(mostUnacked, pushed - acked);
        co_await Pause(0ms);
        co_return Done{};
    }

    QCoro::Task<Result<>> pop(int consumer, std::vector<Stamp> &stamps) override
    {
        co_await Pause(1ms);
        for (; !m_queue.empty() && std::ssize(stamps) < m_shape.popBatch; m_queue.pop_front())
            stamps.push_back(m_queue.front());
        m_leased[std::size_t(consumer)] = int(stamps.size());
        co_return Done{};
    }

    QCoro::Task<Result<>> ack(int consumer) override
    {
        co_await Pause(0ms);
        if (isDue(Fault::FailAck))
            co_return Error::internal("no ack");
        acked += m_leased[std::size_t(consumer)];
        co_return Done{};
    }

    QCoro::Task<Result<>> close() override
    {
        isClosed = true;
        co_return Done{};
    }

    [[nodiscard]] bool keepsOrder() const override { return promisesOrder; }
    [[nodiscard]] ServerProcesses processes() const override { return {}; }

    bool promisesOrder = true;
    int pushed = 0;
    int acked = 0;
    int mostUnacked = 0;
    bool isClosed = false;

private:
    bool isDue(Fault fault)
    {
        return m_fault == fault && std::exchange(m_fault, Fault::None) == fault;
    }

    Fault m_fault;
    Shape m_shape;
    std::deque<Stamp> m_queue;
    std::vector<int> m_leased;
};

Result<Measurement> run(MemoryTarget &target, int rate = 0)
{
    const Shape shape{.partitions = 7,
                      .producers = 3,
                      .consumers = 2,
                      .pushBatch = 2,
                      .popBatch = 3,
                      .backlog = 10,
                      .rate = rate};
    const Timing timing{.warmUpSeconds = 0.05, .seconds = 0.2, .drainTimeoutSeconds = 1};
    return runToEnd(runWorkload(target, shape, timing));
}

} // namespace

class WorkloadTest : public QObject
{
    Q_OBJECT

private slots:
    void boundsTheBacklogAndDrainsIt()
    {
        MemoryTarget target;
        const Result<Measurement> measurement = run(target);
        QCOMPARE(measurement->violations, Violations());
        QCOMPARE(target.mostUnacked, 10);
        QCOMPARE(target.acked, target.pushed);
        QCOMPARE(int(measurement->verified), target.pushed);
        // The warm-up and the drain are not measured.
        QVERIFY(measurement->acked < measurement->verified);
        QVERIFY(!measurement->cpu.broker);
        QVERIFY(target.isClosed);
    }

    void pacingNeverRunsAhead()
    {
        MemoryTarget target;
        const auto start = std::chrono::steady_clock::now();
        QVERIFY(run(target, 100));
        const auto pushesDue = 1 + (std::chrono::steady_clock::now() - start) / 20ms;
        QVERIFY(target.pushed > 0);
        QVERIFY(target.pushed <= 2 * pushesDue);
    }

    void reportsWhatTheTargetMishandled()
    {
        for (const auto &[fault, expected] : {std::pair(Fault::Lose, Violations{.lost = 1}),
                                              {Fault::Repeat, {.duplicated = 1}},
                                              {Fault::Swap, {.reordered = 1}}}) {
            MemoryTarget target(fault);
            QCOMPARE(describe(run(target)->violations).c_str(), describe(expected).c_str());
        }
    }

    void holdsNoTargetToAnOrderItDoesNotPromise()
    {
        MemoryTarget target(Fault::Swap);
        target.promisesOrder = false;
        QCOMPARE(run(target)->violations, Violations());
    }

    void closesTheTargetAfterAFailure()
    {
        MemoryTarget target(Fault::FailAck);
        const Result<Measurement> measurement = run(target);
        QVERIFY(!measurement);
        QCOMPARE(measurement.error().message, "no ack");
        QVERIFY(target.isClosed);
    }
};

LANEWAY_SUITE(WorkloadTest)
#include "tst_workload.moc"
