#include "localcell/platform.h"

#include <QFile>
#include <QFileInfo>

#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <vector>

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

namespace laneway::platform {
namespace {

constexpr int inheritedLockDescriptor = 3;
using AccountBuffer = std::array<char, 16384>;

Error failure(const char *action, const QString &path)
{
    const std::string cause = std::generic_category().message(errno);
    return Error::internal(std::string("cannot ") + action + ' ' + path.toStdString() + ": "
                           + cause);
}

Account accountWithIds(uid_t userId, gid_t groupId)
{
    passwd entry{};
    passwd *found = nullptr;
    AccountBuffer buffer;
    getpwuid_r(userId, &entry, buffer.data(), buffer.size(), &found);
    if (!found)
        return {userId, groupId, QString::number(userId)};
    return {userId, entry.pw_gid, QString::fromLocal8Bit(entry.pw_name)};
}

/// Safe between fork and exec.
bool become(const Account &account)
{
    if (account.userId == geteuid())
        return true;
    return setgroups(0, nullptr) == 0 && setgid(account.groupId) == 0
           && setuid(account.userId) == 0;
}

int openPath(const QString &path, int flags, mode_t mode = 0)
{
    return ::open(QFile::encodeName(path).constData(), flags | O_CLOEXEC, mode);
}

/// What root leaves in a user's directory must not shut that user out.
bool giveToDirectoryOwner(const PrivateFile &file, const QString &path)
{
    if (!isRoot())
        return true;
    const std::optional<Account> owner = ownerOf(QFileInfo(path).absolutePath());
    return owner && fchown(file.descriptor(), owner->userId, owner->groupId) == 0;
}

std::vector<char *> nullTerminated(QByteArrayList &strings)
{
    std::vector<char *> pointers;
    for (QByteArray &string : strings)
        pointers.push_back(string.data());
    pointers.push_back(nullptr);
    return pointers;
}

/// Runs between fork and exec, so it may make only async-signal-safe calls.
[[noreturn]] void execute(const Launch &launch, char *const *arguments, char *const *environment)
{
    setsid();
    for (const int number : {SIGINT, SIGTERM, SIGQUIT, SIGHUP, SIGPIPE})
        std::signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);

    // Copied out of the way first, as either may already have one of the numbers wanted.
    const int output = fcntl(launch.output.descriptor(), F_DUPFD, inheritedLockDescriptor + 1);
    const int lock = fcntl(launch.lock.descriptor(), F_DUPFD, inheritedLockDescriptor + 1);
    const bool connected = dup2(::open("/dev/null", O_RDONLY), STDIN_FILENO) >= 0
                           && dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0
                           && dup2(lock, inheritedLockDescriptor) >= 0;
    closefrom(inheritedLockDescriptor + 1);
    if (connected && become(launch.account) && chdir("/") == 0)
        execve(arguments[0], arguments, environment);

    constexpr std::string_view message = "the database's user cannot run the program\n";
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, message.data(), message.size());
    _exit(127);
}

} // namespace

const int maxSocketPathBytes = sizeof(sockaddr_un::sun_path) - 1;

bool isRoot()
{
    return geteuid() == 0;
}

Account currentAccount()
{
    return accountWithIds(geteuid(), getegid());
}

std::optional<Account> accountNamed(const char *name)
{
    passwd entry{};
    passwd *found = nullptr;
    AccountBuffer buffer;
    getpwnam_r(name, &entry, buffer.data(), buffer.size(), &found);
    if (!found)
        return std::nullopt;
    return Account{entry.pw_uid, entry.pw_gid, QString::fromLocal8Bit(name)};
}

std::optional<Account> ownerOf(const QString &path)
{
    struct stat status = {};
    if (lstat(QFile::encodeName(path).constData(), &status) != 0)
        return std::nullopt;
    return accountWithIds(status.st_uid, status.st_gid);
}

bool canEnter(const Account &account, const QString &directory)
{
    // Only trying takes access lists and security modules into account.
    const QByteArray path = QFile::encodeName(directory);
    const pid_t child = fork();
    if (child == 0)
        _exit(become(account) && chdir(path.constData()) == 0 ? 0 : 1);
    int status = 1;
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status == 0;
}

Result<> makePrivateDirectory(const QString &path, const Account &owner)
{
    if (mkdir(QFile::encodeName(path).constData(), S_IRWXU) != 0 && errno != EEXIST)
        return failure("create", path);
    const PrivateFile directory(openPath(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
    if (directory.descriptor() < 0 || fchmod(directory.descriptor(), S_IRWXU) != 0
        || (isRoot() && fchown(directory.descriptor(), owner.userId, owner.groupId) != 0))
        return failure("take over", path);
    return Done{};
}

Result<> replaceFile(const QString &path, const QByteArray &content)
{
    const QString draft = path + ".new";
    QFile::remove(draft);
    const PrivateFile file(openPath(draft, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR));
    if (file.descriptor() < 0 || !giveToDirectoryOwner(file, path)
        || fchmod(file.descriptor(), S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH) != 0
        || write(file.descriptor(), content.constData(), content.size()) != content.size()
        || fsync(file.descriptor()) != 0)
        return failure("write", path);
    return renameDurably(draft, path);
}

Result<> renameDurably(const QString &from, const QString &to)
{
    if (rename(QFile::encodeName(from).constData(), QFile::encodeName(to).constData()) != 0)
        return failure("rename", from);
    const PrivateFile parent(openPath(QFileInfo(to).absolutePath(), O_RDONLY | O_DIRECTORY));
    if (parent.descriptor() < 0 || fsync(parent.descriptor()) != 0)
        return failure("flush", to);
    return Done{};
}

Result<std::unique_ptr<PrivateFile>> PrivateFile::open(const QString &path)
{
    auto file = std::make_unique<PrivateFile>(
        openPath(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW, S_IRUSR | S_IWUSR));
    if (file->descriptor() < 0 || !giveToDirectoryOwner(*file, path))
        return failure("open", path);
    return file;
}

PrivateFile::~PrivateFile()
{
    if (m_descriptor >= 0)
        close(m_descriptor);
}

Result<bool> PrivateFile::tryLock() const
{
    if (flock(m_descriptor, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == EWOULDBLOCK)
        return false;
    return failure("lock", "the data directory");
}

Result<int> spawn(const Launch &launch)
{
    QByteArrayList arguments{QFile::encodeName(launch.program)};
    for (const QString &argument : launch.arguments)
        arguments.append(QFile::encodeName(argument));
    // The rest is left out, as it may hold the broker's secrets.
    QByteArrayList environment{"LC_ALL=C", "TZ=UTC"};
    for (const char *name : {"PATH", "LD_LIBRARY_PATH"}) {
        if (qEnvironmentVariableIsSet(name))
            environment.append(QByteArray(name) + '=' + qgetenv(name));
    }
    const std::vector<char *> argumentPointers = nullTerminated(arguments);
    const std::vector<char *> environmentPointers = nullTerminated(environment);

    const pid_t child = fork();
    if (child == 0)
        execute(launch, argumentPointers.data(), environmentPointers.data());
    if (child < 0)
        return failure("start", launch.program);
    return child;
}

std::optional<bool> collect(int processId)
{
    int status = 1;
    if (waitpid(processId, &status, WNOHANG) == 0)
        return std::nullopt;
    return status == 0;
}

bool isPostgresIn(int processId, const QString &directory)
{
    const QString process = "/proc/" + QString::number(processId);
    QFile file(process + "/stat");
    if (processId <= 0 || !file.open(QIODevice::ReadOnly))
        return false;
    const QByteArray status = file.readAll();
    if (!status.contains("(postgres) ") || status.contains("(postgres) Z"))
        return false;
    // In a container, even root may be unable to see where another user's process works.
    const QString workingDirectory = QFile::symLinkTarget(process + "/cwd");
    return workingDirectory.isEmpty()
           || workingDirectory == QFileInfo(directory).canonicalFilePath();
}

void requestShutdown(int processId, Shutdown mode)
{
    if (processId > 0)
        kill(processId, mode == Shutdown::Fast ? SIGINT : SIGQUIT);
}

} // namespace laneway::platform
