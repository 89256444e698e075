#include "localcell/localcell.h"

#include "localcell/binaries.h"
#include "localcell/postmaster.h"

#include <QDir>
#include <QLoggingCategory>
#include <QProcessEnvironment>

#include <condition_variable>
#include <thread>

namespace laneway {
namespace {

using namespace std::chrono_literals;

Q_LOGGING_CATEGORY(logLocalCell, "laneway.localcell")

constexpr auto watchInterval = 1s;
constexpr auto retryInterval = 10s;

void keepRunning(const std::stop_token &stop, Postmaster *postmaster)
{
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any wakeUp;
    auto pause = watchInterval;
    while (!wakeUp.wait_for(lock, stop, pause, [&stop] { return stop.stop_requested(); })) {
        pause = watchInterval;
        if (postmaster->processId() != 0)
            continue;
        qCWarning(logLocalCell, "The local database has stopped; starting it again");
        if (const Result<> started = postmaster->start(stop); !started && !stop.stop_requested()) {
            qCCritical(logLocalCell, "%s", started.error().message.c_str());
            pause = retryInterval;
        }
    }
}

} // namespace

struct LocalCell::Private {
    std::unique_ptr<Postmaster> postmaster;
    /// Declared last, so that it ends before the database is stopped.
    std::jthread watchdog;
};

Result<std::unique_ptr<LocalCell>> LocalCell::start(const QString &dataDirectory,
                                                    const LocalCellOptions &options)
{
    Result<DataDirectory> directory = DataDirectory::open(dataDirectory);
    if (!directory)
        return directory.error();
    const Result<std::optional<int>> version = directory->dataVersion();
    if (!version)
        return version.error();
    const Result<QString> binaries = findServerBinaries(options.binaryDirectory, *version);
    if (!binaries)
        return binaries.error();

    auto state = std::make_unique<Private>();
    state->postmaster = std::make_unique<Postmaster>(std::move(*directory), *binaries);
    if (const Result<> started = state->postmaster->start(options.cancellation); !started)
        return started.error();
    if (options.restartsDatabase)
        state->watchdog = std::jthread(keepRunning, state->postmaster.get());
    return std::unique_ptr<LocalCell>(new LocalCell(std::move(state)));
}

Result<> LocalCell::erase(const QString &dataDirectory)
{
    const Result<DataDirectory> directory = DataDirectory::open(dataDirectory);
    if (!directory)
        return directory.error();
    const auto lock = platform::PrivateFile::open(directory->databaseLock());
    if (!lock)
        return lock.error();
    if (const Result<bool> locked = (*lock)->tryLock(); !locked || !*locked) {
        return Error::invalid("the database in " + dataDirectory.toStdString()
                              + " is still running. Start the broker, and then try again");
    }

    // It is renamed first, so that a deletion cut short never leaves half a cluster in its place.
    const QString doomed = directory->unfinishedCluster();
    const auto remove = [&doomed] {
        return QFileInfo(doomed).isSymLink() ? QFile::remove(doomed)
                                             : QDir(doomed).removeRecursively();
    };
    if (QFileInfo::exists(directory->cluster())
        && !(remove() && QDir().rename(directory->cluster(), doomed) && remove()))
        return Error::internal("cannot delete " + directory->cluster().toStdString());
    return Done{};
}

QString LocalCell::defaultDataDirectory()
{
    // Root's home is closed to the user that the database runs as.
    if (platform::isRoot())
        return "/var/lib/laneway";
    const QString dataHome = qEnvironmentVariable("XDG_DATA_HOME");
    return (dataHome.startsWith('/') ? dataHome : QDir::homePath() + "/.local/share") + "/laneway";
}

void LocalCell::clearLibpqEnvironment()
{
    for (const QString &name : QProcessEnvironment::systemEnvironment().keys()) {
        if (name.startsWith("PG") && !name.startsWith("PG_"))
            qunsetenv(name.toLocal8Bit().constData());
    }
}

LocalCell::LocalCell(std::unique_ptr<Private> state) : d(std::move(state)) {}

LocalCell::~LocalCell() = default;

std::string LocalCell::connectionString() const
{
    QString host = d->postmaster->socketDirectory();
    host.replace('\\', "\\\\").replace('\'', "\\'");
    // libpq fills whatever is left out from the environment.
    return "host='" + host.toStdString() + "' port=" + std::to_string(Postmaster::port)
           + " user=" + Postmaster::superuser
           + " dbname=postgres hostaddr='' options='' requirepeer='' client_encoding=UTF8"
             " sslmode=disable gssencmode=disable channel_binding=disable target_session_attrs=any";
}

int LocalCell::databaseProcessId() const
{
    return d->postmaster->processId();
}

} // namespace laneway
