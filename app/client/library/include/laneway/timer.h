#pragma once

#include "laneway/message.h"

namespace laneway::client {

/// A future message that can be replaced or cancelled by its queue and key.
struct Timer {
    std::string queue{};
    std::string key{};
    Duration delay{};
    std::string partition = "Default";
    Json payload{};
};

struct PendingTimer {
    Time deliverAt{};
    std::string partition{};
    Json payload{};
};

} // namespace laneway::client
