#pragma once

#include "support/apiclient.h"

#include <array>
#include <thread>

namespace laneway::test {

/// Producers that push to one queue in the background, a partition each, and remember what was
/// answered `queued`. They never resend, and stop by themselves after two minutes.
class PushLoad
{
public:
    /// Producers take turns among `brokers`.
    PushLoad(QString queue, std::vector<const ApiClient *> brokers);

    /// Waits until each producer has had several more pushes answered `queued`.
    [[nodiscard]] bool makesProgress() const;
    void stop();

    /// After stop(): says how the stored messages break a promise, or nothing. What was `queued`
    /// must be there in order, and nothing may be there twice.
    [[nodiscard]] QString brokenPromise(const ApiClient &broker) const;
    /// After stop(): the items that were answered `queued`.
    [[nodiscard]] Json queuedItems() const;

private:
    struct Producer {
        QString partition;
        QStringList queued;
        std::atomic<int> successes = 0;
        std::jthread thread;
    };

    void produce(Producer &producer, const std::stop_token &stopped) const;

    QString m_queue;
    std::vector<const ApiClient *> m_brokers;
    std::array<Producer, 6> m_producers;
};

} // namespace laneway::test
