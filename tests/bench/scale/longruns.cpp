// The dense shape for a long time.

#include "rig.h"
#include "sqlconnection.h"

#include <iostream>

namespace laneway::bench {
namespace {

/// Short, so that a run of minutes reaches the state that a real queue is in after hours.
constexpr int retentionSeconds = 30;

struct Sample {
    double seconds = 0;
    double rate = 0;
    double brokerMegabytes = 0;
    double databaseMegabytes = 0;
};

/// A sample for each second of a run.
class Timeline
{
public:
    /// `onSecond` is given the seconds since measuring began.
    Timeline(Rig &rig, Timing timing, const std::function<void(double)> &onSecond = {})
    {
        timing.drainTimeoutSeconds = 60;
        SqlConnection sql(rig.connectionString());
        std::optional<cli::Stop> failure;
        rig.run(orStop(standardShape("dense")), timing, [&](const Progress &progress) {
            if (progress.phase != Phase::Measuring)
                return;
            const double seconds = progress.elapsedSeconds - timing.warmUpSeconds;
            // An exception must not pass through the workload, whose workers would go on.
            try {
                const Rows size = orStop(sql.run("SELECT pg_database_size(current_database())"));
                m_samples.push_back({seconds, progress.rate, rig.brokerMegabytes(),
                                     std::stod(std::string(size.text(0, 0))) / 1e6});
            } catch (const cli::Stop &stop) {
                failure = stop;
                return;
            }
            const Sample &sample = m_samples.back();
            if (m_samples.size() % 30 == 0) {
                std::cerr << formatNumber(seconds)
                          << " s: " << formatNumber(mean(&Sample::rate, seconds - 30, seconds))
                          << " messages a second, broker " << formatNumber(sample.brokerMegabytes)
                          << " MB, database " << formatNumber(sample.databaseMegabytes) << " MB\n";
            }
            if (onSecond)
                onSecond(seconds);
        });
        if (failure)
            throw cli::Stop(*failure);
        if (m_samples.empty())
            throw cli::Stop{ExitCode::Usage, "the run was too short to sample; raise --size"};
    }

    [[nodiscard]] double end() const { return m_samples.back().seconds; }

    [[nodiscard]] double mean(double Sample::*figure, double from, double to) const
    {
        double sum = 0;
        int count = 0;
        for (const Sample &sample : m_samples) {
            if (sample.seconds >= from && sample.seconds <= to) {
                sum += sample.*figure;
                ++count;
            }
        }
        return sum / std::max(count, 1);
    }

    [[nodiscard]] double highest(double Sample::*figure) const
    {
        return std::ranges::max(m_samples, {}, figure).*figure;
    }

private:
    std::vector<Sample> m_samples;
};

double minuteOf(const Rig &rig)
{
    return std::max(2, rig.scaled(60));
}

/// Notes the rates of the first and the last minute, and returns the ratio of the last to the
/// first.
double compareEnds(Rig &rig, const Timeline &timeline)
{
    const double first = timeline.mean(&Sample::rate, 0, minuteOf(rig));
    const double last =
        timeline.mean(&Sample::rate, timeline.end() - minuteOf(rig), timeline.end());
    rig.note("first minute, messages a second", first);
    rig.note("last minute", last);
    return last / first;
}

/// A figure is level if its mean over the last fifth of the run is within a tenth of that over the
/// third fifth.
void expectLevel(Rig &rig, const Timeline &timeline, const std::string &name,
                 double Sample::*figure)
{
    const double end = timeline.end();
    const double middle = timeline.mean(figure, 0.4 * end, 0.6 * end);
    const double last = timeline.mean(figure, 0.8 * end, end);
    rig.judge(name + " is level from the middle to the end",
              formatNumber(middle) + " to " + formatNumber(last) + " MB", last <= 1.1 * middle);
}

} // namespace

void measureDedup(Rig &rig)
{
    rig.startAfresh({.dedupWindowSeconds = 3600, .completedRetentionSeconds = retentionSeconds});
    const Timeline timeline(rig,
                            {.seconds = 3600, .messages = std::uint64_t(rig.scaled(100'000'000))});
    rig.note("seconds", timeline.end());
    const double megabytes = rig.brokerPeakMegabytes();
    rig.judge("broker under 500 MB", formatNumber(megabytes) + " MB", megabytes < 500);
    rig.expectRatio("the last minute", compareEnds(rig, timeline), 0.7, "the first");
}

void measureSoak(Rig &rig)
{
    rig.startAfresh({.completedRetentionSeconds = retentionSeconds});
    const Timeline timeline(rig, {.seconds = double(rig.scaled(1800))});
    rig.expectRatio("the last minute", compareEnds(rig, timeline), 0.9, "the first");
    rig.note("second minute, the first in which retention deletes throughout",
             timeline.mean(&Sample::rate, minuteOf(rig), 2 * minuteOf(rig)));
    expectLevel(rig, timeline, "the broker's memory", &Sample::brokerMegabytes);
    expectLevel(rig, timeline, "the database's size", &Sample::databaseMegabytes);
}

void measureSnapshot(Rig &rig)
{
    const double taken = minuteOf(rig);
    const double released = taken + 10 * minuteOf(rig);
    rig.startAfresh({.completedRetentionSeconds = retentionSeconds});
    SqlConnection holder(rig.connectionString());
    bool isHeld = false;
    Result<> held = Done{};
    const Timeline timeline(rig, {.seconds = released + 3 * minuteOf(rig)}, [&](double seconds) {
        if (isHeld == (seconds >= taken && seconds < released))
            return;
        isHeld = !isHeld;
        const Result<Rows> rows = holder.run(
            isHeld ? "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT count(*) FROM pg_class"
                   : "COMMIT");
        if (!rows)
            held = rows.error();
    });
    orStop(held);

    const double normal = timeline.mean(&Sample::rate, 0, taken);
    const double during = timeline.mean(&Sample::rate, taken, released);
    const double after = compareEnds(rig, timeline);
    rig.note("while the snapshot is held", during);
    rig.note("database at most, MB", timeline.highest(&Sample::databaseMegabytes));
    rig.expectRatio("while it is held,", during / normal, 0.25, "the first minute");
    rig.expectRatio("the third minute after,", after, 0.9, "the first");
}

} // namespace laneway::bench
