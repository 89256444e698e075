#include "parts.h"

#include <QCoreApplication>
#include <QElapsedTimer>
#include <QProcess>
#include <QTemporaryDir>
#include <QThread>

#include <algorithm>
#include <cmath>

namespace laneway::bench {
namespace {

constexpr int warmStarts = 5;
constexpr int memorySamples = 10;
constexpr int patienceMs = 20'000;

/// The console, with its settings and caches in `home`. Qt logs each frame that it draws.
class Program
{
public:
    Program(const test::ApiClient &broker, const QTemporaryDir &home)
    {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        for (const char *name : {"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"})
            environment.insert(name, home.path());
        environment.insert("QT_LOGGING_RULES", "qt.scenegraph.time.renderloop.debug=true");
        environment.insert("QT_FORCE_STDERR_LOGGING", "1");
        m_process.setProcessEnvironment(environment);
        m_process.setProcessChannelMode(QProcess::MergedChannels);
        m_process.start(QCoreApplication::applicationDirPath() + "/../../bin/laneway",
                        {"--connect", urlOf(broker) + "/#/overview"});
    }

    ~Program()
    {
        m_process.kill();
        m_process.waitForFinished();
    }

    Q_DISABLE_COPY_MOVE(Program)

    /// Waits for a frame that no earlier call has seen.
    bool awaitFrame()
    {
        QByteArray log;
        while (!log.toLower().contains("frame rendered")) {
            if (!m_process.waitForReadyRead(patienceMs))
                return giveUp("The console drew nothing: " + m_process.errorString() + '\n' + log);
            log += m_process.readAll();
        }
        return true;
    }

    [[nodiscard]] qint64 id() const { return m_process.processId(); }

private:
    QProcess m_process;
};

} // namespace

bool measureWindow(const test::ApiClient &broker)
{
    const QTemporaryDir home;
    QList<qint64> times;
    for (int start = 0; start <= warmStarts; ++start) {
        QElapsedTimer clock;
        clock.start();
        Program program(broker, home);
        if (!program.awaitFrame())
            return false;
        times.append(clock.elapsed());
    }
    const qint64 first = times.takeFirst();
    std::ranges::sort(times);
    report("Window", QString("first start %1 ms; later starts %2 ms (%3 to %4)")
                         .arg(first)
                         .arg(times[warmStarts / 2])
                         .arg(times.first())
                         .arg(times.last()));
    return true;
}

bool measureMemory(const test::ApiClient &broker, double minutes)
{
    const QTemporaryDir home;
    Program program(broker, home);
    QElapsedTimer clock;
    clock.start();
    int round = 0;
    for (int sample = 1; sample <= memorySamples; ++sample) {
        double most = 0;
        while (double(clock.elapsed()) < minutes * 60'000 * sample / memorySamples) {
            // Traffic that rises and falls gives every refresh a new line to draw.
            ++round;
            const int count = 25 + int(20 * std::sin(round / 10.0));
            broker.push(benchQueue, "traffic", test::numberedIds(test::uniqueName() + '-', count));
            broker.popPartition(benchQueue, "traffic", "batch=25&autoAck=true");
            QThread::msleep(500);
            if (!program.awaitFrame())
                return false;
            most = std::max(most, residentMegabytes(program.id()));
        }
        report(QString("Memory to %1 min").arg(minutes * sample / memorySamples),
               QString("%1 MB").arg(most, 0, 'f', 0));
    }
    return true;
}

} // namespace laneway::bench
