#pragma once

#include "demo/session.h"

#include <map>

namespace laneway::demo {

/// What the shop has to send, gathered so that it takes few requests. Payloads are JSON text.
class Outbox
{
public:
    struct Message {
        std::string_view queue;
        std::string partition;
        std::string transactionId;
        std::string payload;
        /// The header `region`, unless it is empty.
        std::string_view region;
    };

    struct Trace {
        std::string_view partitionId;
        std::string_view transactionId;
        std::string_view group;
        std::string name;
        std::string_view eventType;
        std::string_view text;
    };

    void push(const Message &message);
    void schedule(const std::string &key, const Message &message, std::chrono::seconds delay);
    void put(std::string_view space, const std::string &key, std::string_view value,
             std::chrono::seconds lifetime);
    void increment(std::string_view space, const std::string &key, std::int64_t delta,
                   std::chrono::seconds lifetime);
    void trace(const Trace &trace);

    /// Sends it all, once. False if the messages were not taken; the rest is then dropped.
    QCoro::Task<bool> flush(Session &session);

private:
    struct Counter {
        std::int64_t delta = 0;
        std::chrono::seconds lifetime{};
    };
    using KvKey = std::pair<std::string_view, std::string>;

    std::vector<std::string> m_items;
    std::vector<std::string> m_traces;
    // By key, because a call may write a key only once.
    std::map<std::string, std::string> m_timers;
    std::map<KvKey, std::string> m_puts;
    std::map<KvKey, Counter> m_counters;
};

} // namespace laneway::demo
