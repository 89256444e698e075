#pragma once

#include "demo/revenuestream.h"
#include "demo/worker.h"

namespace laneway::demo {

/// The shop's queues, customers and workers, from one opening to the closing.
class Shop
{
public:
    explicit Shop(Session &session);

    /// Does what is due; call it a few times a second. The first calls make the queues and a past.
    /// A step ends at the broker's first failure, and the next one goes on.
    QCoro::Task<> step();
    QCoro::Task<> close();

private:
    QCoro::Task<bool> keepHouse();
    QCoro::Task<bool> makePast();
    void admitCustomers(Instant now);

    Session &m_session;
    Outbox m_outbox;
    Trade m_trade;
    RevenueStream m_revenue;
    std::vector<Worker> m_workers;
    bool m_hasPast = false;
    Instant m_nextHousekeeping;
    Instant m_nextCustomers;
    int m_secondsOpen = 0;
};

} // namespace laneway::demo
