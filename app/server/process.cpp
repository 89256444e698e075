#include "server/process.h"

#include <csignal>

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
}

StopSignals::StopSignals(std::stop_source stop)
{
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGTERM);
    sigaddset(&awaited, SIGINT);
    // Under nohup a hang-up is ignored, and stays so.
    struct sigaction hangUp = {};
    if (sigaction(SIGHUP, nullptr, &hangUp) == 0 && hangUp.sa_handler != SIG_IGN)
        sigaddset(&awaited, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &awaited, nullptr);

    m_waiter = std::thread([awaited, source = std::move(stop)]() mutable {
        int received = 0;
        sigwait(&awaited, &received);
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
