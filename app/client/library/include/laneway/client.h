#pragma once

#include "laneway/transaction.h"

namespace laneway::client {

namespace detail {
class Transport;
}

struct ClientOptions {
    /// The brokers of one cell, each `http[s]://host[:port][/prefix]`. One is used until it fails.
    std::vector<std::string> urls{};
    std::string token{};
    /// In place of `token`, for one that changes. It is called for each request, on any thread.
    std::function<std::string()> tokenSource{};
    /// A file of PEM certificates to trust besides the system's.
    std::string caFile{};
    /// The longest that one broker may take over one request.
    Duration timeout{15'000};
    /// How long a call goes on trying while no broker can serve it. Each is tried at least once.
    Duration retryFor{30'000};
};

/// Calls a cell. Every call blocks, may be made from any thread, and throws Error if it fails.
/// Copies are cheap, and share their connections.
class LANEWAY_PUBLIC Client
{
public:
    /// These check the settings, but do not connect.
    explicit Client(std::string_view url);
    explicit Client(const ClientOptions &options);
    // Declared so that a move copies, and leaves no client unusable.
    Client(const Client &) = default;
    Client &operator=(const Client &) = default;

    /// Makes the queue if it is missing, and sets the options named, keeping the rest. Returns the
    /// broker's warnings.
    std::vector<std::string> configure(std::string_view queue, const Json &options) const;

    /// Stores one message. A Producer is much faster for many.
    Receipt push(const NewMessage &message) const;

    /// Leases one batch, which is empty if nothing came in time. A Consumer does this in a loop.
    [[nodiscard]] std::vector<Message> pop(const Subscription &subscription) const;
    /// Keeps the lease that `message` came under for at least this long from now.
    void extendLease(const Message &message, std::chrono::seconds time) const;

    // Each of the next four also completes the messages before `message` in its partition. After
    // any but ack(), those behind it are delivered again.

    void ack(const Message &message) const;
    /// Spends one of its retries; with none left it becomes a dead letter.
    void fail(const Message &message, std::string_view reason) const;
    /// Has it delivered again after `delay`, at no cost.
    void retry(const Message &message, Duration delay = {}) const;
    void deadLetter(const Message &message, std::string_view reason) const;

    Commit commit(const Transaction &transaction) const;

    [[nodiscard]] std::optional<Entry> get(std::string_view space, std::string_view key) const;
    /// Up to `limit` entries whose keys start with `prefix` and come after `after`, in key order.
    [[nodiscard]] std::vector<Entry> list(std::string_view space, std::string_view prefix,
                                          std::size_t limit = 1000,
                                          std::string_view after = {}) const;
    Written write(const Write &write) const;

    /// Makes the timer or replaces it. Returns when it is due.
    Time schedule(const Timer &timer) const;
    /// False if it is not pending, and so may have fired.
    bool cancelTimer(std::string_view queue, std::string_view key) const;
    [[nodiscard]] std::optional<PendingTimer> findTimer(std::string_view queue,
                                                        std::string_view key) const;

private:
    friend struct detail::Access;

    std::shared_ptr<detail::Transport> m_transport;
};

} // namespace laneway::client
