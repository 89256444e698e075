#pragma once

#include "laneway/stream.h"
#include "streams/windows.h"

namespace laneway::client::detail {

/// Adds what becomes of one record to a list.
using Step = std::function<void(Record, std::vector<Record> &)>;

/// A pipeline: steps, then a window, a gate or neither, then more steps, then a sink or an action.
struct Plan {
    std::string source;
    std::vector<Step> before;

    std::optional<WindowRule> window;
    std::optional<Field> eventTime;
    /// How long a partition must be quiet before the clock may close its windows; nothing for
    /// never.
    std::optional<Duration> idleAfter;
    Duration idleFlush{};
    Json initial;
    WindowedStream::Reducer reducer;
    /// Makes a closed window's result of what it accumulated. May be empty.
    std::function<Json(const Json &)> finish;

    Gate gate;

    std::vector<Step> after;
    std::string sink;
    std::optional<Field> sinkPartition;
    Action action;

    /// One object for each step, as the configuration hash takes them.
    std::vector<Json> shape;
};

} // namespace laneway::client::detail
