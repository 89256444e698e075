#include "cli/await.h"
#include "cli/bench/brokertarget.h"
#include "cli/bench/report.h"
#include "cli/bench/workload.h"
#include "cli/command.h"
#include "cli/interrupt.h"

#include <CLI/CLI.hpp>

#include <iostream>

namespace laneway {
namespace {

using namespace bench;

constexpr const char *footer = R"(Shapes, each with 256-byte payloads, dedup, leases and batch acks:
  dense    200 partitions, 100 messages a push, 8 producers, 16 consumers
  sparse   1,000 partitions, 1 message a push, 40 producers, 40 consumers, backlog of 200
  paced    200 single messages a second to 8 waiting consumers, for latency

The run makes a queue of its own and deletes it afterwards. It exits with 2 if a message
was lost, repeated, damaged or delivered out of order.

Examples:
  lanectl bench
  lanectl bench sparse --partitions 100000 --seconds 60
  lanectl --server http://10.0.0.5:6632 bench paced --rate 1000 -o json)";

struct BenchOptions {
    std::string shapeName = "dense";
    /// Holds only the numbers that were given.
    Shape overrides;
    std::vector<std::pair<const CLI::Option *, int Shape::*>> numbers;
    Timing timing;
    ServerProcesses processes;
};

Result<Shape> chosenShape(const BenchOptions &options)
{
    Result<Shape> shape = standardShape(options.shapeName);
    if (!shape)
        return shape;
    for (const auto &[option, member] : options.numbers) {
        if (option->count() > 0)
            (*shape).*member = options.overrides.*member;
    }
    if (const Result<> valid = validate(*shape); !valid)
        return valid.error();
    return shape;
}

ExitCode runBench(const BenchOptions &options, const GlobalOptions &global)
{
    const Result<Endpoint> endpoint = Endpoint::parse(global.server, global.token);
    if (!endpoint)
        return reportFailure(ExitCode::Usage, endpoint.error().message);
    const Result<Shape> shape = chosenShape(options);
    if (!shape)
        return reportFailure(ExitCode::Usage, shape.error().message);
    if (const Result<> valid = validate(options.timing); !valid)
        return reportFailure(ExitCode::Usage, valid.error().message);
    for (const auto &pid : {options.processes.broker, options.processes.database}) {
        if (pid && !cpuSeconds(*pid))
            return reportFailure(ExitCode::Usage, "there is no process " + std::to_string(*pid));
    }

    catchInterrupts();
    BrokerTarget target(*endpoint, options.processes);
    const ProgressHandler onProgress = global.isQuiet ? ProgressHandler() : printProgress;
    const Result<Measurement> measurement =
        runToEnd(runWorkload(target, *shape, options.timing, onProgress));
    const ExitCode failure = wasInterrupted()           ? ExitCode::Interrupted
                             : target.wasDeniedAccess() ? ExitCode::AccessDenied
                                                        : ExitCode::Failure;
    if (!measurement)
        return reportFailure(failure, measurement.error().message);

    const auto format = global.output == OutputFormat::Json ? reportAsJson : reportAsTable;
    std::cout << format(*shape, *measurement);
    ExitCode code = ExitCode::Success;
    if (measurement->closeError)
        code = reportFailure(failure, measurement->closeError->message);
    if (measurement->violations.any()) {
        code = reportFailure(ExitCode::Failure,
                             "verification failed: " + describe(measurement->violations));
    }
    return code;
}

} // namespace

Command addBenchCommand(CLI::App &program)
{
    const auto options = std::make_shared<BenchOptions>();
    CLI::App *parser = program.add_subcommand(
        "bench", "Measure a broker's rate and latency, and verify what it delivers");
    parser->footer(footer);

    parser->add_option("shape,--shape", options->shapeName, "dense (default), sparse or paced");
    parser->add_option("--seconds", options->timing.seconds, "Time to measure for")
        ->capture_default_str();
    parser->add_option("--warm-up", options->timing.warmUpSeconds, "Seconds before measuring")
        ->capture_default_str();
    parser
        ->add_option("--drain-timeout", options->timing.drainTimeoutSeconds,
                     "Seconds without a delivery after which the rest count as lost")
        ->capture_default_str();
    for (const ShapeNumber &number : shapeNumbers) {
        const CLI::Option *option = parser->add_option(
            std::string("--") + number.option, options->overrides.*number.member, number.meaning);
        options->numbers.emplace_back(option, number.member);
    }
    parser->add_option_function<int>(
        "--broker-pid", [options](int pid) { options->processes.broker = pid; },
        "The broker's process (default: the owner of the server's port)");
    parser->add_option_function<int>(
        "--database-pid", [options](int pid) { options->processes.database = pid; },
        "PostgreSQL's main process (default: the one the broker uses)");

    return {parser, [options](const GlobalOptions &global) { return runBench(*options, global); }};
}

} // namespace laneway
