#include "support/scratchdirectory.h"

#include <QDir>
#include <QTemporaryDir>

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>

namespace laneway::test {
namespace {

// Runs in the background, so that it survives whatever ends this process and its children.
// PostgreSQL removes postmaster.pid as it exits, so each file found names a server of this test.
constexpr const char *sweeper = R"sh(
exec 3<&0 >/dev/null 2>&1
(
    read -r _ <&3
    find "$0" -name postmaster.pid | while read -r file; do
        kill -QUIT "$(head -n 1 "$file")" || continue
        for _ in $(seq 200); do [ -e "$file" ] && sleep 0.05; done
    done
    rm -rf "$0"
) &
)sh";

bool startSweeper(QByteArray path, int input)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    // In a process group of its own, Ctrl-C does not reach it.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    QByteArray shell = "/bin/sh";
    QByteArray option = "-c";
    QByteArray script = sweeper;
    const std::array<char *, 5> arguments{shell.data(), option.data(), script.data(), path.data()};
    pid_t pid = 0;
    const int error =
        posix_spawn(&pid, shell.data(), &actions, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error == 0)
        ::waitpid(pid, nullptr, 0);
    return error == 0;
}

} // namespace

ScratchDirectory::ScratchDirectory()
{
    QTemporaryDir directory(QDir::tempPath() + "/laneway-test-XXXXXX");
    m_path = directory.path();
    std::array<int, 2> ends{};
    if (!directory.isValid() || ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data())
        || !startSweeper(QFile::encodeName(m_path), ends[1])) {
        qFatal("Cannot make a scratch directory");
    }
    ::close(ends[1]);
    m_lifeline = ends[0];
    directory.setAutoRemove(false);
    QFile::setPermissions(m_path, QFile::permissions(m_path) | QFile::ExeGroup | QFile::ExeOther);
}

ScratchDirectory::~ScratchDirectory()
{
    ::shutdown(m_lifeline, SHUT_WR);
    char nothing = 0;
    // The read ends when the sweeper does.
    while (::read(m_lifeline, &nothing, 1) < 0 && errno == EINTR) {
    }
    ::close(m_lifeline);
}

} // namespace laneway::test
