#pragma once

#include "gateway/meter.h"
#include "gateway/stocktaker.h"

namespace laneway::gateway {

/// Someone who has proved who they are, and the cluster that they may use.
struct Caller {
    std::shared_ptr<const Cluster> cluster;
    /// An e-mail address, or a key's name.
    std::string name;
    Scopes scopes;
    bool isUser = false;
};

/// Holds a request to its caller's scopes and plan, passes it to the cell, and meters it.
class Relay
{
public:
    Relay(const GatewayOptions &options, Ledgers &ledgers, Stocktaker &stocktaker, Meter &meter,
          std::stop_token shutdown);

    /// Both must outlive the task.
    QCoro::Task<Reply> pass(const Request &request, const Caller &caller);

private:
    const GatewayOptions &m_options;
    Ledgers &m_ledgers;
    Stocktaker &m_stocktaker;
    Meter &m_meter;
    std::stop_token m_shutdown;
};

} // namespace laneway::gateway
