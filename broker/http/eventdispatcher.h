#pragma once

class QThread;

namespace laneway {

/// Gives a thread that has not started an event loop whose turns cost the same however many
/// sockets are idle; Qt's own polls each of them every time. Where the system has no epoll, the
/// thread keeps Qt's.
void useScalableDispatcher(QThread &thread);

} // namespace laneway
