#include "api/broker.h"
#include "demo/demo.h"
#include "localcell/localcell.h"
#include "server/databaseaddress.h"
#include "server/logging.h"
#include "server/process.h"
#include "server/settings.h"

#include <QCoreApplication>
#include <QDir>
#include <QLoggingCategory>
#include <QUrl>

#include <cstdio>

namespace laneway {
namespace {

Q_LOGGING_CATEGORY(logServer, "laneway.server")

/// Printed whatever the log level.
int fail(const Error &error)
{
    std::fprintf(stderr, "lanewayd: %s\n", error.message.c_str());
    return 1;
}

QString urlOf(const QHostAddress &address, std::uint16_t port)
{
    QUrl url("http://");
    url.setHost(address.toString());
    url.setPort(port);
    return url.toString();
}

/// One run of the broker, from binding its port to stopping its database.
class Daemon
{
public:
    Daemon(Settings settings, std::stop_source stop)
        : m_settings(std::move(settings)), m_stop(std::move(stop)), m_broker(m_settings.broker)
    {
    }

    /// Returns the exit code.
    int run()
    {
        const Result<std::uint16_t> port = m_broker.listen();
        if (!port)
            return fail(port.error());
        if (m_settings.offersDemo())
            offerDemo(*port);
        if (m_settings.usesLocalCell()) {
            const Result<> started = startLocalCell();
            if (m_stop.stop_requested())
                return 0;
            if (!started)
                return fail(started.error());
        }

        QCoro::Task<> starting = start(*port);
        std::optional<QCoro::Task<>> stopping;
        const std::stop_callback onStop(m_stop.get_token(), [&] {
            QMetaObject::invokeMethod(
                QCoreApplication::instance(), [&] { stopping.emplace(stop(std::move(starting))); },
                Qt::QueuedConnection);
        });
        QCoreApplication::exec();
        return m_exitCode;
    }

private:
    Result<> startLocalCell()
    {
        auto cell = LocalCell::start(
            m_settings.dataPath(),
            {.binaryDirectory = QString::fromStdString(m_settings.postgresBinaryDirectory),
             .restartsDatabase = true,
             .cancellation = m_stop.get_token()});
        if (!cell)
            return cell.error();
        m_cell = std::move(*cell);
        m_settings.database.parameters = {{"dbname", m_cell->connectionString()}};
        return Done{};
    }

    void offerDemo(std::uint16_t port)
    {
        QHostAddress address = m_settings.broker.http.address;
        if (address == QHostAddress::AnyIPv4)
            address = QHostAddress::LocalHost;
        else if (address == QHostAddress::AnyIPv6)
            address = QHostAddress::LocalHostIPv6;
        const Result<Endpoint> self = Endpoint::parse(urlOf(address, port).toStdString());
        if (!self) {
            qCWarning(logServer, "There can be no demo: %s", self.error().message.c_str());
            return;
        }
        m_demo.emplace(*self);
        m_broker.offerDemo({[this] { return m_demo->isRunning(); },
                            [this](bool isOn) { m_demo->setRunning(isOn); }});
    }

    QCoro::Task<> start(std::uint16_t port)
    {
        const Result<> started = co_await m_broker.start(m_settings.database);
        if (m_stop.stop_requested())
            co_return;
        if (started) {
            if (m_demo && m_settings.demo == true)
                m_demo->setRunning(true);
            printBanner(port);
        } else {
            m_exitCode = fail(started.error());
            m_stop.request_stop();
        }
    }

    QCoro::Task<> stop(QCoro::Task<> starting)
    {
        if (m_exitCode == 0)
            qCInfo(logServer, "Stopping");
        if (m_demo)
            co_await m_demo->finish();
        co_await m_broker.stop();
        co_await starting;
        QCoreApplication::exit();
    }

    void printBanner(std::uint16_t port) const
    {
        const QString url = urlOf(m_settings.broker.http.address, port);
        const std::string home =
            m_cell ? m_settings.dataPath().toStdString() : describeDatabase(m_settings.address);
        std::printf("Laneway is listening on %s\nIts data is in %s\nPress Ctrl-C to stop.\n",
                    qUtf8Printable(url), home.c_str());
        std::fflush(stdout);
    }

    Settings m_settings;
    std::stop_source m_stop;
    /// Declared before the broker, so that the database outlives its connections.
    std::unique_ptr<LocalCell> m_cell;
    std::optional<Demo> m_demo;
    Broker m_broker;
    int m_exitCode = 0;
};

} // namespace
} // namespace laneway

int main(int argc, char **argv)
{
    using namespace laneway;

    const Result<Settings> settings = readSettings({argv + 1, argv + argc}, processEnvironment());
    if (!settings)
        return fail(settings.error());
    if (!settings->answer.empty()) {
        std::fputs(settings->answer.c_str(), stdout);
        return 0;
    }

    // The environment can be changed safely only while there is one thread.
    qputenv("QT_NO_GLIB", "1");
    if (settings->usesLocalCell())
        LocalCell::clearLibpqEnvironment();
    prepareForManyConnections();
    const std::stop_source stop;
    const StopSignals stopSignals(stop);

    const QCoreApplication application(argc, argv);
    startLogging(settings->logRules);
    for (const std::string &notice : settings->notices)
        qCWarning(logServer, "%s", notice.c_str());
    return Daemon(*settings, stop).run();
}
