#pragma once

#include "transport.h"

#include <span>
#include <variant>

/// The message routes, as the client, the producer and the workers all use them.
namespace laneway::client::detail {

/// One partition's part of a lease, and how far it has been settled.
struct Claim {
    std::string group;
    std::string partitionId;
    std::string leaseId;
    std::vector<std::string> transactionIds;
    /// How many messages at its start are completed.
    std::atomic<std::size_t> completed = 0;
    /// The rest has gone back to the broker.
    std::atomic<bool> isReleased = false;
};

struct Place {
    std::shared_ptr<Claim> claim;
    std::size_t index = 0;

    [[nodiscard]] bool isOpen() const { return !claim->isReleased && index >= claim->completed; }
};

/// A checked message, as its push sends it.
struct PushItem {
    explicit PushItem(const NewMessage &message);

    std::string queue;
    std::string partition;
    bool hasMintedId = false;
    Json json;
};

/// What ends a message's delivery.
struct Settlement {
    const char *status = "completed";
    std::string reason{};
    std::optional<Duration> delay{};
    /// As in a Request.
    std::optional<Duration> patience{};
};

/// Throws unless `name`, the value of `field`, is a name and not empty.
void checkName(std::string_view name, std::string_view field);
void checkSubscription(const Subscription &subscription);
Time timeOf(JsonValue value);
/// The `count` results of a call; throws if there is another number.
std::vector<JsonValue> resultsOf(JsonValue results, std::size_t count);

/// Gives each item's outcome. Throws if none is known.
std::vector<std::variant<Receipt, Error>> push(Transport &transport,
                                               std::span<const PushItem *const> items);

/// Each partition's messages are together, and in order.
std::vector<Message> pop(Transport &transport, const Subscription &subscription,
                         const std::stop_token &stop = {});
/// False if the lease is not live.
bool extend(Transport &transport, const std::string &leaseId, std::chrono::seconds time,
            std::optional<Duration> patience = {});

/// Throws unless the message was delivered and is still to be settled.
const Place &openPlaceOf(const Message &message);
/// The acks that complete the claim's messages before `place`, and settle the one there.
std::vector<Json> ackItems(const Place &place, const Settlement &settlement);
void settle(Transport &transport, const Message &message, const Settlement &settlement);

/// Passes `error` to `handler`, or writes it to standard error.
void report(const ErrorHandler &handler, const Error &error);

} // namespace laneway::client::detail
