#include "cli/bench/processes.h"

#include "model/text.h"

#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>
#include <sstream>
#include <vector>

namespace laneway::bench {
namespace {

namespace fs = std::filesystem;

/// Sockets, by inode.
using Sockets = std::set<std::int64_t>;

struct Process {
    int pid = 0;
    int parent = 0;
    std::string name;
    double endedChildrenSeconds = 0;
    std::int64_t residentBytes = 0;

    [[nodiscard]] bool isPostgres() const { return name == "postgres" || name == "postmaster"; }
};

struct TcpSocket {
    /// Each is "ADDRESS:PORT" in hexadecimal.
    std::string local;
    std::string remote;
    bool isListening = false;
    std::int64_t inode = 0;
};

std::vector<std::string> words(const std::string &line)
{
    std::istringstream stream(line);
    return {std::istream_iterator<std::string>(stream), {}};
}

/// Does not throw if the directory is unreadable or goes away.
std::vector<fs::path> entries(const fs::path &directory)
{
    std::vector<fs::path> paths;
    std::error_code error;
    for (fs::directory_iterator entry(directory, error); !error && entry != fs::end(entry);
         entry.increment(error)) {
        paths.push_back(entry->path());
    }
    return paths;
}

fs::path directoryOf(int pid)
{
    return "/proc/" + std::to_string(pid);
}

std::optional<Process> readProcess(int pid)
{
    std::string line;
    std::getline(std::ifstream(directoryOf(pid) / "stat"), line);
    // The name may itself hold spaces and brackets.
    const std::size_t open = line.find('(');
    const std::size_t close = line.rfind(')');
    if (open == std::string::npos || close == std::string::npos)
        return std::nullopt;

    // Numbered as in proc(5), where the state, which follows the name, is 3.
    const std::vector<std::string> fields = words(line.substr(close + 1));
    const auto field = [&](std::size_t number) {
        return number - 3 < fields.size() ? parseInteger(fields[number - 3]).value_or(0) : 0;
    };
    return Process{.pid = pid,
                   .parent = int(field(4)),
                   .name = line.substr(open + 1, close - open - 1),
                   .endedChildrenSeconds =
                       double(field(16) + field(17)) / double(sysconf(_SC_CLK_TCK)),
                   .residentBytes = field(24) * sysconf(_SC_PAGESIZE)};
}

std::vector<Process> allProcesses()
{
    std::vector<Process> processes;
    for (const fs::path &path : entries("/proc")) {
        const std::optional<std::int64_t> pid = parseInteger(path.filename().native());
        if (std::optional<Process> process = pid ? readProcess(int(*pid)) : std::nullopt)
            processes.push_back(std::move(*process));
    }
    return processes;
}

Sockets socketsOf(int pid)
{
    constexpr std::string_view prefix = "socket:[";
    Sockets sockets;
    for (const fs::path &descriptor : entries(directoryOf(pid) / "fd")) {
        std::error_code error;
        const std::string link = fs::read_symlink(descriptor, error);
        if (link.starts_with(prefix))
            sockets.insert(std::stoll(link.substr(prefix.size())));
    }
    return sockets;
}

bool ownsAny(int pid, const Sockets &sockets)
{
    return std::ranges::any_of(socketsOf(pid),
                               [&](std::int64_t inode) { return sockets.contains(inode); });
}

std::vector<TcpSocket> tcpSockets()
{
    std::vector<TcpSocket> sockets;
    for (const char *path : {"/proc/net/tcp", "/proc/net/tcp6"}) {
        std::ifstream file(path);
        for (std::string line; std::getline(file, line);) {
            const std::vector<std::string> fields = words(line);
            if (const auto inode = fields.size() > 9 ? parseInteger(fields[9]) : std::nullopt)
                sockets.push_back({fields[1], fields[2], fields[3] == "0A", *inode});
        }
    }
    return sockets;
}

/// The other end of a Unix socket, which /proc does not show. See sock_diag(7).
std::optional<std::int64_t> unixPeerOf(std::int64_t inode)
{
    const struct {
        nlmsghdr header;
        unix_diag_req body;
    } request{{.nlmsg_len = sizeof(request),
               .nlmsg_type = SOCK_DIAG_BY_FAMILY,
               .nlmsg_flags = NLM_F_REQUEST},
              {.sdiag_family = AF_UNIX,
               .udiag_ino = std::uint32_t(inode),
               .udiag_show = UDIAG_SHOW_PEER,
               .udiag_cookie = {~0U, ~0U}}};
    struct {
        nlmsghdr header;
        unix_diag_msg body;
        rtattr attribute;
        std::uint32_t peer;
    } reply{};

    const int kernel = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    if (kernel < 0)
        return std::nullopt;
    const bool isAnswered = send(kernel, &request, sizeof(request), 0) > 0
                            && recv(kernel, &reply, sizeof(reply), MSG_DONTWAIT) == sizeof(reply);
    close(kernel);
    if (!isAnswered || reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY
        || reply.attribute.rta_type != UNIX_DIAG_PEER) {
        return std::nullopt;
    }
    return reply.peer;
}

/// The other ends, on this machine, of a process's sockets.
Sockets peersOf(int pid)
{
    const Sockets own = socketsOf(pid);
    Sockets peers;
    for (const std::int64_t inode : own) {
        if (const std::optional<std::int64_t> peer = unixPeerOf(inode))
            peers.insert(*peer);
    }

    const std::vector<TcpSocket> sockets = tcpSockets();
    std::set<std::pair<std::string, std::string>> connections;
    for (const TcpSocket &socket : sockets) {
        if (own.contains(socket.inode))
            connections.emplace(socket.local, socket.remote);
    }
    for (const TcpSocket &socket : sockets) {
        if (connections.contains({socket.remote, socket.local}))
            peers.insert(socket.inode);
    }
    return peers;
}

} // namespace

std::optional<int> findListener(std::uint16_t port)
{
    Sockets listeners;
    for (const TcpSocket &socket : tcpSockets()) {
        const std::string localPort = socket.local.substr(socket.local.find(':') + 1);
        if (socket.isListening && std::stoi(localPort, nullptr, 16) == port)
            listeners.insert(socket.inode);
    }

    std::vector<int> owners;
    for (const Process &process : allProcesses()) {
        if (ownsAny(process.pid, listeners))
            owners.push_back(process.pid);
    }
    return owners.size() == 1 ? std::optional(owners.front()) : std::nullopt;
}

std::optional<int> findDatabaseOf(int client)
{
    const Sockets peers = peersOf(client);
    for (const Process &process : allProcesses()) {
        if (!process.isPostgres())
            continue;
        const std::optional<Process> parent = readProcess(process.parent);
        const bool isBackend = parent && parent->isPostgres();
        if (isBackend && ownsAny(process.pid, peers))
            return process.parent;
        if (process.parent == client)
            return process.pid;
    }
    return std::nullopt;
}

std::optional<double> cpuSeconds(int pid)
{
    // The clock counts nanoseconds, where /proc counts hundredths of a second.
    clockid_t clock = 0;
    timespec time{};
    if (pid <= 0 || clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &time) != 0)
        return std::nullopt;
    return double(time.tv_sec) + double(time.tv_nsec) / 1e9;
}

std::optional<double> treeCpuSeconds(int pid)
{
    std::optional<double> total;
    for (const Process &process : allProcesses()) {
        if (process.pid == pid || process.parent == pid) {
            total = total.value_or(0) + cpuSeconds(process.pid).value_or(0)
                    + process.endedChildrenSeconds;
        }
    }
    return total;
}

std::optional<std::int64_t> residentBytes(int pid)
{
    const std::optional<Process> process = readProcess(pid);
    return process ? std::optional(process->residentBytes) : std::nullopt;
}

} // namespace laneway::bench
