#include "cli/bench/report.h"

#include "cli/table.h"
#include "model/jsonwriter.h"

#include <cmath>
#include <cstdio>

namespace laneway::bench {
namespace {

struct Percentile {
    double percent;
    const char *heading;
    const char *jsonKey;
};

constexpr std::array<Percentile, 5> percentiles{{{50, "p50", "p50"},
                                                 {90, "p90", "p90"},
                                                 {99, "p99", "p99"},
                                                 {99.9, "p99.9", "p999"},
                                                 {100, "max", "max"}}};

std::optional<double> rounded(std::optional<double> figure)
{
    return figure ? std::optional(std::round(*figure * 1000) / 1000) : std::nullopt;
}

std::string describe(const Shape &shape)
{
    std::string text = shape.name + ':';
    for (const ShapeNumber &number : shapeNumbers) {
        if (const int value = shape.*number.member; value != 0)
            text += std::string(" ") + number.option + '=' + std::to_string(value);
    }
    return text;
}

std::string latencyTable(const Measurement &measurement)
{
    std::vector<TableRow> rows{{"Latency (ms)"}, {"  push"}, {"  push to delivery"}};
    for (const Percentile &column : percentiles) {
        rows[0].emplace_back(column.heading);
        rows[1].push_back(formatFigure(measurement.pushLatency.percentileMs(column.percent)));
        rows[2].push_back(formatFigure(measurement.deliveryLatency.percentileMs(column.percent)));
    }
    return formatTable(rows, 1);
}

void writeLatency(JsonWriter &json, std::string_view key, const Histogram &latency)
{
    json.key(key).beginObject();
    for (const Percentile &percentile : percentiles)
        json.field(percentile.jsonKey, rounded(latency.percentileMs(percentile.percent)));
    json.endObject();
}

} // namespace

std::string reportAsTable(const Shape &shape, const Measurement &measurement)
{
    const std::string rates =
        formatTable({{"Messages a second"},
                     {"  delivered and acked", formatNumber(measurement.rate())},
                     {"  pushed", formatNumber(measurement.pushRate())}},
                    1);
    const std::string cpu =
        formatTable({{"CPU a message (µs)"},
                     {"  broker", formatFigure(measurement.cpu.broker)},
                     {"  database", formatFigure(measurement.cpu.database)},
                     {"  load generator", formatFigure(measurement.cpu.generator)}},
                    1);
    return describe(shape) + "\n\n" + rates + '\n' + latencyTable(measurement) + '\n' + cpu
           + "\nMeasured for " + formatNumber(measurement.seconds, 1) + " s. Checked "
           + formatNumber(double(measurement.verified))
           + " messages: " + describe(measurement.violations) + ".\n";
}

std::string reportAsJson(const Shape &shape, const Measurement &measurement)
{
    JsonWriter json;
    json.beginObject().key("shape").beginObject().field("name", shape.name);
    for (const ShapeNumber &number : shapeNumbers)
        json.field(number.jsonKey, shape.*number.member);
    json.field("payloadBytes", payloadBytes).endObject();

    json.field("seconds", rounded(measurement.seconds));
    json.field("pushed", measurement.pushed).field("acked", measurement.acked);
    json.field("messagesPerSecond", rounded(measurement.rate()));
    json.field("pushedPerSecond", rounded(measurement.pushRate()));
    writeLatency(json, "pushLatencyMs", measurement.pushLatency);
    writeLatency(json, "deliveryLatencyMs", measurement.deliveryLatency);

    json.key("cpuMicrosecondsPerMessage").beginObject();
    json.field("broker", rounded(measurement.cpu.broker));
    json.field("database", rounded(measurement.cpu.database));
    json.field("generator", rounded(measurement.cpu.generator)).endObject();

    const Violations &violations = measurement.violations;
    json.key("verification").beginObject();
    json.field("passed", !violations.any()).field("messages", measurement.verified);
    json.field("lost", violations.lost).field("duplicated", violations.duplicated);
    json.field("reordered", violations.reordered).field("damaged", violations.damaged);
    return json.endObject().endObject().take() + '\n';
}

std::string formatFigure(std::optional<double> figure)
{
    if (!figure)
        return "unknown";
    return formatNumber(*figure, *figure < 10 ? 2 : *figure < 100 ? 1 : 0);
}

void printProgress(const Progress &progress)
{
    constexpr std::array phaseNames{"warming up", "measuring", "draining", "stopped"};
    std::fprintf(stderr, "%4.0f s  %-10s  %9s messages a second, backlog %s\n",
                 progress.elapsedSeconds, phaseNames[std::size_t(progress.phase)],
                 formatNumber(progress.rate).c_str(),
                 formatNumber(double(progress.backlog)).c_str());
}

} // namespace laneway::bench
