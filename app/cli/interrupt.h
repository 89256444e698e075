#pragma once

namespace laneway {

/// Makes SIGINT and SIGTERM set a flag, so that a command can clean up. A second one ends the
/// program at once.
void catchInterrupts();

[[nodiscard]] bool wasInterrupted();

} // namespace laneway
