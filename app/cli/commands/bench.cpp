#include "cli/await.h"
#include "cli/bench/brokertarget.h"
#include "cli/bench/report.h"
#include "cli/bench/workload.h"
#include "cli/contexts.h"
#include "cli/interrupt.h"
#include "cli/invocation.h"

#include <QThread>

#include <climits>

namespace laneway::cli {
namespace {

using namespace bench;

constexpr const char *notes = R"(Shapes, each with 256-byte payloads, dedup, leases and batch acks:
  dense    200 partitions, 100 messages a push, 8 producers, 16 consumers
  sparse   1,000 partitions, 1 message a push, 40 producers, 40 consumers, backlog of 200
  paced    200 single messages a second to 8 waiting consumers, for latency

The run makes a queue of its own and deletes it afterwards. It exits with 2 if a message
was lost, repeated, damaged or delivered out of order.)";

constexpr const char *examples = R"(lanectl bench
lanectl bench sparse --partitions 100000 --seconds 60
lanectl --server http://10.0.0.5:6632 bench paced --rate 1000 -o json)";

int smallNumber(const Invocation &call, const std::string &key)
{
    return int(std::min<std::int64_t>(call.integer(key), INT_MAX));
}

Shape chosenShape(const Invocation &call)
{
    Shape shape = orStop(standardShape(call.text("shape")));
    for (const ShapeNumber &number : shapeNumbers) {
        if (call.has(number.option))
            shape.*number.member = smallNumber(call, number.option);
    }
    orStop(validate(shape));
    return shape;
}

std::optional<int> chosenProcess(const Invocation &call, const std::string &key)
{
    if (!call.has(key))
        return std::nullopt;
    if (!cpuSeconds(smallNumber(call, key)))
        throw Stop{ExitCode::Usage, "there is no process " + call.text(key)};
    return smallNumber(call, key);
}

/// Runs `work` under Qt's own event dispatcher, which costs less for each socket than GLib's. The
/// main thread keeps GLib's for the keychain.
void withoutGlib(const std::function<void()> &work)
{
    qputenv("QT_NO_GLIB", "1");
    const std::unique_ptr<QThread> thread(QThread::create(work));
    thread->start();
    thread->wait();
}

ExitCode runBench(Invocation &call)
{
    const Shape shape = chosenShape(call);
    const Timing timing{call.number("warm-up"), call.number("seconds"),
                        call.number("drain-timeout")};
    orStop(validate(timing));
    const ServerProcesses processes{.broker = chosenProcess(call, "broker-pid"),
                                    .database = chosenProcess(call, "database-pid")};
    const Context context = chosenContext(call);
    if (context.profile.isProduction && !call.flag("yes"))
        throw Stop{ExitCode::Usage, context.name() + " is a production cell; add --yes to load it"};
    const CellAddress address = addressOf(context, call);
    const Endpoint endpoint =
        orStop(Endpoint::parse(address.urls.value(0).toStdString(), address.token.toStdString()));

    catchInterrupts();
    const ProgressHandler onProgress = call.flag("quiet") ? ProgressHandler() : printProgress;
    Result<Measurement> measurement = Error{};
    ExitCode failure = ExitCode::Failure;
    withoutGlib([&] {
        BrokerTarget target(endpoint, processes);
        measurement = runToEnd(runWorkload(target, shape, timing, onProgress));
        failure = wasInterrupted()           ? ExitCode::Interrupted
                  : target.wasDeniedAccess() ? ExitCode::AccessDenied
                                             : ExitCode::Failure;
    });
    if (!measurement)
        return reportFailure(failure, measurement.error().message);

    if (call.output().isForPeople())
        print(reportAsTable(shape, *measurement));
    else
        call.output().show(Document::of(reportAsJson(shape, *measurement)));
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

void addBenchCommand(Commands &commands)
{
    const Timing usual;
    const auto seconds = [](double count) { return QByteArray::number(count).toStdString(); };
    Options options{
        {"[SHAPE]", Kind::Text, "dense, sparse or paced", "", "dense"},
        {"--shape", Kind::Text, "The same as SHAPE"},
        {"--seconds", Kind::Number, "Time to measure for", "", seconds(usual.seconds)},
        {"--warm-up", Kind::Number, "Seconds before measuring", "", seconds(usual.warmUpSeconds)},
        {"--drain-timeout", Kind::Number,
         "Seconds without a delivery after which the rest count as lost", "",
         seconds(usual.drainTimeoutSeconds)},
        {"--broker-pid", Kind::Integer, "The broker's process (default the owner of its port)"},
        {"--database-pid", Kind::Integer, "PostgreSQL's main process (default the broker's)"},
        {"-y,--yes", Kind::Flag, "Go ahead even on a production cell"}};
    for (const ShapeNumber &number : shapeNumbers)
        options.push_back({std::string("--") + number.option, Kind::Integer, number.meaning});
    commands.push_back({"bench", "Measure a broker's rate and latency, and verify what it delivers",
                        options, examples, runBench, notes});
}

} // namespace laneway::cli
