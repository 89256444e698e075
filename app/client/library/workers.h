#pragma once

#include "calls.h"

#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

namespace laneway::client::detail {

/// Threads that pop a subscription, keep their leases alive, and hand back what they leave.
class Workers
{
public:
    /// Whether to start on another message: not after a stop, nor once the lease is lost.
    using MayGoOn = std::function<bool()>;
    /// Handles and settles one partition's messages, or the first of them.
    using Job = std::function<void(std::span<const Message>, const MayGoOn &)>;

    Workers(const Client &client, Subscription subscription, ErrorHandler onError, Job job);
    ~Workers();

    void setCount(int count);
    [[nodiscard]] int count() const;
    /// Also runs `chore` on a thread of its own, every `interval` until the stop.
    void addChore(Duration interval, std::function<void(const std::stop_token &)> chore);
    void stop();
    void wait();

private:
    using Clock = std::chrono::steady_clock;

    struct Thread {
        bool isWorker = false;
        bool hasEnded = false;
        std::jthread thread{};
    };

    struct Lease {
        Clock::time_point renewAt;
        /// When it runs out, unless a renewal gets through.
        Clock::time_point endsAt;
    };

    /// A lease that began, or was renewed, at `time`.
    [[nodiscard]] Lease leaseFrom(Clock::time_point time) const;
    /// The caller holds the mutex.
    void start(bool isWorker, std::function<void(const std::stop_token &)> body);
    void work(const std::stop_token &stop);
    void handleBatch(std::span<const Message> batch, const std::stop_token &stop);
    void handleClaim(std::span<const Message> messages, const MayGoOn &mayGoOn);
    void renewLeases(const std::stop_token &stop);

    const Client m_client;
    const Subscription m_subscription;
    const ErrorHandler m_onError;
    const Job m_job;

    mutable std::mutex m_mutex;
    std::condition_variable_any m_changed;
    bool m_isStopping = false;
    int m_count = 0;
    /// Those in use that the broker has not refused to renew, by id.
    std::map<std::string, Lease> m_leases;
    std::jthread m_renewer;
    std::list<Thread> m_threads;
};

} // namespace laneway::client::detail
