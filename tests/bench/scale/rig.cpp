#include "rig.h"

#include "cli/bench/workload.h"
#include "cli/interrupt.h"
#include "median.h"
#include "model/text.h"

#include <fstream>

namespace laneway::bench {

Rig::Rig(BenchDatabase &database, LanewaydTarget::Options broker, const ComparisonOptions &options)
    : m_database(database), m_brokerOptions(std::move(broker)), m_options(options)
{
    if (options.size != 1)
        note("part of the full size and time, for which alone the goals hold", options.size, 2);
}

LanewaydTarget &Rig::startAfresh(BenchQueue queue)
{
    m_broker.reset();
    orStop(m_database.reset());
    m_brokerOptions.queue = std::move(queue);
    m_brokerOptions.queue.name = queueName;
    return restartBroker();
}

LanewaydTarget &Rig::restartBroker()
{
    m_broker.reset();
    m_brokerOptions.databasePid = m_database.processId();
    m_broker = std::make_unique<LanewaydTarget>(m_brokerOptions);
    orStop(m_broker->start());
    return *m_broker;
}

void Rig::restartDatabase()
{
    m_broker.reset();
    orStop(m_database.restart());
}

Measurement Rig::run(const Shape &shape)
{
    return run(shape, m_options.timing, {});
}

Measurement Rig::run(const Shape &shape, const Timing &timing, ProgressHandler onProgress)
{
    Measurement measurement =
        orStop(runToEnd(runWorkload(*m_broker, shape, timing, std::move(onProgress))));
    if (measurement.violations.any())
        throw cli::Stop{ExitCode::Failure, describe(measurement.violations)};
    return measurement;
}

std::pair<double, double> Rig::inTurns(const std::function<double()> &first,
                                       const std::function<double()> &second) const
{
    std::vector<double> firsts;
    std::vector<double> seconds;
    for (int round = 0; round < m_options.rounds; ++round) {
        firsts.push_back(first());
        seconds.push_back(second());
    }
    return {median(firsts), median(seconds)};
}

int Rig::scaled(int full) const
{
    return std::max(1, int(full * m_options.size));
}

double Rig::brokerMegabytes() const
{
    const int broker = m_broker->processes().broker.value_or(0);
    return double(known(residentBytes(broker), "the broker's memory")) / 1e6;
}

double Rig::brokerPeakMegabytes() const
{
    std::ifstream status("/proc/" + std::to_string(m_broker->processes().broker.value_or(0))
                         + "/status");
    std::optional<double> kibibytes;
    for (std::string word; !kibibytes && status >> word;) {
        if (double number = 0; word == "VmHWM:" && status >> number)
            kibibytes = number;
    }
    return known(kibibytes, "the broker's peak memory") * 1024 / 1e6;
}

void Rig::note(std::string figure, double value, int decimals)
{
    m_rows.push_back({std::move(figure), formatNumber(value, decimals)});
}

void Rig::judge(std::string goal, std::string result, bool isMet)
{
    m_rows.push_back({"Goal: " + std::move(goal), std::move(result), isMet ? "met" : "MISSED"});
}

void Rig::expectRatio(const std::string &figure, double ratio, double least,
                      const std::string &base)
{
    judge(figure + " at least " + formatNumber(least, 2) + "x " + base,
          formatNumber(ratio, 2) + 'x', ratio >= least);
}

void sideBySide(int count, const std::function<QCoro::Task<Result<>>(int)> &work)
{
    std::vector<QCoro::Task<Result<>>> tasks;
    tasks.reserve(std::size_t(count));
    for (int number = 0; number < count; ++number)
        tasks.push_back(work(number));
    Result<> outcome = Done{};
    for (QCoro::Task<Result<>> &task : tasks) {
        if (Result<> result = runToEnd(std::move(task)); outcome)
            outcome = std::move(result);
    }
    orStop(outcome);
}

Result<std::string> bodyOf(Result<HttpReply> reply)
{
    if (wasInterrupted())
        return Error::internal("interrupted");
    if (!reply)
        return reply.error();
    if (reply->status / 100 != 2)
        return Error::internal(std::to_string(reply->status) + ": " + clipped(reply->body, 200));
    return std::move(reply->body);
}

double secondsSince(std::chrono::steady_clock::time_point start)
{
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

} // namespace laneway::bench
