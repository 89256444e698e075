#include "server/process.h"

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <set>

#include <netinet/in.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

namespace laneway {

Environment processEnvironment()
{
    Environment environment;
    for (char **entry = environ; *entry; ++entry) {
        const std::string_view text = *entry;
        if (const std::size_t equals = text.find('='); equals != std::string_view::npos)
            environment.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
    return environment;
}

void prepareForManyConnections()
{
    if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    std::signal(SIGPIPE, SIG_IGN);
    // A spool at the limit on a file's size then refuses pushes, as on a full disk.
    std::signal(SIGXFSZ, SIG_IGN);
}

int connectionsFromOthers(std::uint16_t port)
{
    using End = std::pair<in_addr_t, in_port_t>;
    const auto endOf = [](auto query, int descriptor) -> std::optional<End> {
        sockaddr_in address{};
        socklen_t size = sizeof address;
        if (query(descriptor, reinterpret_cast<sockaddr *>(&address), &size) != 0
            || address.sin_family != AF_INET)
            return std::nullopt;
        return End{address.sin_addr.s_addr, ntohs(address.sin_port)};
    };

    std::set<End> callers;
    std::set<End> own;
    std::error_code error;
    for (const auto &entry : std::filesystem::directory_iterator("/dev/fd", error)) {
        const int descriptor = QByteArray(entry.path().filename().c_str()).toInt();
        const std::optional<End> near = endOf(getsockname, descriptor);
        const std::optional<End> far = endOf(getpeername, descriptor);
        if (near && far && near->second == port)
            callers.insert(*far);
        else if (near && far && far->second == port)
            own.insert(*near);
    }
    return int(std::ranges::count_if(callers, [&](const End &end) { return !own.contains(end); }));
}

StopSignals::StopSignals(std::stop_source stop, void (*reload)())
{
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, SIGINT);
    // Under nohup a hang-up is ignored, and stays so.
    struct sigaction hangUp = {};
    if (reload || (sigaction(SIGHUP, nullptr, &hangUp) == 0 && hangUp.sa_handler != SIG_IGN))
        sigaddset(&awaited, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &awaited, nullptr);

    m_waiter = std::thread([awaited, reload, source = std::move(stop)]() mutable {
        int received = 0;
        while (sigwait(&awaited, &received) == 0 && received == SIGHUP && reload)
            reload();
        source.request_stop();
    });
}

StopSignals::~StopSignals()
{
    // Every thread blocks the signal, so all it can do is end the wait.
    kill(getpid(), SIGTERM);
    m_waiter.join();
}

} // namespace laneway
