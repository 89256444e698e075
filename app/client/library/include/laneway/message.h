#pragma once

#include "laneway/json.h"

#include <chrono>
#include <map>
#include <memory>
#include <optional>

namespace laneway::client {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;

/// A message to push.
struct NewMessage {
    std::string queue{};
    /// Messages of one partition are delivered in order.
    std::string partition = "Default";
    Json payload{};
    /// The key for deduplication. If it is empty, one is minted.
    std::string transactionId{};
    std::map<std::string, std::string> headers{};
    std::string traceId{};
    /// How long it waits before it joins its partition.
    Duration delay{};
    /// How long it may be delivered. Zero is for ever.
    std::chrono::seconds timeToLive{};
    /// 0 to 9.
    int priority = 0;
};

struct Receipt {
    enum class Status {
        Stored,
        Spooled,   ///< On the broker's disk until its database is back; it then gets another id.
        Duplicate, ///< The partition already had the transaction id that the caller gave.
    };

    Status status = Status::Stored;
    std::string messageId{};
    std::string transactionId{};
};

namespace detail {
struct Place;
}

/// A delivered message.
struct Message {
    std::string queue{};
    std::string partition{};
    Json payload{};
    std::string id{};
    std::string transactionId{};
    std::map<std::string, std::string> headers{};
    std::string traceId{};
    Time createdAt{};
    std::int64_t offset = 0;
    /// 1 the first time that the group is given it.
    int deliveryAttempt = 1;
    /// Its place in its lease, which copies share.
    std::shared_ptr<const detail::Place> place{};
};

/// What to read, and how much at a time.
struct Subscription {
    enum class Start { Oldest, New };

    std::string queue{};
    /// Each group gets every message. Readers that name none share one group.
    std::string group{};
    /// Where a group starts the first time it reads the queue.
    Start start = Start::Oldest;
    /// In place of `start`: at the first message written at this time or later.
    std::optional<Time> since{};
    /// The most messages, and the most partitions, under one lease.
    int batch = 20;
    int partitions = 1;
    /// How long the messages stay with a reader that has died.
    std::chrono::seconds leaseTime{30};
    /// How long one pop waits for a message, and so how long an idle reader takes to stop.
    Duration wait{1000};
};

} // namespace laneway::client
