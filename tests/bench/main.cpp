#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/table.h"
#include "comparison.h"
#include "localcell/localcell.h"
#include "scale/scalebench.h"

#include <CLI/CLI.hpp>
#include <QCoreApplication>
#include <QDir>

#include <iostream>

using namespace laneway;

namespace {

constexpr const char *footer = R"(Targets:
  laneway       lanewayd, driven as by `lanectl bench`
  gateway       the same behind `lanewayd gateway`; unless named, it runs only the dense shape
  table         the baseline: a jsonb row a message, claimed with FOR UPDATE SKIP LOCKED
  table-listen  the same, woken by NOTIFY; unless named, it runs only the paced shape
  redis         Redis Streams, with appendfsync always
  rabbitmq      RabbitMQ quorum queues, with publisher confirms
  nats          NATS JetStream, which answers before it syncs

The timers shape runs only on laneway: how fast 100,000 timers that are due at once fire, how late
one is on an idle broker, and the dense rate beside 1,000,000 pending timers.

So does the operations shape. It fills a large cell, which takes minutes and 6 GB. Its parts:
  answers         how long first pages, previews and searches take on that cell
  consoles        the CPU that twenty open consoles add to the dense shape there
  small-consoles  the same on a cell with only the dense queue

The scale shapes run only on laneway, and only when they are named:
)";

constexpr const char *examples = R"(
Examples:
  ./dev bench
  ./dev bench --shape soak,snapshot --size 0.1
  ./dev bench --shape dense --rounds 1
  ./dev bench --shape operations --parts none --cell-dir /tmp/large && lanewayd --data-dir /tmp/large
  ./dev bench --target laneway --lanewayd /tmp/before/lanewayd --lanewayd build/bin/lanewayd)";

void addOptions(CLI::App &program, bench::ComparisonOptions &options)
{
    std::vector<std::string> shapes = options.shapes;
    for (const bench::ScaleShape &shape : bench::scaleShapes())
        shapes.emplace_back(shape.name);
    program.add_option("--shape,--shapes", options.shapes, "Default: all but the scale shapes")
        ->delimiter(',')
        ->check(CLI::IsMember(shapes));
    program.add_option("--target,--targets", options.targets, "Default: all")
        ->delimiter(',')
        ->check(CLI::IsMember(
            {"laneway", "gateway", "table", "table-listen", "redis", "rabbitmq", "nats"}));
    program.add_option("--seconds", options.timing.seconds, "Time to measure each run for")
        ->capture_default_str();
    program.add_option("--warm-up", options.timing.warmUpSeconds, "Seconds before measuring")
        ->capture_default_str();
    program.add_option("--rounds", options.rounds, "Runs of each shape on each target")
        ->capture_default_str()
        ->check(CLI::Range(1, 1000));
    program
        .add_option("--lanewayd", options.lanewaydPaths,
                    "A broker to measure in place of this build's; repeat it to compare builds")
        ->check(CLI::ExistingFile);
    program.add_option("--env", options.brokerEnvironment, "A setting for the broker; repeatable")
        ->type_name("NAME=VALUE")
        ->check([](const std::string &setting) {
            return setting.find('=', 1) == std::string::npos ? "must be NAME=VALUE" : "";
        });
    program
        .add_option_function<int>(
            "--table-poll-ms", [&](int ms) { options.tablePollMs = ms; },
            "The table's sleep after an empty claim (default: 250, or 10 when paced)")
        ->check(CLI::Range(0, 500));
    program.add_option("--chart", options.chartPath, "Saves the comparison as an SVG chart")
        ->type_name("FILE");
    program
        .add_option("--size", options.size, "The part of their full size to run scale shapes at")
        ->capture_default_str()
        ->check(CLI::Range(0.01, 10.0));
    program.add_option("--parts", options.operationsParts, "Of the operations shape. Default: all")
        ->delimiter(',')
        ->check(CLI::IsMember({"answers", "consoles", "small-consoles", "none"}));
    program.add_option("--cell-partitions", options.cellSize.partitions, "In the large cell")
        ->capture_default_str()
        ->check(CLI::Range(10'000, 10'000'000));
    program.add_option("--cell-dead-letters", options.cellSize.deadLetters, "In the large cell")
        ->capture_default_str()
        ->check(CLI::Range(100, 10'000'000));
    program.add_option("--cell-dir", options.cellDirectory,
                       "Keeps the large cell there, for later runs or for lanewayd --data-dir");
}

} // namespace

int main(int argc, char **argv)
{
    LocalCell::clearLibpqEnvironment();
    // Qt's own event dispatcher costs less for each socket than GLib's.
    qputenv("QT_NO_GLIB", "1");
    const QCoreApplication application(argc, argv);

    const QString lanewayd =
        QDir::cleanPath(QCoreApplication::applicationDirPath() + "/../../bin/lanewayd");
    bench::ComparisonOptions options{.lanewaydPaths = {lanewayd.toStdString()}};
    CLI::App program("Measures Laneway beside a plain table and other brokers.", "./dev bench");
    std::vector<TableRow> scale;
    for (const bench::ScaleShape &shape : bench::scaleShapes())
        scale.push_back({"  " + std::string(shape.name), std::string(shape.about)});
    program.footer(footer + formatTable(scale, 2) + examples);
    addOptions(program, options);
    try {
        program.parse(argc, argv);
    } catch (const CLI::ParseError &error) {
        return int(program.exit(error) == 0 ? ExitCode::Success : ExitCode::Usage);
    }

    catchInterrupts();
    const Result<> compared = bench::compareTargets(options);
    if (compared)
        return int(ExitCode::Success);
    std::cerr << "bench: " << compared.error().message << '\n';
    if (wasInterrupted())
        return int(ExitCode::Interrupted);
    return int(compared.error().kind == Error::Kind::Invalid ? ExitCode::Usage : ExitCode::Failure);
}
