#pragma once

#include "model/result.h"

#include <QtGlobal>

#include <optional>

/// The system calls on sockets that Qt does not offer. The adapter has no other code for Linux
/// only.
namespace laneway::descriptor {

/// The next connection in a non-blocking listener's backlog, or none if that is empty.
Result<std::optional<qintptr>> accept(qintptr listener);
/// -1 on failure.
[[nodiscard]] qintptr duplicate(qintptr socket);
void close(qintptr socket);
/// Ends the output and leaves the input open.
void endOutput(qintptr socket);
/// Whether the peer has closed or reset the connection, even behind input that is still unread.
[[nodiscard]] bool peerHasLeft(qintptr socket);

} // namespace laneway::descriptor
