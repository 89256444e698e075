#pragma once

#include "benchdatabase.h"
#include "cli/await.h"
#include "cli/bench/measurement.h"
#include "cli/invocation.h"
#include "cli/table.h"
#include "comparison.h"
#include "lanewaydtarget.h"

namespace laneway::bench {

using cli::orStop;

/// What a scale shape runs on, and reports to. Any failure throws a cli::Stop.
class Rig
{
public:
    /// The queue that the broker is driven through.
    static constexpr const char *queueName = "bench";

    Rig(BenchDatabase &database, LanewaydTarget::Options broker, const ComparisonOptions &options);

    /// Replaces the broker with one on an empty database.
    LanewaydTarget &startAfresh(BenchQueue queue = {});
    /// Replaces the broker, and keeps what is stored.
    LanewaydTarget &restartBroker();
    /// Leaves no broker running.
    void restartDatabase();

    /// Loads the current broker. Every message must arrive once and in order.
    Measurement run(const Shape &shape);
    Measurement run(const Shape &shape, const Timing &timing, ProgressHandler onProgress);

    /// The median of each function's results over the rounds, in which they take turns.
    std::pair<double, double> inTurns(const std::function<double()> &first,
                                      const std::function<double()> &second) const;

    /// A full size or time, as --size changes it.
    [[nodiscard]] int scaled(int full) const;
    [[nodiscard]] double brokerMegabytes() const;
    /// The most since it started.
    [[nodiscard]] double brokerPeakMegabytes() const;
    [[nodiscard]] std::string connectionString() const { return m_database.connectionString(); }

    void note(std::string figure, double value, int decimals = 0);
    void judge(std::string goal, std::string result, bool isMet);
    /// Judges `ratio` against `least`. The goal reads "`figure` at least N times `base`".
    void expectRatio(const std::string &figure, double ratio, double least,
                     const std::string &base);
    [[nodiscard]] std::string report() const { return formatTable(m_rows, 1); }

private:
    BenchDatabase &m_database;
    LanewaydTarget::Options m_brokerOptions;
    const ComparisonOptions &m_options;
    std::unique_ptr<LanewaydTarget> m_broker;
    std::vector<TableRow> m_rows;
};

/// Runs `work(0)` to `work(count - 1)` side by side, and stops with the first one's error.
void sideBySide(int count, const std::function<QCoro::Task<Result<>>(int)> &work);

/// A figure that could not be read must stop the run, as zero might meet a goal.
template <typename T>
T known(const std::optional<T> &figure, const std::string &name)
{
    if (!figure)
        throw cli::Stop{ExitCode::Failure, "cannot read " + name};
    return *figure;
}

/// The body of a reply with a 2xx status.
Result<std::string> bodyOf(Result<HttpReply> reply);

[[nodiscard]] double secondsSince(std::chrono::steady_clock::time_point start);

void measureParked(Rig &rig);
void measureIdle(Rig &rig);
void measureMillion(Rig &rig);
void measureGroups(Rig &rig);
void measureBacklog(Rig &rig);
void measurePipeline(Rig &rig);
void measureDedup(Rig &rig);
void measureSoak(Rig &rig);
void measureSnapshot(Rig &rig);

} // namespace laneway::bench
