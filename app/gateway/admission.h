#pragma once

#include "gateway/stocktaker.h"

namespace laneway::gateway {

/// One request's way through its cluster's rates and caps. Each step gives the refusal, if there is
/// one; what the request holds is given back when this is destroyed.
class Admission
{
public:
    Admission(const GatewayOptions &options, Ledgers &ledgers,
              std::shared_ptr<const Cluster> cluster);
    ~Admission();
    Q_DISABLE_COPY_MOVE(Admission)

    /// Consoles have a bucket of their own, so that busy workers cannot lock an operator out.
    std::optional<Reply> takeRequest(bool isFromConsole);
    QCoro::Task<std::optional<Reply>> takePlaces(const Places &places, Stocktaker &stocktaker);
    /// With no messages, it only asks that the bucket is not overdrawn.
    std::optional<Reply> takeMessages(std::int64_t count);
    std::optional<Reply> park();
    /// Bodies share the server's memory, which a cell that has stalled must not fill.
    std::optional<Reply> holdBody(std::size_t bytes);

    /// For messages that have been delivered or stored already.
    void chargeMessages(std::int64_t count);
    /// False if this operation has been seen before.
    bool noteOperation(const Uuid &id);
    void noteDeletion();

private:
    std::optional<Reply> refuse(Reply reply);

    const GatewayOptions &m_options;
    std::shared_ptr<const Cluster> m_cluster;
    std::shared_ptr<Ledger> m_ledger;
    std::shared_ptr<Holdings::Promise> m_promise;
    std::size_t m_heldBytes = 0;
    bool m_isParked = false;
};

/// The refusal for a call to /api/console that is over its rate. That is no part of a plan: all
/// tenants share the gateway's database, and a change empties the caches of every gateway.
[[nodiscard]] std::optional<Reply> takeAccountCall(Ledger &ledger, bool isChange);

} // namespace laneway::gateway
