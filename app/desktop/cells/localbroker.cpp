#include "desktop/cells/localbroker.h"

#include "desktop/preferences.h"
#include "desktop/sentence.h"
#include "desktop/singleton.h"
#include "keychain/keychain.h"
#include "localcell/localcell.h"
#include "server/containers.h"
#include "server/databaseaddress.h"
#include "server/host.h"
#include "server/process.h"

#include <QFile>
#include <QRegularExpression>
#include <QThread>

namespace laneway {
namespace {

Q_LOGGING_CATEGORY(logServer, "laneway.server")

constexpr const char *passwordKey = "local-database";
constexpr int maxPort = 65535;
constexpr qint64 databaseLogBytes = 64 * 1024;

Result<> eraseData(const Settings &settings)
{
    if (const Result<> erased = LocalCell::erase(settings.dataPath()); !erased)
        return erased.error();
    qCInfo(logServer, "Deleted the data");
    return Done{};
}

QVariantMap refusal(const char *field, const QString &error)
{
    return {{"field", field}, {"error", error}};
}

} // namespace

struct LocalBroker::Run {
    ~Run()
    {
        stop.request_stop();
        if (thread)
            thread->wait();
    }

    std::stop_source stop;
    std::unique_ptr<QThread> thread;
};

LocalBroker::LocalBroker(Preferences &preferences)
    : m_preferences(preferences), m_given(std::make_unique<Settings>(*readSettings({}, {})))
{
    std::uint16_t &port = m_given->broker.http.port;
    port = std::uint16_t(std::clamp(preferences.recall("local/port", port).toInt(), 0, maxPort));
    connect(&m_log, &BrokerLog::changed, this, &LocalBroker::logChanged);
}

LocalBroker::~LocalBroker() = default;

LocalBroker *LocalBroker::create(QQmlEngine *engine, QJSEngine *)
{
    return new LocalBroker(singleton<Preferences>(*engine, "Preferences"));
}

Result<> LocalBroker::configure(const std::vector<std::string> &arguments)
{
    Environment environment = processEnvironment();
    if (std::string &port = environment["PORT"]; port.empty())
        port = std::to_string(m_given->broker.http.port);
    Result<Settings> given = readSettings(arguments, environment);
    if (!given)
        return given.error();
    *m_given = std::move(*given);
    emit changed();
    return Done{};
}

QString LocalBroker::databaseUrl() const
{
    return m_given->usesLocalCell() ? m_preferences.recall("local/database", "").toString()
                                    : QString();
}

Settings LocalBroker::settings() const
{
    Settings settings = *m_given;
    if (const QString url = databaseUrl(); !url.isEmpty()) {
        settings.address.url = url.toStdString();
        settings.address.password = m_password.value_or("").toStdString();
        settings.database.parameters = connectionParameters(settings.address, {});
    }
    if (settings.broker.http.address == QHostAddress::LocalHost
        && m_preferences.recall("local/containers", false).toBool())
        admitLocalContainers(settings.broker.http);
    return settings;
}

QVariantMap LocalBroker::options() const
{
    const Settings now = settings();
    return {{"port", int(now.broker.http.port)},
            {"containers", bool(now.broker.http.isLocalPeer)},
            {"databaseUrl", databaseUrl()},
            {"hasPassword", m_password ? !m_password->isEmpty()
                                       : m_preferences.recall("local/inKeychain", false).toBool()},
            {"home", now.usesLocalCell() ? now.dataPath()
                                         : QString::fromStdString(describeDatabase(now.address))},
            {"ownsDatabase", now.usesLocalCell()},
            {"databaseIsGiven", !m_given->usesLocalCell()},
            {"addressIsGiven", m_given->broker.http.address != QHostAddress::LocalHost}};
}

bool LocalBroker::isBusy() const
{
    return m_state == State::Starting || m_state == State::Stopping;
}

void LocalBroker::start()
{
    if (m_run)
        return;
    m_run = std::make_unique<Run>();
    m_error.clear();
    if (m_password || databaseUrl().isEmpty()
        || !m_preferences.recall("local/inKeychain", false).toBool()) {
        launch();
        return;
    }
    enter(State::Starting, tr("Asking the keychain for the database's password…"));
    keychain::read(passwordKey, this, [this](const Result<QString> &password) {
        if (!password)
            m_keychainProblem = tr("The keychain did not give the password. Enter it again.");
        else if (!m_password)
            m_password = *password;
        if (m_run->stop.stop_requested())
            conclude(Done{});
        else
            launch();
    });
}

void LocalBroker::launch()
{
    const bool erases = std::exchange(m_erases, false);
    const Settings wanted = settings();
    m_url = QString("http://127.0.0.1:%1").arg(wanted.broker.http.port);
    enter(State::Starting, erases ? tr("Deleting the data…") : tr("Starting…"));

    const auto show = [this](HostStage stage, const HostedBroker &broker) {
        if (m_state != State::Starting)
            return;
        m_url = broker.localUrl;
        m_boundPort = broker.port;
        if (stage == HostStage::Serving && std::exchange(m_keepsBoundPort, false)) {
            m_given->broker.http.port = broker.port;
            m_preferences.remember("local/port", broker.port);
        }
        if (stage == HostStage::StartingDatabase)
            enter(State::Starting, tr("Starting its private PostgreSQL…"));
        else if (stage == HostStage::PreparingSchema)
            enter(State::Starting, tr("Connecting to the database and preparing it…"));
        else if (stage == HostStage::Serving)
            enter(State::Running);
    };
    const auto observe = [this, show](HostStage stage, const HostedBroker &broker) {
        if (stage == HostStage::Serving) {
            qCInfo(logServer, "Listening on %s, with its data in %s", qUtf8Printable(broker.url),
                   qUtf8Printable(broker.home));
        }
        QMetaObject::invokeMethod(
            this, [=] { show(stage, broker); }, Qt::QueuedConnection);
    };
    m_run->thread.reset(QThread::create([this, wanted, erases, observe, stop = m_run->stop] {
        Result<> outcome = erases ? eraseData(wanted) : Done{};
        if (outcome)
            outcome = hostBroker(wanted, stop, observe);
        QMetaObject::invokeMethod(
            this, [this, outcome] { conclude(outcome); }, Qt::QueuedConnection);
    }));
    m_run->thread->setObjectName("host");
    m_run->thread->start();
}

void LocalBroker::conclude(const Result<> &outcome)
{
    m_run.reset();
    if (std::exchange(m_restarts, false)) {
        start();
    } else if (outcome) {
        enter(State::Stopped);
    } else {
        qCInfo(logServer, "Could not start: %s", outcome.error().message.c_str());
        m_error = sentence(outcome.error());
        enter(outcome.error().kind == Error::Kind::Conflict ? State::PortTaken : State::Failed);
    }
}

void LocalBroker::stop()
{
    m_restarts = m_erases = false;
    if (!m_run)
        return;
    enter(State::Stopping, tr("Stopping…"));
    m_run->stop.request_stop();
}

void LocalBroker::restart()
{
    if (!m_run) {
        start();
        return;
    }
    m_restarts = true;
    enter(State::Stopping, tr("Stopping, to start again…"));
    m_run->stop.request_stop();
}

void LocalBroker::startOnFreePort()
{
    m_given->broker.http.port = 0;
    m_keepsBoundPort = true;
    restart();
}

void LocalBroker::reset()
{
    if (!settings().usesLocalCell())
        return;
    m_erases = true;
    // The demo would fill what was just emptied.
    if (m_given->demo == true)
        m_given->demo.reset();
    restart();
}

QVariantMap LocalBroker::apply(const QVariantMap &wanted)
{
    bool isNumber = false;
    const int port = wanted["port"].toString().toInt(&isNumber);
    if (!isNumber || port < 0 || port > maxPort)
        return refusal("port", tr("The port must be from 1 to 65535, or 0 for any free one."));

    QString url = wanted["databaseUrl"].toString().trimmed();
    QString password = wanted["password"].toString();
    if (const Result<> checked = checkDatabaseUrl(url.toStdString()); !url.isEmpty() && !checked) {
        return refusal("databaseUrl",
                       tr("This must be %1.").arg(QString::fromStdString(checked.error().message)));
    }
    // A pasted URL often has a password, which must not reach the settings file.
    static const QRegularExpression login("^postgres(?:ql)?://[^:@/]*(:([^@/]*))@");
    if (const QRegularExpressionMatch match = login.match(url); match.hasMatch()) {
        password = QUrl::fromPercentEncoding(match.captured(2).toUtf8());
        url.remove(match.capturedStart(1), match.capturedLength(1));
    }
    static const QRegularExpression keyword(R"(password\s*=)");
    if (url.contains(keyword))
        return refusal("databaseUrl", tr("Put the password in its own field."));

    // The old password is not sent to another server.
    if (m_given->usesLocalCell() && (url != databaseUrl() || !password.isEmpty())) {
        m_preferences.remember("local/database", url);
        keepPassword(url.isEmpty() ? QString() : password);
    }
    if (port != m_given->broker.http.port)
        m_preferences.remember("local/port", port);
    m_given->broker.http.port = std::uint16_t(port);
    m_keepsBoundPort = false;
    m_preferences.remember("local/containers", wanted["containers"].toBool());
    restart();
    return {};
}

void LocalBroker::keepPassword(const QString &password)
{
    m_password = password;
    m_keychainProblem.clear();
    const bool wasKept = m_preferences.recall("local/inKeychain", false).toBool();
    m_preferences.remember("local/inKeychain", false);
    if (password.isEmpty() && !wasKept)
        return;
    keychain::write(passwordKey, password, this, [this, password](const Result<> &written) {
        if (password.isEmpty())
            return;
        m_preferences.remember("local/inKeychain", bool(written));
        if (!written) {
            m_keychainProblem =
                tr("There is no keychain to use, so the password is kept only until you quit.");
            emit changed();
        }
    });
}

int LocalBroker::clients() const
{
    return m_state == State::Running ? connectionsFromOthers(std::uint16_t(m_boundPort)) : 0;
}

QStringList LocalBroker::databaseLog() const
{
    QFile file(m_given->dataPath() + "/postgres.log");
    if (!settings().usesLocalCell() || !file.open(QIODevice::ReadOnly))
        return {};
    if (file.size() > databaseLogBytes && file.seek(file.size() - databaseLogBytes))
        file.readLine();
    return QString::fromUtf8(file.readAll()).split('\n', Qt::SkipEmptyParts);
}

void LocalBroker::enter(State state, const QString &progress)
{
    m_state = state;
    m_progress = progress;
    emit changed();
}

} // namespace laneway
