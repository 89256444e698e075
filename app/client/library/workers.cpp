#include "workers.h"

#include "access.h"
#include "postponed.h"

#include <algorithm>

namespace laneway::client::detail {
namespace {

using namespace std::chrono_literals;

/// Whose thread this is. Such a thread must not wait for itself.
thread_local const Workers *employer = nullptr;

} // namespace

Workers::Workers(const Client &client, Subscription subscription, ErrorHandler onError, Job job)
    : m_client(client),
      m_subscription(std::move(subscription)),
      m_onError(std::move(onError)),
      m_job(std::move(job))
{
    checkSubscription(m_subscription);
    m_renewer = std::jthread([this](const std::stop_token &stop) { renewLeases(stop); });
}

Workers::~Workers()
{
    stop();
}

void Workers::setCount(int count)
{
    require(count >= 0 && count <= 1000, "workers must be from 0 to 1,000");
    const std::scoped_lock lock(m_mutex);
    if (m_isStopping)
        return;
    m_threads.remove_if([](const Thread &each) { return each.hasEnded; });
    for (; m_count < count; ++m_count)
        start(true, [this](const std::stop_token &stop) { work(stop); });
    for (Thread &each : m_threads) {
        if (m_count > count && each.isWorker && each.thread.request_stop())
            --m_count;
    }
}

int Workers::count() const
{
    const std::scoped_lock lock(m_mutex);
    return m_count;
}

void Workers::addChore(Duration interval, std::function<void(const std::stop_token &)> chore)
{
    const std::scoped_lock lock(m_mutex);
    if (m_isStopping)
        return;
    start(false, [this, interval, chore = std::move(chore)](const std::stop_token &stop) {
        while (pause(interval, stop)) {
            try {
                chore(stop);
            } catch (const Error &error) {
                if (!stop.stop_requested())
                    report(m_onError, error);
            }
        }
    });
}

void Workers::stop()
{
    {
        const std::scoped_lock lock(m_mutex);
        m_isStopping = true;
        m_count = 0;
        for (Thread &each : m_threads)
            each.thread.request_stop();
        m_changed.notify_all();
    }
    if (employer != this)
        wait();
}

void Workers::wait()
{
    require(employer != this, "a handler cannot wait for the threads that it runs on");
    std::unique_lock lock(m_mutex);
    m_changed.wait(
        lock, [this] { return m_isStopping && std::ranges::all_of(m_threads, &Thread::hasEnded); });
}

Workers::Lease Workers::leaseFrom(Clock::time_point time) const
{
    const Duration length = m_subscription.leaseTime;
    return {time + length / 3, time + length};
}

void Workers::start(bool isWorker, std::function<void(const std::stop_token &)> body)
{
    // It joins the list only once it runs, since starting a thread can fail.
    std::list<Thread> started;
    Thread &entry = started.emplace_back(Thread{.isWorker = isWorker});
    entry.thread = std::jthread([this, &entry, run = std::move(body)](const std::stop_token &stop) {
        employer = this;
        run(stop);
        const std::scoped_lock lock(m_mutex);
        entry.hasEnded = true;
        m_changed.notify_all();
    });
    m_threads.splice(m_threads.end(), started);
}

void Workers::work(const std::stop_token &stop)
{
    Backoff backoff;
    while (!stop.stop_requested()) {
        const Clock::time_point began = Clock::now();
        std::vector<Message> batch;
        try {
            batch = pop(Access::transport(m_client), m_subscription, stop);
        } catch (const Error &error) {
            if (!stop.stop_requested())
                report(m_onError, error);
            pause(std::max(backoff.next(), Postponed::waitAfter(error)), stop);
            continue;
        }
        backoff = {};
        if (!batch.empty())
            handleBatch(batch, stop);
        else if (Clock::now() - began < 100ms) // A broker in maintenance does not wait.
            pause(100ms, stop);
    }
}

void Workers::handleBatch(std::span<const Message> batch, const std::stop_token &stop)
{
    const std::string leaseId = batch.front().place->claim->leaseId;
    {
        const std::scoped_lock lock(m_mutex);
        m_leases[leaseId] = leaseFrom(Clock::now());
    }
    const MayGoOn mayGoOn = [&] {
        const std::scoped_lock lock(m_mutex);
        const auto lease = m_leases.find(leaseId);
        return !stop.stop_requested() && lease != m_leases.end()
               && Clock::now() < lease->second.endsAt;
    };
    while (!batch.empty()) {
        const std::size_t size = batch.front().place->claim->transactionIds.size();
        handleClaim(batch.first(size), mayGoOn);
        batch = batch.subspan(size);
    }
    const std::scoped_lock lock(m_mutex);
    m_leases.erase(leaseId);
}

void Workers::handleClaim(std::span<const Message> messages, const MayGoOn &mayGoOn)
{
    // Handing back only hastens what the lease's expiry does, so it is not worth a long wait.
    Settlement handBack{.status = "retry", .patience = 5s};
    try {
        if (mayGoOn())
            m_job(messages, mayGoOn);
    } catch (const Error &error) {
        report(m_onError, error);
        handBack.delay = 1s;
    }
    try {
        if (messages.back().place->isOpen()) {
            const std::size_t first = messages.back().place->claim->completed;
            settle(Access::transport(m_client), messages[first], handBack);
        }
    } catch (const Error &error) {
        // After a failure that was reported, this is no news.
        if (!handBack.delay)
            report(m_onError, error);
    }
}

void Workers::renewLeases(const std::stop_token &stop)
{
    employer = this;
    const Duration interval = Duration(m_subscription.leaseTime) / 3;
    while (pause(interval / 4, stop)) {
        std::unique_lock lock(m_mutex);
        const auto leases = m_leases;
        lock.unlock();
        for (const auto &[leaseId, lease] : leases) {
            const Clock::time_point now = Clock::now();
            if (lease.renewAt > now)
                continue;
            try {
                const bool isLive =
                    extend(Access::transport(m_client), leaseId, m_subscription.leaseTime,
                           std::min<Duration>(interval, 5s));
                const std::scoped_lock relock(m_mutex);
                if (!isLive)
                    m_leases.erase(leaseId);
                else if (m_leases.contains(leaseId))
                    m_leases[leaseId] = leaseFrom(now);
            } catch (const Error &error) {
                report(m_onError, error);
            }
        }
    }
}

} // namespace laneway::client::detail
