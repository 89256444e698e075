#include "localcell/postmaster.h"

#include <QDeadlineTimer>
#include <QDir>
#include <QTemporaryDir>

#include <thread>

namespace laneway {
namespace {

using namespace std::chrono_literals;

constexpr auto pollInterval = 10ms;
constexpr auto exitPatience = 60s;
constexpr qint64 maxLogBytes = qint64(8) << 20;
constexpr qint64 quotedLogBytes = 2000;
constexpr const char *temporarySocketPrefix = "/tmp/laneway-socket-";

constexpr const char *tuning = R"(# Laneway rewrites this file. To change a value, use ALTER SYSTEM.
max_connections = 100
shared_buffers = 256MB
work_mem = 16MB
wal_buffers = 16MB
max_wal_size = 4GB
bgwriter_delay = 50ms
bgwriter_lru_maxpages = 1000
checkpoint_timeout = 10min
random_page_cost = 1.1
jit = off
max_parallel_workers_per_gather = 0
autovacuum_naptime = 15s
autovacuum_vacuum_cost_limit = 2000
timezone = 'UTC'
log_timezone = 'UTC'
log_checkpoints = off
log_min_error_statement = panic
)";

/// What a postmaster says of itself in postmaster.pid. The file outlives one that is killed.
struct PidFile {
    int processId = 0;
    QString socketDirectory;
    QByteArray status;
};

QString pidFilePath(const DataDirectory &directory)
{
    return directory.cluster() + "/postmaster.pid";
}

PidFile readPidFile(const DataDirectory &directory)
{
    const QByteArrayList lines = readFile(pidFilePath(directory)).split('\n');
    return {lines.value(0).toInt(), QFile::decodeName(lines.value(4)), lines.value(7).trimmed()};
}

QString socketIn(const QString &directory)
{
    return directory + "/.s.PGSQL." + QString::number(Postmaster::port);
}

/// libpq reads a comma as separating two hosts, and has no way to escape it.
bool canHoldSocket(const QString &directory)
{
    return QFile::encodeName(socketIn(directory)).size() <= platform::maxSocketPathBytes
           && !directory.contains(',');
}

bool isTemporarySocketDirectory(const QString &directory, const platform::Account &account)
{
    const std::optional<platform::Account> owner = platform::ownerOf(directory);
    return directory.startsWith(temporarySocketPrefix) && directory.count('/') == 2 && owner
           && owner->userId == account.userId;
}

Error cancelled()
{
    return Error::unavailable("the local database's start was cancelled");
}

} // namespace

Postmaster::Postmaster(DataDirectory directory, QString binaryDirectory)
    : m_directory(std::move(directory)), m_binaryDirectory(std::move(binaryDirectory))
{
}

Postmaster::~Postmaster()
{
    if (m_ownsDatabase && !shutDown(platform::Shutdown::Fast))
        shutDown(platform::Shutdown::Immediate);
    if (isTemporarySocketDirectory(m_socketDirectory, m_directory.account()))
        QDir(m_socketDirectory).removeRecursively();
}

Result<> Postmaster::start(const std::stop_token &cancellation)
{
    // What an earlier broker left is on its way either to being ready or to being gone.
    QDeadlineTimer patience(exitPatience);
    for (; !cancellation.stop_requested(); std::this_thread::sleep_for(pollInterval)) {
        if (m_child != 0 && platform::collect(m_child).has_value())
            m_child = 0;
        const Result<Lock> lock = tryLock();
        if (!lock)
            return lock.error();
        if (*lock) {
            const Result<> initialized = initialize(*lock, cancellation);
            return initialized ? launch(*lock, cancellation) : initialized;
        }
        if (adopt())
            return Done{};
        if (processId() != 0 && readPidFile(m_directory).status == "starting")
            patience.setRemainingTime(exitPatience);
        if (patience.hasExpired()) {
            return Error::unavailable("processes of an earlier database in "
                                      + m_directory.cluster().toStdString()
                                      + " neither answer nor exit. End them and start again");
        }
    }
    return cancelled();
}

int Postmaster::processId() const
{
    const int id = readPidFile(m_directory).processId;
    return platform::isPostgresIn(id, m_directory.cluster()) ? id : 0;
}

Result<Postmaster::Lock> Postmaster::tryLock() const
{
    Result<Lock> file = platform::PrivateFile::open(m_directory.databaseLock());
    if (!file)
        return file;
    const Result<bool> locked = (*file)->tryLock();
    if (!locked)
        return locked.error();
    return *locked ? std::move(*file) : nullptr;
}

bool Postmaster::adopt()
{
    const int id = processId();
    if (id == 0)
        return false;
    m_ownsDatabase = true;
    const PidFile pidFile = readPidFile(m_directory);
    if (pidFile.status != "ready")
        return false;
    if (!QFileInfo::exists(socketIn(pidFile.socketDirectory))) {
        platform::requestShutdown(id, platform::Shutdown::Fast);
        return false;
    }
    if (m_socketDirectory.isEmpty())
        m_socketDirectory = pidFile.socketDirectory;
    return true;
}

Result<> Postmaster::initialize(const Lock &lock, const std::stop_token &cancellation)
{
    if (QFileInfo::exists(m_directory.cluster()))
        return Done{};
    // An empty database must not quietly take the place of one that was being served.
    if (m_ownsDatabase)
        return Error::internal(m_directory.cluster().toStdString() + " has disappeared");

    const QString draft = m_directory.unfinishedCluster();
    if (!QFileInfo(draft).isSymLink())
        QDir(draft).removeRecursively();
    Result<> step = platform::makePrivateDirectory(draft, m_directory.account());
    if (step) {
        step = spawn("initdb",
                     {"--pgdata", draft, "--username", superuser, "--encoding=UTF8", "--locale=C",
                      "--auth-local=trust", "--auth-host=reject", "--no-instructions"},
                     lock);
    }
    if (!step)
        return step;

    // initdb takes a moment, and a stop that waits for it leaves nothing running.
    std::optional<bool> succeeded;
    while (!(succeeded = platform::collect(m_child)))
        std::this_thread::sleep_for(pollInterval);
    m_child = 0;
    if (!*succeeded)
        return failureFromLog("the local database could not be created");
    step = platform::renameDurably(draft, m_directory.cluster());
    return step && cancellation.stop_requested() ? cancelled() : step;
}

Result<> Postmaster::prepareSocketDirectory()
{
    const platform::Account &account = m_directory.account();
    if (m_socketDirectory.isEmpty()) {
        const QString previous = readPidFile(m_directory).socketDirectory;
        if (canHoldSocket(m_directory.socketDirectory())) {
            m_socketDirectory = m_directory.socketDirectory();
        } else if (isTemporarySocketDirectory(previous, account)) {
            m_socketDirectory = previous;
        } else {
            QTemporaryDir fresh(QString(temporarySocketPrefix) + "XXXXXX");
            if (!fresh.isValid()) {
                return Error::internal("cannot create a directory in /tmp for the database's "
                                       "socket: "
                                       + fresh.errorString().toStdString());
            }
            fresh.setAutoRemove(false);
            m_socketDirectory = fresh.path();
        }
    }
    return platform::makePrivateDirectory(m_socketDirectory, account);
}

Result<> Postmaster::launch(const Lock &lock, const std::stop_token &cancellation)
{
    if (const int stranger = processId(); stranger != 0) {
        return Error::invalid("a PostgreSQL that Laneway did not start (process "
                              + std::to_string(stranger) + ") is named in "
                              + pidFilePath(m_directory).toStdString() + ". Stop it first");
    }
    Result<> step = prepareSocketDirectory();
    if (step)
        step = platform::replaceFile(m_directory.configuration(), tuning);
    if (!step)
        return step;

    // PostgreSQL would take an uncollected or reused process id in these for a live server.
    QFile::remove(pidFilePath(m_directory));
    QFile::remove(socketIn(m_socketDirectory) + ".lock");

    // What is given here, ALTER SYSTEM cannot override.
    const QString quotedSocketDirectory =
        '"' + QString(m_socketDirectory).replace('"', "\"\"") + '"';
    step = spawn("postgres",
                 {"-D", m_directory.cluster(), "--config_file=" + m_directory.configuration(),
                  "--listen_addresses=", "--port=" + QString::number(port),
                  "--unix_socket_directories=" + quotedSocketDirectory,
                  "--unix_socket_permissions=0700", "--fsync=on", "--synchronous_commit=on"},
                 lock);
    if (!step)
        return step;
    m_ownsDatabase = true;

    // Recovery takes as long as it takes, so there is no deadline.
    while (readPidFile(m_directory).status != "ready") {
        if (platform::collect(m_child).has_value()) {
            m_child = 0;
            return failureFromLog("the local database did not start");
        }
        if (cancellation.stop_requested())
            return cancelled();
        std::this_thread::sleep_for(pollInterval);
    }
    return Done{};
}

Result<> Postmaster::spawn(const QString &program, const QStringList &arguments, const Lock &lock)
{
    const QString path = m_directory.log();
    if (QFileInfo(path).size() > maxLogBytes) {
        if (Result<> rotated = platform::renameDurably(path, path + ".old"); !rotated)
            return rotated;
    }
    const auto log = platform::PrivateFile::open(path);
    if (!log)
        return log.error();
    m_logOffset = QFileInfo(path).size();
    const Result<int> child = platform::spawn(
        {m_binaryDirectory + '/' + program, arguments, m_directory.account(), **log, *lock});
    if (!child)
        return child.error();
    m_child = *child;
    return Done{};
}

Error Postmaster::failureFromLog(const std::string &summary) const
{
    const QByteArray output = readFile(m_directory.log()).mid(m_logOffset).right(quotedLogBytes);
    return Error::internal(summary + ". " + m_directory.log().toStdString() + " says:\n"
                           + output.trimmed().toStdString());
}

bool Postmaster::shutDown(platform::Shutdown mode)
{
    platform::requestShutdown(m_child != 0 ? m_child : processId(), mode);
    for (const QDeadlineTimer patience(exitPatience); !patience.hasExpired();
         std::this_thread::sleep_for(pollInterval)) {
        if (m_child != 0 && !platform::collect(m_child).has_value())
            continue;
        m_child = 0;
        // If the lock cannot be opened, the directory is gone and there is nothing to watch.
        if (const Result<Lock> lock = tryLock(); !lock || *lock)
            return true;
    }
    return false;
}

} // namespace laneway
