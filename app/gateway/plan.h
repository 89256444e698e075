#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace laneway::gateway {

/// Nothing is unlimited.
using Limit = std::optional<std::int64_t>;

/// What one cluster may use: its plan, with its overrides.
struct Plan {
    std::string code;
    Limit requestsPerSecond;
    Limit requestBurst;
    Limit messagesPerSecond;
    Limit messageBurst;
    Limit queues;
    Limit partitionsPerQueue;
    Limit parkedPops;
    Limit payloadBytes;
    Limit batchItems;
    Limit retainedBytes;
    Limit retentionSeconds;
    Limit monthlyMessages;
    /// Of "streams", "traces", "kv" and "timers".
    std::vector<std::string> features;
};

struct NamedLimit {
    /// As SQL, overrides and the console spell it.
    std::string_view name;
    Limit Plan::*field;
};

inline constexpr std::array<NamedLimit, 12> planLimits{{
    {"max_req_per_sec", &Plan::requestsPerSecond},
    {"req_burst", &Plan::requestBurst},
    {"max_msgs_per_sec", &Plan::messagesPerSecond},
    {"msgs_burst", &Plan::messageBurst},
    {"max_queues", &Plan::queues},
    {"max_partitions_per_queue", &Plan::partitionsPerQueue},
    {"max_parked_pops", &Plan::parkedPops},
    {"max_payload_bytes", &Plan::payloadBytes},
    {"max_batch_items", &Plan::batchItems},
    {"max_retained_bytes", &Plan::retainedBytes},
    {"max_retention_seconds", &Plan::retentionSeconds},
    {"monthly_msgs_quota", &Plan::monthlyMessages},
}};

} // namespace laneway::gateway
