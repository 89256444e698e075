#include "summary.h"

#include "chart.h"
#include "cli/bench/report.h"
#include "cli/table.h"
#include "median.h"

#include <algorithm>
#include <limits>

namespace laneway::bench {
namespace {

std::optional<double> rateOf(const Measurement &round)
{
    return round.rate();
}

template <int percent>
std::optional<double> deliveryMs(const Measurement &round)
{
    return round.deliveryLatency.percentileMs(percent);
}

/// A bound on the ratio of one of Laneway's figures to one of a rival's.
struct Goal {
    const char *shape;
    const char *rival;
    const char *words;
    double least = 0;
    double most = std::numeric_limits<double>::infinity();
    std::optional<double> (*ours)(const Measurement &) = rateOf;
    std::optional<double> (*theirs)(const Measurement &) = rateOf;
};

constexpr Goal goals[] = {
    {"dense", "table", "rate at least 8x table", 8},
    {"dense", "redis", "rate at least 1.5x redis", 1.5},
    {"dense", "rabbitmq", "rate above rabbitmq", 1},
    {"dense", "nats", "rate above nats", 1},
    {"sparse", "table", "rate at least 2.5x table", 2.5},
    {"paced", "redis", "p50 within 3x redis", 0, 3, deliveryMs<50>, deliveryMs<50>},
    {"paced", "table", "p99 under table's p50", 0, 1, deliveryMs<99>, deliveryMs<50>},
};
constexpr Goal gatewayGoal{"dense", "laneway", "rate at least 0.7x direct", 0.7};
constexpr double idleGoalMegabytes = 40;

/// The known values of a figure over the rounds, in ascending order.
template <typename Figure>
std::vector<double> sorted(const Series &series, Figure figure)
{
    std::vector<double> values;
    for (const Measurement &round : series.rounds) {
        if (const std::optional<double> value = std::invoke(figure, round))
            values.push_back(*value);
    }
    std::ranges::sort(values);
    return values;
}

template <typename Figure>
std::optional<double> median(const Series &series, Figure figure)
{
    const std::vector<double> values = sorted(series, figure);
    if (values.empty())
        return std::nullopt;
    return bench::median(values);
}

/// Nothing if the goal is for another shape, or its rival did not run.
std::optional<double> ratio(const Results &results, const Series &series, const Goal &goal)
{
    for (const Series &rival : results.series) {
        if (series.shape != goal.shape || rival.shape != goal.shape || rival.target != goal.rival)
            continue;
        const std::optional<double> ours = median(series, goal.ours);
        if (const double theirs = median(rival, goal.theirs).value_or(0); ours && theirs > 0)
            return *ours / theirs;
    }
    return std::nullopt;
}

std::string cell(std::optional<double> figure)
{
    return figure ? formatFigure(figure) : "-";
}

TableRow rowOf(const Results &results, const Series &series)
{
    const std::vector<double> rates = sorted(series, &Measurement::rate);
    TableRow row{series.shape, series.target, cell(median(series, &Measurement::rate)),
                 formatNumber(rates.front()) + ".." + formatNumber(rates.back()),
                 cell(ratio(results, series, {series.shape.c_str(), baselineName}))};
    for (const auto latency : {&Measurement::pushLatency, &Measurement::deliveryLatency}) {
        for (const double percent : {50, 99}) {
            row.push_back(cell(median(series, [&](const Measurement &round) {
                return (round.*latency).percentileMs(percent);
            })));
        }
    }
    for (const auto part :
         {&CpuPerMessage::broker, &CpuPerMessage::database, &CpuPerMessage::generator}) {
        row.push_back(
            cell(median(series, [&](const Measurement &round) { return round.cpu.*part; })));
    }
    return row;
}

std::vector<TableRow> goalRows(const Results &results)
{
    const auto verdict = [](bool isMet) { return isMet ? "met" : "MISSED"; };
    std::vector<TableRow> rows;
    const auto judge = [&](const Series &series, const Goal &goal) {
        if (const std::optional<double> times = ratio(results, series, goal)) {
            rows.push_back({series.shape + ' ' + goal.words, series.target,
                            formatNumber(*times, 2) + 'x',
                            verdict(*times >= goal.least && *times <= goal.most)});
        }
    };
    for (const Series &series : results.series) {
        for (const Goal &goal : series.isLaneway ? std::span(goals) : std::span<const Goal>())
            judge(series, goal);
        if (series.target == gatewayName)
            judge(series, gatewayGoal);
    }
    for (const auto &[target, megabytes] : results.idleMegabytes) {
        rows.push_back({"idle memory under " + formatNumber(idleGoalMegabytes) + " MB", target,
                        formatNumber(megabytes, 1) + " MB",
                        verdict(megabytes < idleGoalMegabytes)});
    }
    return rows;
}

} // namespace

std::string chartOf(const Results &results)
{
    std::vector<ChartPanel> panels;
    for (const Series &series : results.series) {
        const bool isPaced = series.shape == "paced";
        const std::string title = series.shape
                                  + (isPaced ? ": ms from push to delivery, p50 (less is better)"
                                             : ": messages a second");
        if (panels.empty() || panels.back().title != title)
            panels.push_back({title});
        if (const std::optional<double> value = median(series, isPaced ? deliveryMs<50> : rateOf))
            panels.back().bars.push_back({series.target, *value, series.isLaneway});
    }
    return drawChart(panels);
}

std::string summarise(const Results &results)
{
    std::vector<TableRow> rows{
        {"", "", "Messages", "", "Times", "Push ms", "", "Delivery ms", "", "CPU µs a message"},
        {"Shape", "Target", "a second", "range", "table", "p50", "p99", "p50", "p99", "broker",
         "database", "generator"}};
    for (const Series &series : results.series)
        rows.push_back(rowOf(results, series));

    std::vector<TableRow> verdicts = goalRows(results);
    if (verdicts.empty())
        return formatTable(rows, 2);
    verdicts.insert(verdicts.begin(), {"Goal", "Target", "Result"});
    return formatTable(rows, 2) + '\n' + formatTable(verdicts, 2);
}

} // namespace laneway::bench
