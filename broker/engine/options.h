#pragma once

#include "store/databaseoptions.h"

#include <chrono>
#include <cstddef>
#include <string>

namespace laneway {

struct EngineOptions {
    /// How this broker is listed in its cell.
    std::string name;
    /// Commits that may be in flight at once, each on a connection of its own.
    int writers = 2;
    std::size_t segmentCacheBytes = std::size_t(64) << 20;
    std::size_t dedupFilterBytes = std::size_t(256) << 20;
    /// Whether a group whose first pop names no mode starts at the oldest message.
    bool subscribeToAllByDefault = false;
    std::chrono::milliseconds defaultPopTimeout{30'000};
    std::chrono::milliseconds retentionInterval{5'000};
    /// How long a partition must be empty and idle before it is removed; zero keeps it.
    std::chrono::seconds idlePartitionLifetime = std::chrono::days(30);
    std::chrono::seconds startupPatience = std::chrono::minutes(5);
};

} // namespace laneway
