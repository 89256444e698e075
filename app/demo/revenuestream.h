#pragma once

#include "demo/session.h"

namespace laneway::demo {

/// A stream query that sums each region's sales, and reports the sum once a minute.
/// Each task's result is false if the broker failed.
class RevenueStream
{
public:
    explicit RevenueStream(Session &session) : m_session(session) {}

    /// May be repeated, which brings back a query that was deleted.
    QCoro::Task<bool> declare();
    /// Adds one region's new sales to its window, if that is due.
    QCoro::Task<bool> step();

private:
    Session &m_session;
    std::string m_queryId;
    Instant m_busyUntil;
};

} // namespace laneway::demo
