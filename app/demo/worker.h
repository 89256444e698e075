#pragma once

#include "demo/trade.h"

namespace laneway::demo {

/// One of the shop's services: a consumer group, and how it works.
struct Service {
    std::string_view queue;
    /// Empty for queue mode.
    std::string_view group;
    /// Its workers are named this, with a number.
    std::string_view name;
    /// Null for one that only reads.
    Outcome (Trade::*handle)(const Delivery &) = nullptr;
    int workers = 1;
    int batch = 50;
    /// How long a batch takes, during which its lease can be seen.
    std::chrono::milliseconds workTime{2000};
    int leaseSeconds = 30;
    /// Whether it is given a backlog from the start.
    bool isSlow = false;
};

/// Pops a batch, holds it for its service's work time, acks it and pops the next.
/// Each task's result is false if the broker failed.
class Worker
{
public:
    Worker(const Service &service, int number, Session &session, Trade &trade);

    [[nodiscard]] bool isSlow() const { return m_service.isSlow; }

    /// Does what is due.
    QCoro::Task<bool> step();
    /// Works off a backlog at once, and gives up on failures without retrying them.
    QCoro::Task<bool> rush();
    /// Acks the batch in hand.
    QCoro::Task<bool> finish();

private:
    QCoro::Task<bool> take(int batch, bool retries);

    const Service &m_service;
    std::string m_name;
    Session &m_session;
    Trade &m_trade;
    /// The request that acks the batch in hand, if there is one.
    std::string m_acks;
    Instant m_busyUntil;
};

} // namespace laneway::demo
