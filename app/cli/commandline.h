#pragma once

namespace laneway {

/// Runs lanectl, and returns its exit code. Needs a QCoreApplication.
int runCommandLine(int argc, const char *const *argv);

} // namespace laneway
