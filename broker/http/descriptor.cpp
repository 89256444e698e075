#include "http/descriptor.h"

#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace laneway::descriptor {

Result<std::optional<qintptr>> accept(qintptr listener)
{
    const int socket = ::accept4(int(listener), nullptr, nullptr, SOCK_CLOEXEC);
    if (socket != -1)
        return std::optional<qintptr>(socket);
    if (errno == EAGAIN || errno == EINTR || errno == ECONNABORTED)
        return std::optional<qintptr>();
    return Error::internal(std::generic_category().message(errno));
}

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
    pollfd entry{.fd = int(socket), .events = POLLRDHUP};
    return ::poll(&entry, 1, 0) > 0;
}

} // namespace laneway::descriptor
