#include "lanewaydtarget.h"

#include "cli/await.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>

namespace laneway::bench {
namespace {

constexpr int patienceMs = 30'000;
constexpr std::string_view announcement = "Laneway is listening on ";

QProcessEnvironment environmentFor(const LanewaydTarget::Options &options)
{
    QProcessEnvironment environment;
    for (const char *name : {"PATH", "HOME", "LANG", "LD_LIBRARY_PATH"}) {
        if (qEnvironmentVariableIsSet(name))
            environment.insert(name, qEnvironmentVariable(name));
    }
    environment.insert("DATABASE_URL", QString::fromStdString(options.connectionString));
    environment.insert("PORT", "0");
    for (const std::string &setting : options.environment) {
        const QString text = QString::fromStdString(setting);
        environment.insert(text.section('=', 0, 0), text.section('=', 1));
    }
    return environment;
}

} // namespace

LanewaydTarget::~LanewaydTarget()
{
    if (m_process.state() == QProcess::NotRunning)
        return;
    m_process.terminate();
    m_process.waitForFinished(patienceMs);
}

QCoro::Task<Result<double>> LanewaydTarget::measureIdleMegabytes()
{
    if (const Result<> started = start(); !started)
        co_return started.error();
    co_await Pause(std::chrono::seconds(2));

    const std::optional<std::int64_t> bytes = residentBytes(int(m_process.processId()));
    if (!bytes)
        co_return Error::internal(m_options.program + " ended while it was idle");
    co_return double(*bytes) / 1e6;
}

QCoro::Task<Result<>> LanewaydTarget::open(Shape shape)
{
    if (const Result<> started = m_broker ? Done{} : start(); !started)
        co_return started;
    co_return co_await m_broker->open(shape);
}

void LanewaydTarget::reachThrough(const Endpoint &endpoint)
{
    m_broker = std::make_unique<BrokerTarget>(
        endpoint, ServerProcesses{int(m_process.processId()), m_options.databasePid},
        m_options.queue);
}

Result<> LanewaydTarget::start()
{
    m_process.setProcessEnvironment(environmentFor(m_options));
    m_process.setProcessChannelMode(QProcess::ForwardedErrorChannel);
    // Ctrl-C is for the benchmark, which stops the broker once it has finished with it.
    m_process.setChildProcessModifier([] {
        setpgid(0, 0);
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    });
    m_process.start(QString::fromStdString(m_options.program), m_options.arguments);
    if (!m_process.waitForStarted(patienceMs)) {
        return Error::invalid("cannot run " + m_options.program + ": "
                              + m_process.errorString().toStdString());
    }

    while (m_process.canReadLine() || m_process.waitForReadyRead(patienceMs)) {
        const std::string line =
            m_process.canReadLine() ? m_process.readLine().trimmed().toStdString() : "";
        if (!line.starts_with(announcement))
            continue;
        const Result<Endpoint> endpoint = Endpoint::parse(line.substr(announcement.size()));
        if (!endpoint)
            return endpoint.error();
        m_endpoint = *endpoint;
        reachThrough(m_endpoint);
        return Done{};
    }
    return Error::internal(m_options.program + " did not start listening");
}

} // namespace laneway::bench
