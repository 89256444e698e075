#include "server/host.h"

#include "demo/demo.h"
#include "localcell/localcell.h"
#include "server/cellkeys.h"
#include "server/databaseaddress.h"

#include <QEventLoop>
#include <QLoggingCategory>
#include <QUrl>

namespace laneway {
namespace {

Q_LOGGING_CATEGORY(logServer, "laneway.server")

QString urlOf(const QHostAddress &address, std::uint16_t port, bool usesTls)
{
    QUrl url(usesTls ? "https://" : "http://");
    url.setHost(address.toString());
    url.setPort(port);
    return url.toString();
}

QHostAddress reachable(const QHostAddress &address)
{
    if (address == QHostAddress::AnyIPv4)
        return QHostAddress::LocalHost;
    if (address == QHostAddress::AnyIPv6)
        return QHostAddress::LocalHostIPv6;
    return address;
}

class Host
{
public:
    Host(Settings settings, std::stop_source stop, HostObserver observer)
        : m_settings(std::move(settings)),
          m_stop(std::move(stop)),
          m_observer(std::move(observer)),
          m_broker(m_settings.broker)
    {
    }

    Result<> run()
    {
        const Result<std::uint16_t> port = m_broker.listen();
        if (!port)
            return port.error();
        const QHostAddress &address = m_settings.broker.http.address;
        const bool usesTls = m_settings.broker.http.usesTls();
        m_facts = {*port, urlOf(address, *port, usesTls), urlOf(reachable(address), *port, usesTls),
                   m_settings.usesLocalCell()
                       ? m_settings.dataPath()
                       : QString::fromStdString(describeDatabase(m_settings.address))};
        if (m_settings.offersDemo() && !usesTls)
            offerDemo();
        if (m_settings.usesLocalCell()) {
            m_observer(HostStage::StartingDatabase, m_facts);
            const Result<> started = startLocalCell();
            if (m_stop.stop_requested())
                return Done{};
            if (!started)
                return started.error();
        }
        if (const Result<> installed = installKeys(m_settings, m_cell != nullptr); !installed)
            return installed.error();

        m_observer(HostStage::PreparingSchema, m_facts);
        QCoro::Task<> starting = start();
        std::optional<QCoro::Task<>> stopping;
        const std::stop_callback onStop(m_stop.get_token(), [&] {
            QMetaObject::invokeMethod(
                &m_loop, [&] { stopping.emplace(stop(std::move(starting))); },
                Qt::QueuedConnection);
        });
        m_loop.exec();
        return m_outcome;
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

    void offerDemo()
    {
        const Result<Endpoint> self = Endpoint::parse(m_facts.localUrl.toStdString());
        if (!self) {
            qCWarning(logServer, "There can be no demo: %s", self.error().message.c_str());
            return;
        }
        m_demo.emplace(*self);
        m_broker.offerDemo({[this] { return m_demo->isRunning(); },
                            [this](bool isOn) { m_demo->setRunning(isOn); }});
    }

    QCoro::Task<> start()
    {
        const Result<> started = co_await m_broker.start(m_settings.database);
        if (m_stop.stop_requested())
            co_return;
        if (started) {
            if (m_demo && m_settings.demo == true)
                m_demo->setRunning(true);
            m_observer(HostStage::Serving, m_facts);
        } else {
            m_outcome = started;
            m_stop.request_stop();
        }
    }

    QCoro::Task<> stop(QCoro::Task<> starting)
    {
        if (m_outcome) {
            qCInfo(logServer, "Stopping");
            m_observer(HostStage::Stopping, m_facts);
        }
        if (m_demo)
            co_await m_demo->finish();
        co_await m_broker.stop();
        co_await starting;
        m_loop.quit();
    }

    QEventLoop m_loop;
    Settings m_settings;
    std::stop_source m_stop;
    HostObserver m_observer;
    HostedBroker m_facts;
    /// Declared before the broker, so that the database outlives its connections.
    std::unique_ptr<LocalCell> m_cell;
    std::optional<Demo> m_demo;
    Broker m_broker;
    Result<> m_outcome = Done{};
};

} // namespace

Result<> hostBroker(Settings settings, std::stop_source stop, HostObserver observer)
{
    return Host(std::move(settings), std::move(stop), std::move(observer)).run();
}

} // namespace laneway
