#pragma once

#include <cstdint>
#include <optional>

// What Linux tells about other processes. Each answer is empty if the process is gone, belongs to
// another user who hides it, or the system has no /proc.
namespace laneway::bench {

/// The processes whose CPU time a run is charged with.
struct ServerProcesses {
    std::optional<int> broker;
    /// PostgreSQL's main process.
    std::optional<int> database;
};

/// The one process that listens on a TCP port.
[[nodiscard]] std::optional<int> findListener(std::uint16_t port);

/// The main process of the PostgreSQL that `client` started or is connected to.
[[nodiscard]] std::optional<int> findDatabaseOf(int client);

/// The CPU time of all of a process's threads.
[[nodiscard]] std::optional<double> cpuSeconds(int pid);

/// The CPU time of a process and of its children, living or ended.
[[nodiscard]] std::optional<double> treeCpuSeconds(int pid);

[[nodiscard]] std::optional<std::int64_t> residentBytes(int pid);

} // namespace laneway::bench
