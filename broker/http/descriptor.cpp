#include "http/descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace laneway::descriptor {

qintptr duplicate(qintptr socket)
{
    return ::fcntl(int(socket), F_DUPFD_CLOEXEC, 0);
}

void close(qintptr socket)
{
    ::close(int(socket));
}

void endOutput(qintptr socket)
{
    ::shutdown(int(socket), SHUT_WR);
}

bool peerHasLeft(qintptr socket)
{
#ifdef POLLRDHUP
    constexpr short closed = POLLRDHUP;
#else
    constexpr short closed = POLLHUP;
#endif
    pollfd entry{.fd = int(socket), .events = closed};
    return ::poll(&entry, 1, 0) > 0;
}

} // namespace laneway::descriptor
