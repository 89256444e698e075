#include "summary.h"

#include "cli/bench/report.h"
#include "cli/table.h"
#include "median.h"

#include <algorithm>

namespace laneway::bench {
namespace {

/// The least multiple of the baseline's rate, by shape.
const std::map<std::string, double> rateGoals{{"dense", 4}, {"sparse", 1}};
/// The least share of the direct dense rate that a gateway must keep.
constexpr double gatewayGoalPercent = 70;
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

std::optional<double> ratioTo(std::string_view target, const Results &results, const Series &series)
{
    for (const Series &other : results.series) {
        if (other.shape != series.shape || other.target != target)
            continue;
        if (const double baseline = median(other, &Measurement::rate).value_or(0); baseline > 0)
            return median(series, &Measurement::rate).value_or(0) / baseline;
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
                 cell(ratioTo(baselineName, results, series))};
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
    for (const Series &series : results.series) {
        const auto goal = rateGoals.find(series.shape);
        const std::optional<double> ratio = ratioTo(baselineName, results, series);
        if (!series.isLaneway || goal == rateGoals.end() || !ratio)
            continue;
        rows.push_back({series.shape + " rate at least " + formatNumber(goal->second) + "x table",
                        series.target, formatNumber(*ratio, 2) + 'x',
                        verdict(*ratio >= goal->second)});
    }
    for (const Series &series : results.series) {
        const std::optional<double> ratio = ratioTo("laneway", results, series);
        if (series.target == gatewayName && series.shape == "dense" && ratio) {
            rows.push_back(
                {"dense rate at least " + formatNumber(gatewayGoalPercent) + "% of direct",
                 series.target, formatNumber(100 * *ratio) + '%',
                 verdict(100 * *ratio >= gatewayGoalPercent)});
        }
    }
    for (const auto &[target, megabytes] : results.idleMegabytes) {
        rows.push_back({"idle memory under " + formatNumber(idleGoalMegabytes) + " MB", target,
                        formatNumber(megabytes, 1) + " MB",
                        verdict(megabytes < idleGoalMegabytes)});
    }
    return rows;
}

} // namespace

std::string summarise(const Results &results)
{
    std::vector<TableRow> rows{
        {"", "", "Messages", "", "Times", "Push ms", "", "Delivery ms", "", "CPU µs a message"},
        {"Shape", "Target", "a second", "range", "table", "p50", "p99", "p50", "p99", "broker",
         "database", "generator"}};
    for (const Series &series : results.series)
        rows.push_back(rowOf(results, series));

    std::vector<TableRow> goals = goalRows(results);
    if (goals.empty())
        return formatTable(rows, 2);
    goals.insert(goals.begin(), {"Goal", "Target", "Result"});
    return formatTable(rows, 2) + '\n' + formatTable(goals, 2);
}

} // namespace laneway::bench
