#pragma once

#include <cstdint>

namespace laneway {

/// So much stored state.
struct StateUsage {
    std::int64_t rows = 0;
    std::int64_t bytes = 0;
};

/// The most that each tenant may keep. Zero is no limit.
struct QuotaOptions {
    StateUsage kv;
    StateUsage timers;
};

} // namespace laneway
