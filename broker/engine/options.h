#pragma once

#include "store/databaseoptions.h"

#include <chrono>
#include <cstddef>
#include <string>

namespace laneway {

/// How many calls a tenant may make on one broker. With both zero there is no limit.
struct CallRate {
    int perSecond = 0;
    int burst = 0;
};

struct KvOptions {
    std::size_t keyBytes = 512;
    std::size_t valueBytes = 65536;
    std::size_t opsPerCall = 256;
    std::size_t keysPerCall = 1024;
    CallRate reads;
    /// Calls that schedule timers count too.
    CallRate writes;
};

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
    /// How far ahead a timer may be scheduled.
    std::chrono::seconds timerHorizon = std::chrono::days(90);
    std::size_t timerPayloadBytes = std::size_t(1) << 20;
    KvOptions kv;
};

} // namespace laneway
