#pragma once

#include <QtGlobal>

/// The system calls on sockets that Qt does not offer.
namespace laneway::descriptor {

/// -1 on failure.
[[nodiscard]] qintptr duplicate(qintptr socket);
void close(qintptr socket);
/// Ends the output and leaves the input open.
void endOutput(qintptr socket);
/// Whether the peer has closed or reset the connection, even behind input that is still unread.
[[nodiscard]] bool peerHasLeft(qintptr socket);

} // namespace laneway::descriptor
