#include "comparison.h"

#include "benchdatabase.h"
#include "cli/await.h"
#include "cli/bench/workload.h"
#include "cli/interrupt.h"
#include "cli/table.h"
#include "gatewaytarget.h"
#include "opsbench.h"
#include "peers/peers.h"
#include "scale/scalebench.h"
#include "summary.h"
#include "tabletarget.h"
#include "timerbench.h"

#include <fstream>
#include <iostream>

namespace laneway::bench {
namespace {

struct Contender {
    /// What --target selects.
    std::string kind;
    std::string name;
    std::function<std::unique_ptr<Target>()> makeTarget;
    /// The one shape that is worth running, unless the target is asked for by name; or empty.
    std::string onlyShape;
};

bool isSelected(const ComparisonOptions &options, const std::string &kind)
{
    return options.targets.empty() || std::ranges::count(options.targets, kind) > 0;
}

constexpr std::string_view timersShape = "timers";
constexpr std::string_view operationsShape = "operations";

class Comparison
{
public:
    explicit Comparison(const ComparisonOptions &options) : m_options(options) {}

    Result<> run();

private:
    /// One target under one shape.
    struct Heat {
        Shape shape;
        Contender contender;
    };

    [[nodiscard]] LanewaydTarget::Options optionsFor(const std::string &program) const;
    Result<> addBrokers();
    void addGateway();
    void addTables();
    void addPeers();
    void planHeats();
    Result<> runHeat(std::size_t index, int round);
    Result<> runTimers();
    Result<> runOperations();
    Result<> runScale();

    const ComparisonOptions &m_options;
    BenchDatabase m_database;
    std::vector<Contender> m_contenders;
    /// The builds of the broker, by name.
    std::map<std::string, LanewaydTarget::Options> m_brokers;
    /// In step with the results' series.
    std::vector<Heat> m_heats;
    Results m_results;
};

Result<> Comparison::run()
{
    if (Result<> started = m_database.start(); !started)
        return started;
    std::cout << m_database.describe() << std::flush;

    if (Result<> added = addBrokers(); !added)
        return added;
    addGateway();
    addTables();
    addPeers();
    planHeats();

    // Interleaving spreads the machine's moods over all targets, and alternating the direction
    // keeps any from always following the same one.
    for (int round = 1; round <= m_options.rounds; ++round) {
        for (std::size_t step = 0; step < m_heats.size(); ++step) {
            const std::size_t index = round % 2 == 1 ? step : m_heats.size() - 1 - step;
            if (Result<> ran = runHeat(index, round); !ran)
                return ran;
        }
    }

    if (!m_heats.empty()) {
        std::cout << "\nMedians of " << m_options.rounds << " x " << m_options.timing.seconds
                  << " s, each after " << m_options.timing.warmUpSeconds << " s of warm-up. Every "
                  << "message arrived once; the tables are not held to partition order.\n\n"
                  << summarise(m_results) << std::flush;
    }
    if (!m_options.chartPath.empty()
        && !(std::ofstream(m_options.chartPath) << chartOf(m_results) << std::flush))
        return Error::internal("cannot write the chart to " + m_options.chartPath);
    if (Result<> ran = runTimers(); !ran)
        return ran;
    if (Result<> ran = runOperations(); !ran)
        return ran;
    return runScale();
}

Result<> Comparison::runScale()
{
    for (const ScaleShape &shape : scaleShapes()) {
        if (std::ranges::count(m_options.shapes, shape.name) == 0)
            continue;
        for (const auto &[name, broker] : m_brokers) {
            const std::string label = std::string(shape.name) + " on " + name;
            const Result<std::string> report = measureScale(shape, m_database, broker, m_options);
            if (!report)
                return Error::internal(label + ": " + report.error().message);
            std::cout << '\n' << label << "\n\n" << *report << std::flush;
        }
    }
    return Done{};
}

Result<> Comparison::runOperations()
{
    if (std::ranges::count(m_options.shapes, operationsShape) == 0)
        return Done{};
    for (const auto &[name, broker] : m_brokers) {
        std::cout << "\nOperations on " << name << ", medians of " << m_options.rounds << ".\n";
        if (const Result<> ran = measureOperations(m_database, broker, m_options); !ran)
            return Error::internal("operations on " + name + ": " + ran.error().message);
    }
    return Done{};
}

Result<> Comparison::runTimers()
{
    if (std::ranges::count(m_options.shapes, timersShape) == 0)
        return Done{};
    for (const auto &[name, broker] : m_brokers) {
        const Result<std::string> report =
            measureTimers(m_database, broker, m_options.timing, m_options.rounds);
        if (!report)
            return Error::internal("timers on " + name + ": " + report.error().message);
        std::cout << "\nTimers on " << name << ", medians of " << m_options.rounds << ".\n\n"
                  << *report;
    }
    return Done{};
}

Result<> Comparison::addBrokers()
{
    if (!isSelected(m_options, "laneway"))
        return Done{};

    for (const std::string &path : m_options.lanewaydPaths) {
        std::string name = "laneway";
        if (m_options.lanewaydPaths.size() > 1) {
            name += '-' + std::to_string(m_contenders.size() + 1);
            std::cout << name << "   " << path << '\n';
        }
        const LanewaydTarget::Options options = optionsFor(path);
        m_brokers.emplace(name, options);
        m_contenders.push_back(
            {"laneway", name, [options] { return std::make_unique<LanewaydTarget>(options); }});

        if (Result<> reset = m_database.reset(); !reset)
            return reset;
        LanewaydTarget idle(options);
        const Result<double> megabytes = runToEnd(idle.measureIdleMegabytes());
        if (!megabytes)
            return megabytes.error();
        m_results.idleMegabytes[name] = *megabytes;
    }
    return Done{};
}

void Comparison::addGateway()
{
    const std::string name(gatewayName);
    const LanewaydTarget::Options options = optionsFor(m_options.lanewaydPaths.back());
    if (isSelected(m_options, name))
        m_contenders.push_back(
            {name, name, [options] { return std::make_unique<GatewayTarget>(options); }, "dense"});
}

LanewaydTarget::Options Comparison::optionsFor(const std::string &program) const
{
    return {.program = program,
            .connectionString = m_database.connectionString(),
            .databasePid = m_database.processId(),
            .environment = m_options.brokerEnvironment};
}

void Comparison::addTables()
{
    const auto add = [&](const std::string &name, bool listens) {
        const TableTarget::Options options{.connectionString = m_database.connectionString(),
                                           .databasePid = m_database.processId(),
                                           .listens = listens,
                                           .pollMs = m_options.tablePollMs};
        if (isSelected(m_options, name)) {
            m_contenders.push_back({name, name,
                                    [options] { return std::make_unique<TableTarget>(options); },
                                    listens ? "paced" : ""});
        }
    };
    add(baselineName, false);
    add("table-listen", true);
}

void Comparison::addPeers()
{
    for (const auto &[name, make] :
         {std::pair("redis", &makeRedisTarget), std::pair("rabbitmq", &makeRabbitTarget),
          std::pair("nats", &makeNatsTarget)}) {
        if (isSelected(m_options, name))
            m_contenders.push_back({name, name, make});
    }
}

void Comparison::planHeats()
{
    for (const std::string &name : m_options.shapes) {
        // The other shapes are not compared between targets.
        const Result<Shape> shape = standardShape(name);
        if (!shape)
            continue;
        for (const Contender &contender : m_contenders) {
            if (!contender.onlyShape.empty() && contender.onlyShape != name
                && m_options.targets.empty())
                continue;
            m_heats.push_back({*shape, contender});
            m_results.series.push_back({name, contender.name, contender.kind == "laneway"});
        }
    }
}

Result<> Comparison::runHeat(std::size_t index, int round)
{
    if (wasInterrupted())
        return Error::internal("interrupted");
    if (Result<> reset = m_database.reset(); !reset)
        return reset;

    const auto &[shape, contender] = m_heats[index];
    const std::string label = shape.name + " on " + contender.name;
    const std::unique_ptr<Target> target = contender.makeTarget();
    Result<Measurement> measurement = runToEnd(runWorkload(*target, shape, m_options.timing));
    if (!measurement)
        return Error::internal(label + ": " + measurement.error().message);
    if (measurement->closeError)
        return Error::internal(label + ": " + measurement->closeError->message);
    if (measurement->violations.any())
        return Error::internal(label + ": " + describe(measurement->violations));

    std::cerr << "round " << round << " of " << m_options.rounds << ", " << label << ": "
              << formatNumber(measurement->rate()) << " messages a second ("
              << formatNumber(measurement->pushRate()) << " pushed)\n";
    m_results.series[index].rounds.push_back(std::move(*measurement));
    return Done{};
}

} // namespace

Result<> compareTargets(const ComparisonOptions &options)
{
    if (Result<> valid = validate(options.timing); !valid)
        return valid;
    return Comparison(options).run();
}

} // namespace laneway::bench
